import { groupBy } from '../../base/collections.ts';
import { OBSERVATION_SOURCES, type Observation } from '../../model/observation.ts';
import { LONGEST_WAIT_MS } from './by-time.ts';
import { dissolve, match } from './matches.ts';

const inOrderOfTime = (a: Observation, b: Observation) => a.time - b.time || (a.id < b.id ? -1 : 1);

/** A short id can come up again by chance. Other arguments at another time are then another call. */
const isOtherCall = (one: Observation, before: Observation) =>
  one.time - before.time > LONGEST_WAIT_MS &&
  one.args_hash !== before.args_hash &&
  [one, before].every((each) => !each.ts_inferred && !each.is_masked && each.args_hash !== null);

/** Splits observations that are in order of time wherever their id was used again. */
function splitAtReuse(sameId: Observation[]): Observation[][] {
  const uses: Observation[][] = [];
  sameId.forEach((one, at) => {
    const before = sameId[at - 1];
    if (before && !isOtherCall(one, before)) uses.at(-1)?.push(one);
    else uses.push([one]);
  });
  return uses;
}

/**
 * Matches afresh the observations that share one `client_call_id`. The id is proof, even if the clocks disagree. Where a
 * client has used an id for like calls, the first observation of each source make one call, the second of each another, and so on.
 */
export function matchById(sameId: Observation[]): void {
  for (const one of sameId) dissolve(one);
  const byStore = groupBy(sameId.toSorted(inOrderOfTime), ({ store }) => store);
  for (const ofOneUse of [...byStore.values()].flatMap(splitAtReuse)) {
    const nearestToServer: Observation[] = [];
    for (const source of OBSERVATION_SOURCES) {
      ofOneUse
        .filter((one) => one.source === source)
        .forEach((own, nth) => {
          const nearest = nearestToServer[nth];
          if (nearest) match(own, nearest, 'id');
          else nearestToServer[nth] = own;
        });
    }
  }
}
