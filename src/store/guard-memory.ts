// What the guard must remember from one call to the next, such as an approval. A hook is a new process each time,
// so each memory is a small file. Its name is a keyed hash, and it holds no argument values.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, tryReadJson } from '../base/files.ts';
import type { Json } from '../base/json.ts';
import { privateFile } from './paths.ts';

/** Nothing is remembered for longer than this. */
export const MAX_MEMORY_MS = 7 * 24 * 3_600_000;

const memoryDir = (store: string) => privateFile(store, 'guard');

const ageOf = (file: string) => Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);

export function remember(store: string, key: string, value: unknown = true): void {
  replaceFile(join(memoryDir(store), key), JSON.stringify(value));
}

export function recall(store: string, key: string, maxAgeMs: number): Json | undefined {
  const file = join(memoryDir(store), key);
  const value = tryReadJson(file);
  return value !== undefined && ageOf(file) <= maxAgeMs ? value : undefined;
}

export const forget = (store: string, key: string) => rmSync(join(memoryDir(store), key), { force: true });

export function forgetExpired(store: string): void {
  for (const key of readdirSync(memoryDir(store))) {
    if (ageOf(join(memoryDir(store), key)) > MAX_MEMORY_MS) forget(store, key);
  }
}
