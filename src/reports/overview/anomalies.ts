import {
  ANOMALY_KINDS,
  type AnomalyKind,
  anomalyOf,
  describeAnomaly,
} from '../../analysis/anomalies/index.ts';
import { groupBy } from '../../base/collections.ts';
import { plural } from '../../base/wording.ts';
import type { Index } from '../../index/connection.ts';
import type { Filters } from '../../model/filters.ts';
import { runQuery } from '../queries.ts';
import type { AnomalyGroup } from './shape.ts';

const MAX_CALL_IDS = 20;

interface Row {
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
export function queryAnomalies(index: Index, filters: Filters, withValues: boolean): AnomalyGroup[] {
  const groups = groupBy(runQuery<Row>(index, 'anomalies', filters), ({ kind, server_name, tool_name }) =>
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
