import { Option } from 'commander';
import { warn } from '../../base/warn.ts';
import { plural } from '../../base/wording.ts';
import { resolveStores } from '../../index/stores.ts';
import { queryIndexSize } from '../../reports/status.ts';
import { catchUp, catchUpAndRead } from '../catch-up.ts';
import { print, type ReadingOptions, readingCommand, say } from '../filter-options.ts';
import { watch, watchWithWrappers } from '../watch.ts';

async function sync(options: ReadingOptions & { watch?: boolean; withWrappers?: boolean }): Promise<void> {
  const stores = resolveStores(options.store);
  if (options.withWrappers) return watchWithWrappers(stores);
  const { calls, unreadable_lines } = await catchUpAndRead(stores, queryIndexSize);
  const skipped = unreadable_lines > 0 ? ` ${plural(unreadable_lines, 'unreadable line')} skipped.` : '';
  if (options.json) await print(`${JSON.stringify({ index: stores.indexFile, calls, unreadable_lines })}\n`);
  else await say(`${plural(calls, 'call')} in ${stores.indexFile}.${skipped}`);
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
])
  .option('--watch', 'keep it up to date until stopped')
  .addOption(new Option('--with-wrappers', 'end with the last wrapper that has --sqlite').hideHelp())
  .action(sync);
