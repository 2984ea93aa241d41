import { Durations } from '../../analysis/durations.ts';
import type { Latency } from '../../analysis/overview.ts';
import type { Connection } from '../connection.ts';
import { type Filters, MATCHES_FILTERS, parametersOf } from '../filters.ts';

// A day at a time, so that no list grows with the years.
const LISTS = `
  SELECT server_name, tool_name, '[' || group_concat(durations) || ']'
  FROM totals WHERE ${MATCHES_FILTERS} GROUP BY server_name, tool_name, day ORDER BY server_name, tool_name`;

type Row = [server: string, tool: string, lists: string];

/** The percentiles of a server, or of one of its tools. */
export function latencies(index: Connection, filters: Filters): (server: string, tool?: string) => Latency {
  const found = new Map<string, Latency>();
  const [ofServer, ofTool] = [new Durations(), new Durations()];
  const keep = (durations: Durations, ...names: string[]) => {
    found.set(JSON.stringify(names), { p50_ms: durations.percentile(50), p95_ms: durations.percentile(95) });
    durations.clear();
  };
  let [server, tool] = ['', ''];
  const moveOn = (nextServer?: string, nextTool?: string) => {
    if (nextServer !== server || nextTool !== tool) keep(ofTool, server, tool);
    if (nextServer !== server) keep(ofServer, server);
  };
  for (const row of index.statement(LISTS).raw().iterate(parametersOf(filters)) as Iterable<Row>) {
    moveOn(row[0], row[1]);
    [server, tool] = row;
    for (const durations of JSON.parse(row[2])) {
      ofTool.add(durations);
      ofServer.add(durations);
    }
  }
  moveOn();
  return (...names) => found.get(JSON.stringify(names)) as Latency;
}
