import {
  ANOMALY_KINDS,
  type AnomalyKind,
  anomalyOf,
  describeAnomaly,
} from '../../analysis/anomalies/index.ts';
import { groupBy } from '../../base/collections.ts';
import { plural } from '../../base/wording.ts';
import type { Index } from '../../index/connection.ts';
import { type Stores, storeOptions } from '../../index/stores.ts';
import type { Filters } from '../../model/filters.ts';
import type { Lookups } from '../lookups.ts';
import { runQuery } from '../queries.ts';
import { listAttention } from './attention.ts';
import { queryCollisions } from './collisions.ts';
import { queryCoverage } from './coverage.ts';
import type { AnomalyGroup, ContestedName, Overview } from './shape.ts';
import { queryUsage } from './usage.ts';
import { queryWrongServer } from './wrong-server.ts';

const MAX_CALL_IDS = 20;

interface AnomalyRow {
  kind: AnomalyKind;
  server_name: string;
  tool_name: string | null;
  count: number;
  last_seen: string;
  detail: string | null;
  quote: string | null;
  call_ids: string;
}

/** One group per kind and tool, or per kind and server, so that a bad day is one line. */
function queryAnomalies(index: Index, filters: Filters, withValues: boolean): AnomalyGroup[] {
  const groups = groupBy(
    runQuery<AnomalyRow>(index, 'anomalies', filters),
    ({ kind, server_name, tool_name }) =>
      JSON.stringify([kind, server_name, anomalyOf(kind).ofServer || tool_name]),
  );
  return [...groups.values()]
    .map((rows) => {
      const [latest] = rows.sort((a, b) => (a.last_seen < b.last_seen ? 1 : -1));
      const { kind, server_name } = latest;
      const count = rows.reduce((sum, row) => sum + row.count, 0);
      const call_ids = rows.flatMap((row): string[] => JSON.parse(row.call_ids)).slice(0, MAX_CALL_IDS);
      const what = describeAnomaly(withValues ? latest : { ...latest, quote: null });
      const message = `${what} (${plural(count, call_ids.length > 0 ? 'call' : 'time')}).`;
      return {
        kind,
        server_name,
        tool_name: rows.length === 1 ? latest.tool_name : null,
        count,
        call_ids,
        message,
      };
    })
    .sort((a, b) => ANOMALY_KINDS.indexOf(a.kind) - ANOMALY_KINDS.indexOf(b.kind) || b.count - a.count);
}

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
