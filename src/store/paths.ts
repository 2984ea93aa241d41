import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Oldest first. Files that a user added under other names are included. */
export function dailyFiles(store: string, folder: DailyFolder): string[] {
  const dir = join(store, folder);
  const names = existsSync(dir) ? readdirSync(dir).filter((name) => name.endsWith('.jsonl')) : [];
  return names.sort().map((name) => join(dir, name));
}

/** The folders that hold one append-only file per UTC day. */
export type DailyFolder = 'calls' | 'imported' | 'sessions' | 'judgements';

export const dailyFile = (store: string, folder: DailyFolder, ts: string) =>
  join(store, folder, `${ts.slice(0, 10)}.jsonl`);

export const privateFile = (store: string, ...parts: string[]) => join(store, 'private', ...parts);
