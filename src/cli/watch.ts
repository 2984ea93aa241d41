import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage } from '../base/errors.ts';
import { tryLock } from '../base/lock.ts';
import type { Stores } from '../index/stores.ts';
import { markAsIndexer } from '../store/indexer-mark.ts';
import { isAlive, registeredSessions } from '../store/live.ts';
import { privateFile } from '../store/paths.ts';
import { catchUp } from './catch-up.ts';

const CHECK_MS = 200;

/** A second, or up to five after a long sync: the calls that made it long need the processor more. */
const restAfter = (syncMs: number) => Math.min(Math.max(9 * syncMs, 1000), 5000);

/** Syncs until `wanted` says no more. A fault, such as a locked index, is told once and tried again. */
export async function watch(
  sync: () => Promise<void>,
  wanted: () => boolean,
  tell: (fault: string) => void,
): Promise<void> {
  let lastFault = '';
  for (let dueAt = 0; wanted(); await sleep(CHECK_MS)) {
    if (performance.now() < dueAt) continue;
    const startedAt = performance.now();
    const fault = await sync().then(() => '', errorMessage);
    if (fault && fault !== lastFault) tell(fault);
    lastFault = fault;
    dueAt = performance.now() + restAfter(performance.now() - startedAt);
  }
}

/**
 * The one indexer that wrappers with `--sqlite` share. Any second one returns at once. It never imports:
 * without the user's environment it cannot know the servers' secrets, and so could not mask them.
 */
export async function watchWithWrappers(stores: Stores): Promise<void> {
  const { home } = stores;
  const wanted = () => registeredSessions(home).some((live) => live.session.sqlite && isAlive(live));
  const sync = () => catchUp(stores, { imports: false });
  const release = existsSync(home) && tryLock(privateFile(home, 'indexer.lock'));
  if (!release) return;
  const unmark = markAsIndexer(home);
  await watch(sync, wanted, () => {});
  // A wrapper that ends after this starts another indexer, and one that ended before is covered by this sync.
  release();
  unmark();
  if (existsSync(home)) await sync();
}
