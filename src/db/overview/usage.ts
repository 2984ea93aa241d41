import type { Latency, Overview, Usage } from '../../analysis/overview.ts';
import { percentile } from '../../analysis/statistics.ts';
import type { Connection } from '../connection.ts';
import { type Filters, MATCHES_FILTERS, parametersOf } from '../filters.ts';
import { runQuery } from '../named-queries.ts';

type Named = { server_name: string; tool_name: string };

function latencyOf(parts: ArrayLike<number>[]): Latency & { sorted: Float64Array } {
  const sorted = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    sorted.set(part, at);
    at += part.length;
  }
  sorted.sort();
  return { sorted, p50_ms: percentile(sorted, 50), p95_ms: percentile(sorted, 95) };
}

/** Exact percentiles by server and by tool. Only one server's durations are in memory at a time. */
function latencies(index: Connection, filters: Filters): Map<string, Latency> {
  const found = new Map<string, Latency>();
  const keep = (names: string[], parts: ArrayLike<number>[]) => {
    const { sorted, ...latency } = latencyOf(parts);
    found.set(JSON.stringify(names), latency);
    return sorted;
  };
  const rows = index
    .statement(
      `SELECT server_name, tool_name, '[' || group_concat(durations) || ']' AS lists
       FROM totals WHERE ${MATCHES_FILTERS} GROUP BY server_name, tool_name ORDER BY server_name`,
    )
    .iterate(parametersOf(filters)) as Iterable<Named & { lists: string }>;
  let server = { name: '', tools: [] as Float64Array[] };
  for (const { server_name, tool_name, lists } of rows) {
    if (server_name !== server.name) {
      keep([server.name], server.tools);
      server = { name: server_name, tools: [] };
    }
    server.tools.push(keep([server_name, tool_name], JSON.parse(lists)));
  }
  keep([server.name], server.tools);
  return found;
}

export function usageOf(
  index: Connection,
  filters: Filters,
): Pick<Overview, 'servers' | 'tools' | 'days' | 'unused'> {
  const query = <Row>(name: string) => runQuery<Row>(index, name, filters);
  const found = latencies(index, filters);
  const latency = (...names: string[]) => found.get(JSON.stringify(names)) as Latency;
  return {
    servers: query<Usage & Pick<Named, 'server_name'>>('calls-by-server').map((row) => ({
      ...row,
      ...latency(row.server_name),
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
