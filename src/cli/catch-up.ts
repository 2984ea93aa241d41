// Before a command reads the index, it brings the log and then the index up to date.
import { existsSync } from 'node:fs';
import { refreshImports } from '../capture/transcripts/refresh.ts';
import type { Index } from '../index/connection.ts';
import { explainIndexError, needsRebuild, readIndex, updateIndex } from '../index/read.ts';
import type { Stores } from '../index/stores.ts';
import { recoverDeadSessions } from '../store/recover.ts';

const ATTEMPTS = 3;

interface CatchUpOptions {
  /** False leaves new transcripts alone, for a process that lacks the user's environment or holds the import lock. */
  imports?: boolean;
}

/**
 * Logs the calls that dead wrappers left open, imports what is new in transcripts, updates the index, and runs
 * `read` on it. If the index turns out to be damaged, it is rebuilt and `read` runs again.
 */
export async function catchUpAndRead<T>(
  stores: Stores,
  read: (index: Index) => T | Promise<T>,
  { imports = true }: CatchUpOptions = {},
): Promise<T> {
  if (stores.dirs.includes(stores.home) && existsSync(stores.home)) {
    if (imports) await refreshImports(stores.home);
    recoverDeadSessions(stores.home);
  }
  for (let attempt = 1; ; attempt++) {
    try {
      await updateIndex(stores, { rebuild: attempt > 1 });
      return await readIndex(stores, read);
    } catch (error) {
      if (!needsRebuild(error) || attempt === ATTEMPTS) throw explainIndexError(error, stores);
    }
  }
}

export const catchUp = (stores: Stores, options?: CatchUpOptions) =>
  catchUpAndRead(stores, () => {}, options);

/** Reads the index as an earlier catch-up left it. This skips the sync, which is slow after each label. */
export const readWithoutCatchingUp = <T>(stores: Stores, read: (index: Index) => T | Promise<T>) =>
  readIndex(stores, read).catch((error) => {
    if (needsRebuild(error)) return catchUpAndRead(stores, read);
    throw explainIndexError(error, stores);
  });
