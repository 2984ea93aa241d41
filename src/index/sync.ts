import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Progress } from '../base/progress.ts';
import { MIN_TIME } from '../base/times.ts';
import { habitsFile, writeHabits } from '../store/habits-file.ts';
import { readServerNotes, tryReadServerNotes } from '../store/server-notes.ts';
import { analyseSince } from './analyse/analyse-calls.ts';
import { CallReader } from './analyse/call-reader.ts';
import { queryKnownHabits } from './analyse/known-habits.ts';
import { updateVerdicts } from './analyse/verdicts.ts';
import { groupIntoCalls } from './calls/group.ts';
import type { Index } from './connection.ts';
import { ingest } from './ingest/files.ts';
import { keepJudgingRules, readRulesByStore } from './store-rules.ts';
import type { Stores } from './stores.ts';

/** A slip in someone else's file must not stop a report, since the reader cannot mend it. */
const readNotesByStore = ({ dirs, home }: Stores) =>
  new Map(dirs.map((store) => [store, store === home ? readServerNotes(store) : tryReadServerNotes(store)]));

/** Brings the index up to date. Each step commits what it has done, so a killed sync loses nothing. */
export function sync(index: Index, stores: Stores, progress: Progress): void {
  const written = readRulesByStore(stores);
  const notes = readNotesByStore(stores);
  ingest(index, stores, progress);
  const changedSince = index.meta<string>('stale since');
  if (changedSince !== undefined) index.transaction(() => groupIntoCalls(index, changedSince));

  const rules = keepJudgingRules(index, written);
  const serialized = JSON.stringify([[...rules.values()], [...notes.values()].map((one) => [...one])]);
  if (serialized !== index.meta('rules')) {
    index.staleSince(MIN_TIME);
    index.setMeta('rules', serialized);
  }

  const staleSince = index.meta<string>('stale since');
  const hasWork = staleSince ?? index.meta('undecided since') ?? index.value('SELECT 1 FROM verdict_queue');
  if (hasWork !== undefined) {
    const reader = new CallReader(index, rules, notes);
    if (staleSince !== undefined) {
      index.run('DELETE FROM spans WHERE until > ?', staleSince);
      analyseSince(reader, staleSince, progress);
      index.setMeta('stale since', null);
    }
    updateVerdicts(reader, progress);
  }

  // The guard goes by the user's own calls alone, so an index of other stores leaves its file as it is.
  const { home } = stores;
  if (dirname(stores.indexFile) === home && (hasWork !== undefined || !existsSync(habitsFile(home))))
    writeHabits(home, queryKnownHabits(index, home));
}
