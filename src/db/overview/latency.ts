import type { Latency } from '../../analysis/overview.ts';
import { groupBy } from '../../collisions/group-by.ts';
import type { Connection } from '../connection.ts';
import { type Filters, MATCHES_FILTERS, parametersOf } from '../filters.ts';

const DURATIONS = `
  SELECT server_name, tool_name, '[' || group_concat(durations) || ']' AS lists
  FROM totals WHERE ${MATCHES_FILTERS} GROUP BY server_name, tool_name`;

/** Returns a function that gives the percentiles of a server, or of one of its tools, by nearest rank. */
export function latencies(index: Connection, filters: Filters): (server: string, tool?: string) => Latency {
  const rows = index
    .all<{ server_name: string; tool_name: string; lists: string }>(DURATIONS, parametersOf(filters))
    .map(({ lists, ...names }) => ({ ...names, durations: (JSON.parse(lists) as number[][]).flat() }));
  const byServer = groupBy(rows, ({ server_name }) => server_name);
  return (server, tool) => {
    const chosen = byServer.get(server)?.filter(({ tool_name }) => tool_name === (tool ?? tool_name)) ?? [];
    const sorted = Float64Array.from(chosen.flatMap(({ durations }) => durations)).sort();
    const percentile = (share: number) => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
    return { p50_ms: percentile(0.5), p95_ms: percentile(0.95) };
  };
}
