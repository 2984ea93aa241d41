import type { Index } from '../../index/connection.ts';
import type { Stores } from '../../index/stores.ts';
import type { Filters } from '../../model/filters.ts';
import { commandOptions } from '../filters.ts';
import { queryGuardSummary } from '../guard.ts';
import { queryJudgeSummary } from '../judge-summary.ts';
import type { Lookups } from '../lookups.ts';
import { runQuery } from '../queries.ts';
import { queryAnomalies } from './anomalies.ts';
import { listAttention } from './attention.ts';
import { queryCollisions } from './collisions.ts';
import { queryCoverage } from './coverage.ts';
import { listNextSteps } from './next-steps.ts';
import { queryOpenCalls } from './open-calls.ts';
import type { ContestedName, Coverage, Findings, Overview, StoreTally } from './shape.ts';
import { queryUsage } from './usage.ts';
import { queryWrongServer } from './wrong-server.ts';

const NO_CALLS = { calls: 0, errors: 0, contested: 0, wrong: 0, suspect: 0, right: 0, undecided: 0 };

/** A store without calls keeps its row, or a copy that went stale would pass unnoticed. */
function queryStores(index: Index, { dirs }: Stores, filters: Filters): StoreTally[] {
  const rows = runQuery<StoreTally>(index, 'calls-by-store', filters);
  const idle = dirs.filter((dir) => !rows.some(({ store }) => store === dir));
  return [...rows, ...idle.map((store) => ({ store, ...NO_CALLS }))];
}

const mayMissRivals = ({ unknown_catalogs, uncertain_hosts, unattributable_calls }: Coverage) =>
  unknown_catalogs.length + uncertain_hosts.length + unattributable_calls > 0;

/** Without `withValues` it holds no argument value and no error text, and so is safe to pass on. */
export function queryOverview(
  index: Index,
  stores: Stores,
  filters: Filters,
  { withValues, lookups }: { withValues: boolean; lookups: Lookups },
): Overview {
  const tallies = queryStores(index, stores, filters);
  const judge = queryJudgeSummary(index, filters);
  const verdicts = queryWrongServer(index, filters, judge);
  const coverage = queryCoverage(index, stores, filters, lookups);
  // That no call had a rival means nothing where rivals could not be seen.
  if (verdicts.wrong_server.contested === 0 && mayMissRivals(coverage)) verdicts.wrong_server.rate = null;
  const { colliding, ...collisions } = queryCollisions(index, filters);
  const findings: Findings = {
    period: {
      since: filters.since ?? null,
      until: filters.until ?? null,
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
    },
    calls: verdicts.wrong_server.calls,
    ...queryUsage(index, filters, withValues),
    stores: stores.dirs.length > 1 ? tallies : undefined,
    ...collisions,
    ...verdicts,
    judge,
    guard: queryGuardSummary(index, filters),
    anomalies: queryAnomalies(index, filters, withValues),
    coverage,
  };
  const anyFixed = collisions.collision_hits.some(({ fixed }) => fixed);
  const open = queryOpenCalls(index, filters, anyFixed);
  const options = commandOptions(stores, filters);
  const scan = lookups.findScanCommand(colliding, stores.home) + options.home;
  return {
    ...findings,
    attention: listAttention(findings, open, { ...options, scan }),
    next_steps: listNextSteps({ index, filters, findings, open, options, home: stores.home, lookups }),
  };
}

export const queryContestedNames = (index: Index, filters: Filters) =>
  runQuery<ContestedName>(index, 'contested-names', filters);
