import { hash } from 'node:crypto';

/** Stands for its parts in keys that are built and compared millions of times. */
export const shortKey = (...parts: unknown[]) =>
  hash('sha1', JSON.stringify(parts), 'base64url').slice(0, 11);
