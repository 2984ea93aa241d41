import type { Latency } from '../../analysis/overview.ts';
import type { Connection } from '../connection.ts';
import { type Filters, MATCHES_FILTERS, parametersOf } from '../filters.ts';

/** The nearest-rank percentile, by quickselect, since sorting was most of a report's time. Reorders `values`. */
export function percentile(values: Float64Array, percent: number): number | null {
  const rank = Math.ceil((values.length * percent) / 100) - 1;
  for (let [low, high] = [0, values.length - 1]; low < high; ) {
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))] as number;
    let [left, right] = [low, high];
    while (left <= right) {
      while ((values[left] as number) < pivot) left++;
      while ((values[right] as number) > pivot) right--;
      if (left > right) break;
      const swapped = values[left] as number;
      values[left++] = values[right] as number;
      values[right--] = swapped;
    }
    if (rank > right) low = left;
    if (rank < left) high = right;
  }
  return values[rank] ?? null;
}

/** Exact percentiles of a server, or of one of its tools. Only one server's durations are in memory at a time. */
export function latencies(index: Connection, filters: Filters): (server: string, tool?: string) => Latency {
  const found = new Map<string, Latency>();
  const keep = (names: string[], parts: ArrayLike<number>[]) => {
    const values = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
    let at = 0;
    for (const part of parts) {
      values.set(part, at);
      at += part.length;
    }
    found.set(JSON.stringify(names), { p50_ms: percentile(values, 50), p95_ms: percentile(values, 95) });
    return values;
  };
  const rows = index
    .statement(
      `SELECT server_name, tool_name, '[' || group_concat(durations) || ']' AS lists
       FROM totals WHERE ${MATCHES_FILTERS} GROUP BY server_name, tool_name ORDER BY server_name`,
    )
    .iterate(parametersOf(filters)) as Iterable<Record<'server_name' | 'tool_name' | 'lists', string>>;
  let server = { name: '', tools: [] as Float64Array[] };
  for (const { server_name, tool_name, lists } of rows) {
    if (server_name !== server.name) {
      keep([server.name], server.tools);
      server = { name: server_name, tools: [] };
    }
    server.tools.push(keep([server_name, tool_name], JSON.parse(lists)));
  }
  keep([server.name], server.tools);
  return (...names) => found.get(JSON.stringify(names)) as Latency;
}
