import { createHash, hash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { errorCode } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';
import { privateFile } from './paths.ts';

// A longer text is hashed in two steps, since joining the key to it would copy it.
const LONG_TEXT = 1 << 20;

export const keyFile = (store: string) => privateFile(store, 'key');

function createKey(file: string): void {
  const draft = `${file}.${process.pid}.new`;
  replaceFile(draft, randomBytes(32).toString('hex'));
  try {
    // Of many wrappers that start at once, one link succeeds, and all read that key whole.
    linkSync(draft, file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') renameSync(draft, file);
  }
  rmSync(draft, { force: true });
}

/**
 * A hash keyed with the store's own key, since a plain one gives up a short secret to guessing.
 * Only 64 bits are kept, so the length extension that HMAC guards against cannot be done.
 */
export function keyedHash(store: string): (text: string) => string {
  const file = keyFile(store);
  if (!existsSync(file)) createKey(file);
  return hashWith(readFileSync(file, 'utf8').trim());
}

export const hashWith = (key: string) => (text: string) =>
  (text.length < LONG_TEXT
    ? hash('sha256', key + text)
    : createHash('sha256').update(key).update(text).digest('hex')
  ).slice(0, 16);
