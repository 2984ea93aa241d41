import { readFileSync, rmSync } from 'node:fs';
import { isRunning, markOfThisProcess } from './processes.ts';
import { privateFile, replaceFile } from './store.ts';

const fileOf = (store: string) => privateFile(store, 'indexer.json');

export function isIndexerRunning(store: string): boolean {
  try {
    return isRunning(JSON.parse(readFileSync(fileOf(store), 'utf8'))) ?? false;
  } catch {
    return false;
  }
}

/** Tells wrappers that this process keeps the index. Returns what takes that back. */
export function markAsIndexer(store: string): () => void {
  replaceFile(fileOf(store), JSON.stringify(markOfThisProcess()));
  return () => rmSync(fileOf(store), { force: true });
}
