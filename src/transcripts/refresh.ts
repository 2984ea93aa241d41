import { messageOf } from '../user-error.ts';
import { type Found, filesOf, type Imports, isDatabase, loadImports } from './sources.ts';

// A database is copied to be read, which is too much to do every few seconds for a big one.
const BIG_DATABASE_BYTES = 50 << 20;
const BIG_DATABASE_REST_MS = 60_000;

export function changedFiles({ sources, stamps }: Imports, store: string): Found[] {
  return filesOf(sources, store).filter(({ file, stamp, stats }) => {
    const [last, readAt = 0] = stamps[file] ?? [];
    const isResting =
      isDatabase(file) &&
      stats.size > BIG_DATABASE_BYTES &&
      Math.abs(Date.now() - readAt) < BIG_DATABASE_REST_MS;
    return stamp !== last && !isResting;
  });
}

let warned = false;

/** Picks up what is new in the imported sources. With nothing new it only looks at sizes and times. */
export async function refreshImports(store: string): Promise<void> {
  try {
    if (changedFiles(loadImports(store), store).length === 0) return;
    await (await import('./run.ts')).importChanges(store);
  } catch (error) {
    if (warned) return;
    warned = true;
    (await import('../views/terminal.ts')).warn(`New calls in transcripts are left out. ${messageOf(error)}`);
  }
}
