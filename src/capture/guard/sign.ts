import { findRecentRivals } from '../../analysis/signs/recent-rivals.ts';
import { findSign } from '../../analysis/signs/signs.ts';
import { findResources } from '../../model/resources.ts';
import type { Evidence } from '../../model/verdict.ts';
import { readHabits } from '../../store/habits-file.ts';
import { tryReadServerNotes } from '../../store/server-notes.ts';
import type { GuardedCall } from './call.ts';

/** What speaks against a write, going by the habits file. Without that file there are no signs. */
export function readSignAgainst(store: string, call: GuardedCall): Evidence | undefined {
  const habits = readHabits(store);
  if (!habits) return undefined;
  const sign = findSign({
    ...call,
    rivals: findRecentRivals(habits.servers, { ...call, tool: call.tool.name }),
    resources: findResources(call.args),
    isWrite: true,
    notes: tryReadServerNotes(store),
    talliesOf: (subject) => habits.tallies.get(subject) ?? [],
  });
  return sign?.verdict === 'suspect' ? sign : undefined;
}
