import { groupBy } from '../../base/collections.ts';
import { OBSERVATION_SOURCES, type Observation } from '../../model/observation.ts';

const inOrderOfTime = (a: Observation, b: Observation) => (a.ts + a.id < b.ts + b.id ? -1 : 1);

/**
 * Groups observations that share one `client_call_id` into calls, each with its source nearest the server first.
 * The id is proof, whatever the times say. Where a client has used an id again, the first observation of each
 * source make one call, the second of each another, and so on.
 */
export function matchById<Seen extends Observation>(sameId: Seen[]): Seen[][] {
  const calls: Seen[][] = [];
  for (const inStore of groupBy(sameId.toSorted(inOrderOfTime), ({ store }) => store).values()) {
    const bySource = OBSERVATION_SOURCES.map((source) => inStore.filter((one) => one.source === source));
    const count = Math.max(...bySource.map(({ length }) => length));
    for (let n = 0; n < count; n++) calls.push(bySource.flatMap((observations) => observations[n] ?? []));
  }
  return calls;
}
