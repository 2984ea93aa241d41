// The lock on a login. It cannot be the one in base/lock.ts: a wrapper must work where SQLite does not load, and
// must not wait for ever for a holder that is suspended.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../base/errors.ts';
import { FILE_MODE, makeDir } from '../../base/files.ts';
import { isRunning, markOfThisProcess } from '../../base/processes.ts';

const RETRY_MS = 25;
// Longer than any refresh may take. It frees the lock of a holder that is suspended or on another machine.
const ABANDONED_AFTER_MS = 60_000;

function isAbandoned(lock: string): boolean {
  try {
    if (Date.now() - statSync(lock).mtimeMs > ABANDONED_AFTER_MS) return true;
    return isRunning(JSON.parse(readFileSync(lock, 'utf8'))) === false;
  } catch {
    // It has just been released, or is still being written.
    return false;
  }
}

/**
 * Runs `work` while no other process works on `file`. An abandoned lock is passed over for the next number
 * and never removed: of two waiters removing it, the slower would remove the other's.
 */
export async function whileLocked<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  makeDir(dirname(file));
  for (let number = 0; ; ) {
    const lock = `${file}.${number}.lock`;
    try {
      writeFileSync(lock, JSON.stringify(markOfThisProcess()), { flag: 'wx', mode: FILE_MODE });
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
      if (isAbandoned(lock)) number++;
      else await sleep(RETRY_MS);
      continue;
    }
    try {
      return await work();
    } finally {
      rmSync(lock, { force: true });
    }
  }
}
