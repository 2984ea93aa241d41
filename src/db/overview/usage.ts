import type { Overview, Usage } from '../../analysis/overview.ts';
import type { Connection } from '../connection.ts';
import type { Filters } from '../filters.ts';
import { runQuery } from '../named-queries.ts';
import { latencies } from './latency.ts';

type Named = { server_name: string; tool_name: string };

export function usageOf(
  index: Connection,
  filters: Filters,
): Pick<Overview, 'servers' | 'tools' | 'days' | 'unused'> {
  const query = <Row>(name: string) => runQuery<Row>(index, name, filters);
  const latency = latencies(index, filters);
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
