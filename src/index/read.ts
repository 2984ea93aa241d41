import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, errorMessage, UserError } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import { progressBar } from '../base/progress.ts';
import { refreshImports } from '../capture/transcripts/refresh.ts';
import type { Filters } from '../model/filters.ts';
import { recoverDeadSessions } from '../store/recover.ts';
import { type Index, OutdatedIndex } from './connection.ts';
import { buildIndex, openIndex, removeIndex } from './index-file.ts';
import type { Stores } from './stores.ts';
import { sync } from './sync.ts';
import { sumUp } from './totals.ts';

const ATTEMPTS = 3;

/** `SQLITE_ERROR` is what a dropped table gives, and `ENOENT` a log file that went while it was being read. */
const needsRebuild = (error: unknown) =>
  error instanceof OutdatedIndex ||
  /^(?:SQLITE_(?:CORRUPT|NOTADB|ERROR$|IOERR_SHORT_READ)|ENOENT)/.test(errorCode(error) ?? '');

export const indexLock = ({ indexFile }: Stores) => join(dirname(indexFile), 'private', 'index.lock');

/** Returns inside a read transaction, so that what other processes do next cannot show half done. */
function openCurrent(stores: Stores, totalsFor: Filters | undefined): Index {
  const progress = progressBar();
  let index: Index | undefined;
  try {
    if (!existsSync(stores.indexFile)) buildIndex(stores.indexFile, (draft) => sync(draft, stores, progress));
    index = openIndex(stores.indexFile);
    sync(index, stores, progress);
    if (totalsFor) sumUp(index, totalsFor);
    index.db.exec('BEGIN; SELECT count(*) FROM meta');
    return index;
  } catch (error) {
    index?.db.close();
    throw error;
  } finally {
    progress.done();
  }
}

const readsOwnStore = ({ dirs, home }: Stores) => dirs.includes(home) && existsSync(home);

/** Imports what is new in the user's transcripts, and then does as `readStoredIndex`. */
export async function readIndex<T>(
  stores: Stores,
  read: (index: Index) => T | Promise<T>,
  totalsFor?: Filters,
): Promise<T> {
  if (readsOwnStore(stores)) await refreshImports(stores.home);
  return readStoredIndex(stores, read, totalsFor);
}

/**
 * Brings the index up to date with the stores' files and runs `read` on it. With `totalsFor`, the `totals` view
 * is quick for those filters. An index found damaged is rebuilt, and `read` then runs again.
 */
export async function readStoredIndex<T>(
  stores: Stores,
  read: (index: Index) => T | Promise<T>,
  totalsFor?: Filters,
): Promise<T> {
  if (readsOwnStore(stores)) recoverDeadSessions(stores.home);
  for (let attempt = 1; ; attempt++) {
    let index: Index | undefined;
    try {
      index = await withLock(indexLock(stores), () => {
        if (attempt > 1) removeIndex(stores.indexFile);
        return openCurrent(stores, totalsFor);
      });
      return await read(index);
    } catch (error) {
      if (errorCode(error)?.startsWith('SQLITE_BUSY')) {
        throw new UserError(
          `${stores.indexFile} is locked by another program. Close that, or delete the file: it is rebuilt.`,
        );
      }
      if (needsRebuild(error) && attempt < ATTEMPTS) continue;
      if (!errorCode(error)?.startsWith('SQLITE_')) throw error;
      throw new UserError(
        `Cannot use ${stores.indexFile}: ${errorMessage(error)}. Check the disk's free space and the file's permissions. The log is untouched.`,
      );
    } finally {
      index?.db.close();
    }
  }
}
