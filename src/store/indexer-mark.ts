import { rmSync } from 'node:fs';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { isRunning, markOfThisProcess, type ProcessMark } from '../base/processes.ts';
import { privateFile } from './paths.ts';

const fileOf = (store: string) => privateFile(store, 'indexer.json');

export function isIndexerRunning(store: string): boolean {
  const mark = tryReadJson(fileOf(store)) as ProcessMark | undefined;
  return Boolean(mark && isRunning(mark));
}

/** Tells wrappers that this process keeps the index. Returns what takes that back. */
export function markAsIndexer(store: string): () => void {
  replaceFile(fileOf(store), JSON.stringify(markOfThisProcess()));
  return () => rmSync(fileOf(store), { force: true });
}
