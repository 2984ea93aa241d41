// The two ways into the index: `updateIndex` writes it, and `readIndex` only reads it.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, errorMessage, UserError } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import { progressBar } from '../base/progress.ts';
import { openSqlite } from '../base/sqlite.ts';
import { type Index, OutdatedIndex } from './connection.ts';
import { buildIndex, openIndex, removeIndex } from './index-file.ts';
import { SCHEMA } from './schema.ts';
import type { Stores } from './stores.ts';
import { sync } from './sync.ts';
import { storeSums } from './totals.ts';

export const indexLock = ({ indexFile }: Stores) => join(dirname(indexFile), 'private', 'index.lock');

/** Whether a new index would cure this error. A mistake in a query is not among them. */
export const needsRebuild = (error: unknown) =>
  error instanceof OutdatedIndex ||
  /^SQLITE_(?:CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(errorCode(error) ?? '');

/** Says what to do about an error from SQLite. Any other error is returned as it is. */
export function explainIndexError(error: unknown, { indexFile }: Stores): unknown {
  const code = errorCode(error) ?? '';
  if (code.startsWith('SQLITE_BUSY'))
    return new UserError(
      `${indexFile} is locked by another program. Close that, or delete the file: it is rebuilt.`,
    );
  if (error instanceof OutdatedIndex)
    return new UserError(`The log kept changing while ${indexFile} was rebuilt. Run this again.`);
  if (!code.startsWith('SQLITE_') || code === 'SQLITE_ERROR') return error;
  return new UserError(
    `Cannot use ${indexFile}: ${errorMessage(error)}. Check the disk's free space and the file's permissions. The log is untouched.`,
  );
}

/** Users open the index with their own tools, and may have dropped or altered a table there. */
function checkSchema(index: Index): void {
  const definitions = 'SELECT sql FROM sqlite_schema';
  const blank = openSqlite(':memory:').exec(SCHEMA);
  const expected = blank.prepare(definitions).pluck().all();
  blank.close();
  const found = new Set(index.column(definitions));
  if (!expected.every((sql) => found.has(sql))) throw new OutdatedIndex();
}

function syncIndexFile(stores: Stores): void {
  const progress = progressBar();
  let index: Index | undefined;
  try {
    if (!existsSync(stores.indexFile)) buildIndex(stores.indexFile, (draft) => sync(draft, stores, progress));
    index = openIndex(stores.indexFile);
    checkSchema(index);
    sync(index, stores, progress);
    storeSums(index);
  } catch (error) {
    // A file of the log was removed while it was being read.
    throw errorCode(error) === 'ENOENT' ? new OutdatedIndex(errorMessage(error)) : error;
  } finally {
    index?.db.close();
    progress.done();
  }
}

/** Brings the index up to date with the stores' files. With `rebuild` it starts from nothing. */
export function updateIndex(stores: Stores, { rebuild = false } = {}): Promise<void> {
  return withLock(indexLock(stores), () => {
    if (rebuild) removeIndex(stores.indexFile);
    syncIndexFile(stores);
  });
}

/** Runs `read` on the index as it is now. What other processes write meanwhile does not show. */
export async function readIndex<T>(stores: Stores, read: (index: Index) => T | Promise<T>): Promise<T> {
  let index: Index | undefined;
  try {
    // An update commits in steps, so the snapshot is taken while none is under way.
    const snapshot = await withLock(indexLock(stores), () => {
      if (!existsSync(stores.indexFile)) throw new OutdatedIndex();
      index = openIndex(stores.indexFile);
      index.db.exec('BEGIN; SELECT count(*) FROM meta');
      return index;
    });
    return await read(snapshot);
  } finally {
    index?.db.close();
  }
}
