import type { Index } from '../../index/connection.ts';
import { type Stores, storeOptions } from '../../index/stores.ts';
import type { Filters } from '../../model/filters.ts';
import type { Lookups } from '../lookups.ts';
import { runQuery } from '../queries.ts';
import { queryAnomalies } from './anomalies.ts';
import { listAttention } from './attention.ts';
import { queryCollisions } from './collisions.ts';
import { queryCoverage } from './coverage.ts';
import type { ContestedName, Overview } from './shape.ts';
import { queryUsage } from './usage.ts';
import { queryWrongServer } from './wrong-server.ts';

const NO_CALLS = { calls: 0, errors: 0, contested: 0, wrong: 0, suspect: 0, right: 0, undecided: 0 };

/** A store without calls keeps its row, or a copy that went stale would pass unnoticed. */
function byStore(index: Index, { dirs }: Stores, filters: Filters): Overview['stores'] {
  const rows = runQuery<{ store: string } & typeof NO_CALLS>(index, 'calls-by-store', filters);
  const idle = dirs.filter((dir) => !rows.some(({ store }) => store === dir));
  return [...rows, ...idle.map((store) => ({ store, ...NO_CALLS }))];
}

/** Without `withValues` it holds no argument value and no error text, and so is safe to pass on. */
export function queryOverview(
  index: Index,
  stores: Stores,
  filters: Filters,
  { withValues, lookups }: { withValues: boolean; lookups: Lookups },
): Overview {
  const verdicts = queryWrongServer(index, filters);
  const { colliding, ...collisions } = queryCollisions(index, filters);
  const findings = {
    period: {
      since: filters.since ?? null,
      until: filters.until ?? null,
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
    },
    calls: verdicts.wrong_server.calls,
    ...queryUsage(index, filters),
    stores: stores.dirs.length > 1 ? byStore(index, stores, filters) : undefined,
    ...collisions,
    ...verdicts,
    anomalies: queryAnomalies(index, filters, withValues),
    coverage: queryCoverage(index, stores, filters, lookups),
  };
  return {
    ...findings,
    attention: listAttention(findings, lookups.findScanCommand(colliding), storeOptions(stores)),
  };
}

export const queryContestedNames = (index: Index, filters: Filters) =>
  runQuery<ContestedName>(index, 'contested-names', filters);
