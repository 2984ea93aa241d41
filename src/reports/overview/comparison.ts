// A period beside the one of equal length before it.
import { distinct } from '../../base/collections.ts';
import { shifted } from '../../base/times.ts';
import type { Index } from '../../index/connection.ts';
import { parametersOf, WAS_CONNECTED } from '../../index/filters.ts';
import type { Filters } from '../../model/filters.ts';
import { runQuery } from '../queries.ts';
import type { Comparison, Figures, Pair, Usage } from './shape.ts';
import { queryRate } from './wrong-server.ts';

const NONE: Figures = { calls: 0, errors: 0, result_tokens: 0, flagged: 0 };

const CONNECTED = `
  SELECT DISTINCT server_name FROM connections WHERE end_reason IS NOT 'start_failed' AND ${WAS_CONNECTED}`;

/** A server that was connected but not called is there too, so that adding or removing it shows. */
function queryFigures(index: Index, filters: Filters): Map<string, Figures> {
  const connected = filters.tool ? [] : index.column<string>(CONNECTED, parametersOf(filters));
  const figures = new Map(connected.map((name) => [name, NONE]));
  for (const { server_name, ...usage } of runQuery<Usage & { server_name: string }>(
    index,
    'calls-by-server',
    filters,
  ))
    figures.set(server_name, { ...usage, flagged: 0 });
  for (const { server_name, wrong, suspect } of runQuery<Pair>(index, 'wrong-server-pairs', filters))
    (figures.get(server_name) as Figures).flagged += wrong + suspect;
  return figures;
}

function changeBetween(before: Figures | undefined, after: Figures | undefined): 'new' | 'vanished' | null {
  if (!before || (!before.calls && after?.calls)) return 'new';
  return !after || (before.calls && !after.calls) ? 'vanished' : null;
}

/** The servers whose calls changed most come first. */
export function queryComparison(index: Index, filters: Filters & { since: string }): Comparison {
  const { since, until = new Date().toISOString() } = filters;
  const period = { since: shifted(since, Date.parse(since) - Date.parse(until)), until: since };
  const earlier = { ...filters, ...period };
  const [before, after] = [queryFigures(index, earlier), queryFigures(index, filters)];
  const servers = distinct([...after.keys(), ...before.keys()]).map((server_name) => ({
    server_name,
    change: changeBetween(before.get(server_name), after.get(server_name)),
    before: before.get(server_name) ?? NONE,
    after: after.get(server_name) ?? NONE,
  }));
  const size = (row: (typeof servers)[number]) =>
    Math.abs(row.after.calls - row.before.calls) +
    Math.abs(row.after.errors - row.before.errors) +
    Math.abs(row.after.flagged - row.before.flagged);
  return {
    period,
    wrong_server: { before: queryRate(index, earlier), after: queryRate(index, filters) },
    servers: servers.sort((a, b) => size(b) - size(a)),
  };
}
