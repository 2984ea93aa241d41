import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from 'commander';
import { errorMessage } from '../../base/errors.ts';
import { tryLock } from '../../base/lock.ts';
import { packageFile } from '../../base/package.ts';
import { shellWord } from '../../base/printable.ts';
import { warn } from '../../base/warn.ts';
import { plural } from '../../base/wording.ts';
import { copyIndex } from '../../index/copy.ts';
import { resolveStores, type Stores } from '../../index/stores.ts';
import { queryIndexSize } from '../../reports/status.ts';
import { clearSyncRequest, isSyncRequested, markAsIndexer } from '../../store/indexer-mark.ts';
import { isAlive, registeredSessions } from '../../store/live.ts';
import { privateFile } from '../../store/paths.ts';
import { catchUp, catchUpAndRead } from '../catch-up.ts';
import { print, type ReadingOptions, readingCommand, say } from '../filter-options.ts';

const CHECK_MS = 200;

/** The pause is a second, or up to five after a long sync, so that busy wrappers keep most of the processor. */
const pauseAfter = (syncMs: number) => Math.min(Math.max(9 * syncMs, 1000), 5000);

/** Syncs for as long as `wanted` returns true. An error, such as a locked index, is reported once and retried. */
async function watch(
  update: () => Promise<void>,
  wanted: () => boolean,
  onError: (message: string) => void,
): Promise<void> {
  let lastError = '';
  for (let dueAt = 0; wanted(); await sleep(CHECK_MS)) {
    if (performance.now() < dueAt) continue;
    const startedAt = performance.now();
    const message = await update().then(() => '', errorMessage);
    if (message && message !== lastError) onError(message);
    lastError = message;
    dueAt = performance.now() + pauseAfter(performance.now() - startedAt);
  }
}

/**
 * The one indexer that the guard and wrappers with `--sqlite` share. Any second one returns at once. It never imports:
 * without the user's environment it cannot know the servers' secrets, and so could not mask them.
 */
async function watchWithWrappers(stores: Stores): Promise<void> {
  const { home } = stores;
  const wanted = () =>
    isSyncRequested(home) || registeredSessions(home).some((live) => live.session.sqlite && isAlive(live));
  const update = async () => {
    clearSyncRequest(home);
    await catchUp(stores, { imports: false });
  };
  const release = existsSync(home) && tryLock(privateFile(home, 'indexer.lock'));
  if (!release) return;
  const unmark = markAsIndexer(home);
  await watch(update, wanted, () => {});
  // A wrapper that ends after this starts another indexer, and one that ended before is covered by this sync.
  release();
  unmark();
  if (existsSync(home)) await update();
}

interface SyncOptions extends ReadingOptions {
  output?: string;
  watch?: boolean;
  withWrappers?: boolean;
}

async function sync(options: SyncOptions): Promise<void> {
  const stores = resolveStores(options.store);
  if (options.withWrappers) return watchWithWrappers(stores);
  const output = options.output && resolve(options.output);
  const { calls, unreadable_lines } = await catchUpAndRead(stores, async (index) => {
    if (output) await copyIndex(index, stores, output);
    return queryIndexSize(index);
  });
  const index = output ?? stores.indexFile;
  const datasette_metadata = packageFile('dist', 'datasette.json');
  const skipped = unreadable_lines > 0 ? ` ${plural(unreadable_lines, 'unreadable line')} skipped.` : '';
  if (options.json)
    await print(`${JSON.stringify({ index, calls, unreadable_lines, datasette_metadata })}\n`);
  else await say(`${plural(calls, 'call')} in ${index}.${skipped}`);
  if (output && !options.json)
    await print(`To browse it: datasette ${shellWord(output)} --metadata ${shellWord(datasette_metadata)}\n`);
  if (options.watch)
    await watch(
      () => catchUp(stores),
      () => true,
      warn,
    );
}

export const command = readingCommand('sync', 'bring attrib.db up to date, for other programs to read', [
  'sync',
  'sync --watch',
  'sync --store team --output team.db',
])
  .addOption(new Option('--output <file>', 'also copy the index to this file').conflicts('watch'))
  .option('--watch', 'keep it up to date until stopped')
  .addOption(new Option('--with-wrappers', 'end with the last wrapper that has --sqlite').hideHelp())
  .action(sync);
