import type { Overview, Pair, Rate } from '../../analysis/overview.ts';
import { sumRates } from '../../analysis/rate.ts';
import { estimateRate } from '../../analysis/statistics.ts';
import type { Connection } from '../connection.ts';
import { type Filters, MATCHES_FILTERS, parametersOf } from '../filters.ts';
import { runQuery } from '../named-queries.ts';

type TwinWrites = Overview['twin_writes'][number];

function reviewEstimate(index: Connection, filters: Filters) {
  const answers = index.column<string>(
    `SELECT label FROM (SELECT id AS reviewed, label FROM labels WHERE via = 'review' AND label IN ('right', 'wrong'))
     CROSS JOIN call_rows ON id = reviewed CROSS JOIN routes USING (route)
     WHERE ${MATCHES_FILTERS} AND EXISTS (SELECT 1 FROM verdicts v WHERE v.seq IN (call_rows.seq, partner))`,
    parametersOf(filters),
  );
  return estimateRate(answers.filter((label) => label === 'wrong').length, answers.length);
}

export function wrongServerOf(
  index: Connection,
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
