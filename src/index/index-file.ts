import { closeSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import { createPrivately } from '../base/lock.ts';
import { openSqlite } from '../base/sqlite.ts';
import { Index, OutdatedIndex } from './connection.ts';
import { INDEX_VERSION, SCHEMA } from './schema.ts';

// Our own processes take turns through a lock file, so only another program can make us wait.
const BUSY_TIMEOUT_MS = 10_000;

export function removeIndex(file: string): void {
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(file + suffix, { force: true });
}

/** Builds a new index under another name. No one reads it there, so it needs no journal, which saves a quarter. */
export function buildIndex(file: string, fill: (index: Index) => void): void {
  const draft = `${file}.new`;
  // Side files of a deleted index would be taken for those of the new one.
  for (const old of [file, draft]) removeIndex(old);
  createPrivately(draft);
  const db = openSqlite(draft);
  try {
    // The driver refuses to turn the journal off unless it is in this mode.
    db.unsafeMode().exec(
      `PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; ${SCHEMA}`,
    );
    fill(new Index(db.exec('BEGIN')));
    db.exec('COMMIT; PRAGMA journal_mode = WAL').close();
    const fd = openSync(draft, 'r+');
    fsyncSync(fd);
    closeSync(fd);
    renameSync(draft, file);
  } finally {
    db.close();
    removeIndex(draft);
  }
}

export function openIndex(file: string): Index {
  const db = openSqlite(file, { timeout: BUSY_TIMEOUT_MS, fileMustExist: true });
  try {
    if (db.pragma('user_version', { simple: true }) !== INDEX_VERSION) throw new OutdatedIndex();
    db.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216');
    return new Index(db);
  } catch (error) {
    db.close();
    throw error;
  }
}
