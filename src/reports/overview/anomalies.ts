import {
  ANOMALY_KINDS,
  type AnomalyKind,
  anomalyOf,
  describeAnomaly,
} from '../../analysis/anomalies/index.ts';
import { groupBy, sumOf } from '../../base/collections.ts';
import { plural } from '../../base/wording.ts';
import type { Index } from '../../index/connection.ts';
import type { Filters } from '../../model/filters.ts';
import { wasDismissedSince } from '../calls.ts';
import { runQuery } from '../queries.ts';
import type { AnomalyGroup } from './shape.ts';

const MAX_CALL_IDS = 20;

/** A row of queries/anomalies.sql. */
interface AnomalyRow {
  kind: AnomalyKind;
  server_name: string;
  tool_name: string | null;
  count: number;
  calls: number;
  last_seen: string;
  detail: string | null;
  quote: string | null;
  call_ids: string;
}

const IS_FLAGGED = `
  SELECT 1 FROM observations o CROSS JOIN verdicts v ON v.seq = o.call
  WHERE id = ? AND verdict IN ('wrong', 'suspect')`;

/** A server can also crash while it is idle, and only the calls can be listed. */
function howOften(times: number, calls: number): string {
  if (calls === times) return plural(calls, 'call');
  return calls === 0 ? plural(times, 'time') : `${plural(times, 'time')}, in ${plural(calls, 'call')}`;
}

/** One group per kind and tool, or per kind and server, so that a bad day is one line. Worst first. */
export function queryAnomalies(index: Index, filters: Filters, withValues: boolean): AnomalyGroup[] {
  const groups = groupBy(
    runQuery<AnomalyRow>(index, 'anomalies', filters),
    ({ kind, server_name, tool_name }) =>
      JSON.stringify([kind, server_name, anomalyOf(kind).ofServer || tool_name]),
  );
  const found = [...groups.values()]
    .map((rows) => {
      const [latest] = rows.sort((a, b) => (a.last_seen < b.last_seen ? 1 : -1));
      const { kind, server_name, last_seen } = latest;
      const count = sumOf(rows, (row) => row.count);
      const calls = sumOf(rows, (row) => row.calls);
      const what = describeAnomaly(withValues ? latest : { ...latest, quote: null });
      return {
        kind,
        server_name,
        tool_name: rows.length === 1 ? latest.tool_name : null,
        count,
        call_ids: rows.flatMap((row): string[] => JSON.parse(row.call_ids)).slice(0, MAX_CALL_IDS),
        message: `${what} (${howOften(count, calls)}).`,
        last_seen,
      };
    })
    .sort((a, b) => ANOMALY_KINDS.indexOf(a.kind) - ANOMALY_KINDS.indexOf(b.kind) || b.count - a.count);

  const reported = new Set<string>();
  return found.map((group) => {
    const isExplained = (id: string) => reported.has(id) || index.value(IS_FLAGGED, id) === 1;
    const is_symptom = group.call_ids.length > 0 && group.call_ids.every(isExplained);
    for (const id of group.call_ids) reported.add(id);
    const [shown] = group.call_ids;
    // A crash while idle has no call, so only the time shows that it came after the dismissal.
    const dismissed = shown !== undefined && wasDismissedSince(index, shown, group.last_seen);
    return { ...group, is_symptom, dismissed };
  });
}
