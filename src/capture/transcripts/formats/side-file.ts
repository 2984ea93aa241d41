// Reads the small JSON files that clients keep beside a transcript, which name its project or its start.
import { readFileSync, statSync } from 'node:fs';
import { Cache } from '../../../base/cache.ts';
import type { Json } from '../../../base/json.ts';
import { MAX_RECORD_BYTES } from '../format.ts';

// One file can speak for thousands of transcripts, such as Continue's list of sessions.
const recent = new Cache<Json | undefined>(4);

/** Undefined if the file is missing or damaged, since the transcript's calls count without it. */
export function readSideFile(file: string): Json | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_RECORD_BYTES) return undefined;
    const version = `${stats.size} ${stats.ctimeMs} ${file}`;
    return recent.get(version, () => JSON.parse(readFileSync(file, 'utf8').trim()));
  } catch {
    return undefined;
  }
}
