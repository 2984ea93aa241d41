import type { Progress } from '../base/progress.ts';
import { MIN_TIME } from '../base/times.ts';
import { analyseSince } from './analyse/analyse-calls.ts';
import { CallReader } from './analyse/call-reader.ts';
import { updateVerdicts } from './analyse/verdicts.ts';
import { groupIntoCalls } from './calls/group.ts';
import type { Index } from './connection.ts';
import { ingest } from './ingest/files.ts';
import { readRulesByStore } from './store-rules.ts';
import type { Stores } from './stores.ts';

/** Brings the index up to date. Each step commits what it has done, so a killed sync loses nothing. */
export function sync(index: Index, stores: Stores, progress: Progress): void {
  const rules = readRulesByStore(stores);
  ingest(index, stores, progress);

  const serialized = JSON.stringify([...rules.values()]);
  if (serialized !== index.meta('rules')) {
    index.staleSince(MIN_TIME);
    index.setMeta('rules', serialized);
  }

  if (index.meta('stale since') !== undefined) index.transaction(() => groupIntoCalls(index));
  // Grouping may have moved this further back.
  const staleSince = index.meta<string>('stale since');
  if (staleSince === undefined && !index.value('SELECT 1 FROM verdict_queue')) return;
  const reader = new CallReader(index, rules);
  if (staleSince !== undefined) {
    index.run('DELETE FROM spans WHERE until > ?', staleSince);
    analyseSince(reader, staleSince, progress);
    index.setMeta('stale since', null);
  }
  updateVerdicts(reader, progress);
}
