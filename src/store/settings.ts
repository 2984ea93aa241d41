// `settings.json` holds what the user chose for the whole store: whether argument values are kept.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';

const RECHECK_MS = 50;

/** `keys` keeps no argument values. */
export type ArgsMode = 'summary' | 'keys';

export const settingsFile = (store: string) => join(store, 'settings.json');

/** The user's choice, `damaged` if the file does not tell it, or undefined if none was ever made. */
export function readArgsSetting(store: string): ArgsMode | 'damaged' | undefined {
  const file = settingsFile(store);
  try {
    if (!statSync(file, { throwIfNoEntry: false })) return undefined;
    const { args } = JSON.parse(readFileSync(file, 'utf8').trim());
    return args === 'summary' || args === 'keys' ? args : 'damaged';
  } catch (error) {
    return errorCode(error) === 'ENOTDIR' ? undefined : 'damaged';
  }
}

/** A damaged file may have said `keys`, and a value that was stored cannot be taken back. */
export const readArgsMode = (store: string): ArgsMode =>
  (readArgsSetting(store) ?? 'summary') === 'summary' ? 'summary' : 'keys';

export function writeArgsMode(store: string, args: ArgsMode): void {
  replaceFile(settingsFile(store), `${JSON.stringify({ args }, null, 2)}\n`);
}

/** For a config entry with `--args keys`: makes that the store's setting, unless the user has chosen one. */
export function adoptKeysOnly(store: string): void {
  if (readArgsSetting(store) === undefined) writeArgsMode(store, 'keys');
}

/** The mode of a running connection: the stricter of its `own` and the store's, which may change meanwhile. */
export function followArgsMode(store: string, own: ArgsMode): () => ArgsMode {
  let mode = own;
  let readAt = Number.NEGATIVE_INFINITY;
  return () => {
    if (own === 'summary' && performance.now() - readAt >= RECHECK_MS) {
      mode = readArgsMode(store);
      readAt = performance.now();
    }
    return mode;
  };
}
