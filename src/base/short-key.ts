import { hash } from 'node:crypto';

/** A short hash of several values, for a key that is stored or compared very often. */
export const shortKey = (...parts: unknown[]) =>
  hash('sha1', JSON.stringify(parts), 'base64url').slice(0, 11);
