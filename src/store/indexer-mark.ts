import { readFileSync, rmSync } from 'node:fs';
import { replaceFile } from '../base/files.ts';
import { isRunning, markOfThisProcess } from '../base/processes.ts';
import { privateFile } from './paths.ts';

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
