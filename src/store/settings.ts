// `settings.json` holds what the user chose for the whole store: whether argument values are kept, and whether the
// guard asks before a doubtful write.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { memoizeByName } from '../base/cache.ts';
import { errorCode } from '../base/errors.ts';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { asObject } from '../base/json.ts';

const RECHECK_MS = 50;

/** `keys` keeps no argument values. */
export type ArgsMode = 'summary' | 'keys';

/** `ask` puts a write with something against it to the user. */
export type GuardMode = 'off' | 'ask';

export const settingsFile = memoizeByName((store) => join(store, 'settings.json'));

/** The user's choice, `damaged` if the file does not tell it, or undefined if none was ever made. */
export function readArgsSetting(store: string): ArgsMode | 'damaged' | undefined {
  const file = settingsFile(store);
  try {
    if (!statSync(file, { throwIfNoEntry: false })) return undefined;
    const { args, guard } = JSON.parse(readFileSync(file, 'utf8').trim());
    if (args === undefined && guard !== undefined) return undefined;
    return args === 'summary' || args === 'keys' ? args : 'damaged';
  } catch (error) {
    return errorCode(error) === 'ENOTDIR' ? undefined : 'damaged';
  }
}

/** A damaged file may have said `keys`, and a value that was stored cannot be taken back. */
export const readArgsMode = (store: string): ArgsMode =>
  (readArgsSetting(store) ?? 'summary') === 'summary' ? 'summary' : 'keys';

export const readGuardMode = (store: string): GuardMode =>
  asObject(tryReadJson(settingsFile(store))).guard === 'ask' ? 'ask' : 'off';

function writeSettings(store: string, change: { args?: ArgsMode; guard?: GuardMode }): void {
  const { guard } = asObject(tryReadJson(settingsFile(store)));
  const args = readArgsSetting(store) && readArgsMode(store);
  replaceFile(settingsFile(store), `${JSON.stringify({ args, guard, ...change }, null, 2)}\n`);
}

export const writeArgsMode = (store: string, args: ArgsMode) => writeSettings(store, { args });
export const writeGuardMode = (store: string, guard: GuardMode) => writeSettings(store, { guard });

type Entries = { args?: ArgsMode }[];

/** Until the user has chosen for the store, one entry with `--args keys` speaks for all of a client's servers. */
export function keepsKeysOnly(
  setting: ReturnType<typeof readArgsSetting>,
  called: Entries,
  all: Entries,
): boolean {
  const deciding = setting === undefined ? all : called;
  return (setting ?? 'summary') !== 'summary' || deciding.some(({ args }) => args === 'keys');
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
