import { errorMessage } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';
import { findChangedFiles, readImports } from './sources.ts';

let warned = false;

/** Picks up what is new in the imported sources. With nothing new it only looks at sizes and times. */
export async function refreshImports(store: string): Promise<void> {
  try {
    if (findChangedFiles(readImports(store), store).length === 0) return;
    await (await import('./run.ts')).importChanges(store);
  } catch (error) {
    if (warned) return;
    warned = true;
    warn(`New calls in transcripts are left out. ${errorMessage(error)}`);
  }
}
