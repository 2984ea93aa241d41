import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from './errors.ts';
import type { Json } from './json.ts';

export const FILE_MODE = 0o600;

const RENAME_ATTEMPTS = 100;
const RENAME_PAUSE_MS = 10;

export function makeDir(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
}

/** A path with its links resolved. One that does not exist stays as it is. */
export const realPath = (path: string) => (existsSync(path) ? realpathSync(path) : path);

/** Undefined for a file that is missing, unreadable or damaged. `trim` also removes a byte order mark. */
export function tryReadJson(file: string): Json | undefined {
  // A missing file is common, and an exception is slow.
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(readFileSync(file, 'utf8').trim());
  } catch {
    return undefined;
  }
}

/** Windows refuses to rename onto a file while a reader or a virus scanner has it open, so this waits for them. */
export function renameOnto(draft: string, file: string): void {
  for (let attempt = 1; ; attempt++) {
    try {
      renameSync(draft, file);
      return;
    } catch (error) {
      const inUse = process.platform === 'win32' && /^(?:EPERM|EACCES|EBUSY)$/.test(errorCode(error) ?? '');
      if (!inUse || attempt === RENAME_ATTEMPTS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}

/** Readers see the old content or the new, never a part. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  makeDir(dirname(file));
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: FILE_MODE });
    renameOnto(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
