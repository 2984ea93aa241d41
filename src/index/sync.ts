import type { Progress } from '../base/progress.ts';
import { MIN_TIME } from '../base/times.ts';
import { readAndKeepRules, readRules } from '../store/rules-file.ts';
import { Context } from './analyse/context.ts';
import { dropCopies } from './analyse/copies.ts';
import { join } from './analyse/join.ts';
import { judgeWaiting } from './analyse/judging.ts';
import { sweep } from './analyse/sweep.ts';
import { joinUntimed } from './analyse/untimed.ts';
import type { Index } from './connection.ts';
import { ingest } from './ingest/files.ts';
import type { Stores } from './stores.ts';

/** Brings the index up to date. Each step commits what it has done, so a killed sync loses nothing. */
export function sync(index: Index, stores: Stores, progress: Progress): void {
  const read = (store: string) => (store === stores.home ? readAndKeepRules(store) : readRules(store));
  const rules = new Map(stores.dirs.map((store) => [store, read(store)]));
  ingest(index, stores, progress);

  const spelt = JSON.stringify([...rules.values()]);
  if (spelt !== index.meta('rules')) {
    index.staleSince(MIN_TIME);
    index.setMeta('rules', spelt);
  }

  const staleSince = () => index.meta<string>('stale since');
  if (staleSince() === undefined && !index.value('SELECT 1 FROM unjudged')) return;
  const context = new Context(index, rules);
  if (staleSince() !== undefined) {
    index.transaction(() => {
      dropCopies(index, staleSince() as string);
      join(context, staleSince() as string);
      joinUntimed(context);
    });
    // Joining may have moved it further back.
    const since = staleSince() as string;
    index.run('DELETE FROM spans WHERE until > ?', since);
    sweep(context, since, progress);
    index.setMeta('stale since', null);
  }
  judgeWaiting(context, progress);
}
