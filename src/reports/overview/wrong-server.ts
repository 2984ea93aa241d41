import type { Index } from '../../index/connection.ts';
import type { Filters } from '../../model/filters.ts';
import { reviewEstimate } from '../labelling.ts';
import { runQuery } from '../queries.ts';
import type { Overview, Pair, Rate } from './shape.ts';

type TwinWrites = Overview['twin_writes'][number];

export function queryWrongServer(
  index: Index,
  filters: Filters,
): Pick<Overview, 'wrong_server' | 'prefix_changes' | 'twin_writes'> {
  const byDay = (narrowed: Filters) =>
    runQuery<{ day: string } & Rate>(index, 'wrong-server-rate', { ...filters, ...narrowed });
  const by_day = byDay({});
  const prefix_changes = runQuery<Overview['prefix_changes'][number]>(index, 'prefix-changes', filters);
  const ts = prefix_changes.find(({ prefix }) => prefix !== null)?.ts;
  return {
    wrong_server: {
      ...sumRates(by_day),
      estimate: reviewEstimate(index, filters),
      pairs: runQuery<Pair>(index, 'wrong-server-pairs', filters).map((pair) => ({
        ...pair,
        is_write: Boolean(pair.is_write),
      })),
      by_day,
      prefixing: ts
        ? { ts, before: sumRates(byDay({ until: ts })), after: sumRates(byDay({ since: ts })) }
        : null,
    },
    prefix_changes,
    twin_writes: runQuery<Omit<TwinWrites, 'twins'> & { twins: string }>(index, 'twin-writes', filters).map(
      (row) => ({
        ...row,
        twins: JSON.parse(row.twins),
      }),
    ),
  };
}

const SUMMED = ['calls', 'collision_hits', 'contested', 'wrong', 'suspect', 'right', 'undecided'] as const;

function sumRates(parts: Rate[]): Rate {
  const sums = SUMMED.map((key) => [key, parts.reduce((sum, part) => sum + part[key], 0)]);
  const total = Object.fromEntries(sums) as Record<(typeof SUMMED)[number], number>;
  const share = (calls: number) => (total.contested > 0 ? calls / total.contested : null);
  return { ...total, rate_low: share(total.wrong), rate_high: share(total.contested - total.right) };
}
