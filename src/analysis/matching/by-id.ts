import { groupBy } from '../../base/collections.ts';
import { OBSERVATION_SOURCES, type Observation } from '../../model/observation.ts';
import { dissolve, match } from './matches.ts';

const inOrderOfTime = (a: Observation, b: Observation) => a.time - b.time || (a.id < b.id ? -1 : 1);

/**
 * Matches afresh the observations that share one `client_call_id`. The id is proof, whatever the times say. Where a
 * client has used an id again, the first observation of each source make one call, the second of each another, and so on.
 */
export function matchById(sameId: Observation[]): void {
  for (const one of sameId) dissolve(one);
  for (const inStore of groupBy(sameId.toSorted(inOrderOfTime), ({ store }) => store).values()) {
    const nearestToServer: Observation[] = [];
    for (const source of OBSERVATION_SOURCES) {
      inStore
        .filter((one) => one.source === source)
        .forEach((own, nth) => {
          const nearest = nearestToServer[nth];
          if (nearest) match(own, nearest, 'id');
          else nearestToServer[nth] = own;
        });
    }
  }
}
