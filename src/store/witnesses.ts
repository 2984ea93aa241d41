// `evidence/` holds the witnesses: pruned calls that a later call's verdict rests on. The index weighs them as
// evidence, and lists and counts none of them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../base/files.ts';

type CallFolder = 'calls' | 'imported';

/** What `prune` has to keep from before its horizon, so that no verdict after it changes. */
export interface Witnesses {
  lines: Record<CallFolder, string[]>;
  /** Sessions that made no call which stays, but ran beside one that did. */
  sessions: string[];
}

export const witnessDir = (store: string) => join(store, 'evidence');
export const witnessFile = (store: string, kind: CallFolder) => join(witnessDir(store), `${kind}.jsonl`);

export function writeWitnesses(store: string, { lines }: Witnesses): void {
  for (const kind of ['calls', 'imported'] as const) {
    if (lines[kind].length > 0) replaceFile(witnessFile(store, kind), `${lines[kind].join('\n')}\n`);
    else rmSync(witnessFile(store, kind), { force: true });
  }
}
