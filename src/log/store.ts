import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf } from '../user-error.ts';

export const FILE_MODE = 0o600;

const RENAME_ATTEMPTS = 100;
const RENAME_PAUSE_MS = 10;

/** `--store`, else the environment, else the default. No shell expands a `~` in a client's config. */
export function storeDir(option?: string): string {
  const dir = option || process.env.MCP_ATTRIB_STORE || join(homedir(), '.mcp-attrib');
  return resolve(dir.replace(/^~(?=$|[/\\])/, () => homedir()));
}

/** The folders that hold one append-only file per UTC day. */
export type DailyFolder = 'calls' | 'imported' | 'sessions';

export const dailyFile = (store: string, folder: DailyFolder, ts: string) =>
  join(store, folder, `${ts.slice(0, 10)}.jsonl`);

export const privateFile = (store: string, ...parts: string[]) => join(store, 'private', ...parts);

export function makeDir(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
}

/** Windows refuses to rename onto a file while a reader or a virus scanner has it open, so this waits for them. */
export function renameOnto(draft: string, file: string): void {
  for (let attempt = 1; ; attempt++) {
    try {
      renameSync(draft, file);
      return;
    } catch (error) {
      const inUse = process.platform === 'win32' && /^(?:EPERM|EACCES|EBUSY)$/.test(codeOf(error) ?? '');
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
