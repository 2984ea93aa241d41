import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../base/files.ts';

const fileOf = (store: string) => join(store, 'horizon');

/** The ISO time before which `prune` removed everything, or '' if it never ran. `import` honours it. */
export const readHorizon = (store: string) =>
  existsSync(fileOf(store)) ? readFileSync(fileOf(store), 'utf8').trim() : '';

export function advanceHorizon(store: string, ts: string): void {
  if (ts > readHorizon(store)) replaceFile(fileOf(store), `${ts}\n`);
}
