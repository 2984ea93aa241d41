import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from './errors.ts';
import { FILE_MODE, makeDir } from './files.ts';
import { openSqlite } from './sqlite.ts';

const RETRY_MS = 25;

/** Creates the file with the store's mode, which SQLite then gives to its side files too. */
export function createPrivately(file: string): void {
  makeDir(dirname(file));
  try {
    closeSync(openSync(file, 'wx', FILE_MODE));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/**
 * Takes a lock and returns its release, or undefined while another process holds it. The lock is an empty
 * SQLite file, because the system then frees it however its holder dies.
 */
export function tryLock(file: string): (() => void) | undefined {
  createPrivately(file);
  const lock = openSqlite(file, { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (errorCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}

/** Runs `work` once no other process holds the lock. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  let release = tryLock(file);
  for (; !release; release = tryLock(file)) await sleep(RETRY_MS);
  try {
    return await work();
  } finally {
    release();
  }
}
