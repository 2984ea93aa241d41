import { findRecentRivals } from '../../analysis/signs/recent-rivals.ts';
import { findRequestWords } from '../../analysis/signs/request-words.ts';
import { findSign } from '../../analysis/signs/signs.ts';
import { areNamedAlike } from '../../analysis/signs/vocabulary.ts';
import { distinct } from '../../base/collections.ts';
import type { RecentServer } from '../../model/habit.ts';
import { findResources } from '../../model/resources.ts';
import type { Evidence } from '../../model/verdict.ts';
import { readHabits } from '../../store/habits-file.ts';
import { tryReadServerNotes } from '../../store/server-notes.ts';
import type { GuardedCall } from './call.ts';
import { readLatestCalls, withCalls } from './latest-calls.ts';

/** Only hooks see some servers, so their tools are not all known. There, names that are alike are enough. */
function areTwins(servers: RecentServer[], one: string, other: string): boolean {
  const toolsOf = (server: string) =>
    distinct(servers.flatMap(({ name, tools }) => (name === server ? tools : [])))
      .sort()
      .join();
  return toolsOf(one) === toolsOf(other) || areNamedAlike(one, other);
}

function readSign(store: string, call: GuardedCall): Evidence | undefined {
  const indexed = readHabits(store);
  if (!indexed) return undefined;
  const habits = withCalls(indexed, readLatestCalls(store, indexed.until));
  const rivals = findRecentRivals(habits.servers, { ...call, tool: call.tool.name });
  const notes = tryReadServerNotes(store);
  const requests = rivals.length > 0 ? call.readRequests?.() : undefined;
  const sign = findSign({
    ...call,
    rivals,
    hasTwin: rivals.some((rival) => areTwins(habits.servers, call.server, rival)),
    request: requests?.length ? findRequestWords(requests, [call.server, ...rivals], notes) : undefined,
    resources: findResources(call.args),
    isWrite: true,
    notes,
    talliesOf: (subject) => habits.tallies.get(subject) ?? [],
  });
  return sign?.verdict === 'suspect' ? sign : undefined;
}

/** What speaks against a write. Without the habits file there are no signs. */
export function readSignAgainst(store: string, call: GuardedCall): Evidence | undefined {
  try {
    return readSign(store, call);
  } catch {
    // A log or a transcript that cannot be read must not keep the rules from being checked.
    return undefined;
  }
}
