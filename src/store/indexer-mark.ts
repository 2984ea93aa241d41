import { existsSync, rmSync, statSync } from 'node:fs';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { isRunning, markOfThisProcess, type ProcessMark } from '../base/processes.ts';
import { privateFile } from './paths.ts';

// A request that is older than this was missed, as when the indexer was killed.
const REQUEST_MISSED_MS = 2000;

const requestFile = (store: string) => privateFile(store, 'sync-requested');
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

/** Asks the indexer for a sync. False if a recent request is still waiting, which covers this one. */
export function requestSync(store: string): boolean {
  const askedAt = statSync(requestFile(store), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - askedAt) < REQUEST_MISSED_MS) return false;
  replaceFile(requestFile(store), '');
  return true;
}

export const isSyncRequested = (store: string) => existsSync(requestFile(store));
export const clearSyncRequest = (store: string) => rmSync(requestFile(store), { force: true });
