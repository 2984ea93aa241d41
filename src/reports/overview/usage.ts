import { groupBy } from '../../base/collections.ts';
import type { Index } from '../../index/connection.ts';
import { matchesFilters } from '../../index/filters.ts';
import type { Filters } from '../../model/filters.ts';
import { commonestError, queryFailures } from '../failures.ts';
import { runQuery, selectFiltered } from '../queries.ts';
import type { Latency, Overview, Usage } from './shape.ts';

type Named = { server_name: string; tool_name: string };

const DURATIONS = `
  SELECT server_name, tool_name, '[' || group_concat(durations) || ']' AS lists,
    max(origin = 'transcript' AND durations != '[]') AS waits
  FROM totals WHERE ${matchesFilters()} GROUP BY server_name, tool_name`;

/** Returns a function that gives the percentiles of a server, or of one of its tools, by nearest rank. */
function latencies(index: Index, filters: Filters): (server: string, tool?: string) => Latency {
  const rows = selectFiltered<Named & { lists: string; waits: number }>(index, DURATIONS, filters).map(
    ({ lists, ...names }) => ({ ...names, durations: (JSON.parse(lists) as number[][]).flat() }),
  );
  const byServer = groupBy(rows, ({ server_name }) => server_name);
  return (server, tool) => {
    const chosen = byServer.get(server)?.filter(({ tool_name }) => tool_name === (tool ?? tool_name)) ?? [];
    const sorted = Float64Array.from(chosen.flatMap(({ durations }) => durations)).sort();
    const percentile = (share: number) => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
    return {
      p50_ms: percentile(0.5),
      p95_ms: percentile(0.95),
      includes_waits: chosen.some(({ waits }) => waits),
    };
  };
}

export function queryUsage(
  index: Index,
  filters: Filters,
  withValues: boolean,
): Pick<Overview, 'servers' | 'tools' | 'days' | 'unused'> {
  const query = <Row>(name: string) => runQuery<Row>(index, name, filters);
  const latency = latencies(index, filters);
  const failures = groupBy(withValues ? queryFailures(index, filters) : [], (row) => row.server_name);
  return {
    servers: query<Usage & Pick<Named, 'server_name'>>('calls-by-server').map((row) => ({
      ...row,
      ...latency(row.server_name),
      top_error: commonestError(failures.get(row.server_name) ?? []),
    })),
    tools: query<Usage & Named>('calls-by-tool').map((row) => ({
      ...row,
      ...latency(row.server_name, row.tool_name),
    })),
    days: query('calls-by-day'),
    unused: {
      servers: query<Named>('unused-servers').map(({ server_name }) => server_name),
      tools: query<Named>('unused-tools').map(({ server_name, tool_name }) => ({ server_name, tool_name })),
    },
  };
}
