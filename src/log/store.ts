import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const FILE_MODE = 0o600;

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

/** Readers see the old content or the new, never a part. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  makeDir(dirname(file));
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode: FILE_MODE });
  renameSync(draft, file);
}
