import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DailyFolder } from './store.ts';

/** Oldest first. Files that a user added under other names are included. */
export function dailyFiles(store: string, folder: DailyFolder): string[] {
  const dir = join(store, folder);
  const names = existsSync(dir) ? readdirSync(dir).filter((name) => name.endsWith('.jsonl')) : [];
  return names.sort().map((name) => join(dir, name));
}
