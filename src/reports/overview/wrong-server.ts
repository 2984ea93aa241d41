// The one number: the share of all calls that went to the wrong server, and what it rests on.
import { sumOf } from '../../base/collections.ts';
import type { Index } from '../../index/connection.ts';
import { parametersOf, WAS_CONNECTED } from '../../index/filters.ts';
import type { Filters } from '../../model/filters.ts';
import type { JudgeSummary } from '../judge-summary.ts';
import { runQuery } from '../queries.ts';
import { queryReviewEstimate } from './review-estimate.ts';
import type { Overview, Pair, Rate } from './shape.ts';

// Fewer answers than this say less than the signs do, unless they are all the answers there can be.
const MIN_SAMPLE = 10;

const SUMMED = [
  'calls',
  'collision_hits',
  'contested',
  'wrong',
  'suspect',
  'right',
  'undecided',
  'likely_right',
] as const;

type Counts = Record<(typeof SUMMED)[number], number>;
type TwinWrites = Overview['twin_writes'][number];

/** With nothing flagged, the rate is zero only if most of the calls that could have gone astray were cleared. */
function flaggedShare({ calls, contested, wrong, suspect, right, likely_right }: Counts): number | null {
  const isCleared = contested === 0 || right + likely_right > contested / 2;
  const isKnown = wrong + suspect > 0 || (calls > 0 && isCleared);
  return isKnown ? (wrong + suspect) / calls : null;
}

function sumRates(parts: Counts[]): Rate {
  const sums = SUMMED.map((key) => [key, sumOf(parts, (part) => part[key])]);
  const total = Object.fromEntries(sums) as Counts;
  const share = (calls: number) => (total.contested > 0 ? calls / total.contested : null);
  return {
    ...total,
    rate: flaggedShare(total),
    rate_low: share(total.wrong),
    rate_high: share(total.contested - total.right),
  };
}

const queryDays = (index: Index, filters: Filters) =>
  runQuery<{ day: string } & Counts>(index, 'wrong-server-rate', filters);

/** By the verdicts alone, so that two periods can be compared even if only one was reviewed. */
export const queryRate = (index: Index, filters: Filters) => sumRates(queryDays(index, filters));

const FIRST_PREFIXED_RUN = `
  SELECT started FROM connection_rows WHERE prefix NOT NULL AND NOT imported AND ${WAS_CONNECTED}
  ORDER BY started LIMIT 1`;

/**
 * Splits the period where a prefix was first applied. The calls before it may be imported ones, and then no
 * wrapper saw the prefix change, so the first run with a prefix counts too.
 */
function queryPrefixing(index: Index, filters: Filters, changed: string | undefined) {
  const first = index.value<string>(FIRST_PREFIXED_RUN, parametersOf({ ...filters, since: undefined }));
  const isFix = (ts: string) =>
    ts >= (filters.since ?? '') && queryRate(index, { ...filters, until: ts }).contested > 0;
  const ts = first && isFix(first) ? first : changed;
  if (!ts) return null;
  return {
    ts,
    before: queryRate(index, { ...filters, until: ts }),
    after: queryRate(index, { ...filters, since: ts }),
  };
}

type RateAndBasis = Pick<Overview['wrong_server'], 'rate' | 'basis' | 'estimate'>;

/** A review speaks only for the calls that it could draw from. Later calls, and other stores, count by their verdicts. */
function weighSources(index: Index, filters: Filters, total: Rate, judge: JudgeSummary | null): RateAndBasis {
  const isMost = (calls: number) => calls > total.contested / 2;
  const basis = judge && isMost(judge.right + judge.wrong) ? 'judge' : 'signs';
  const { estimate = null, flagged = 0 } = queryReviewEstimate(index, filters) ?? {};
  if (!estimate || estimate.sample < Math.min(MIN_SAMPLE, estimate.contested))
    return { rate: total.rate, basis, estimate };
  // A small sample can miss every flagged call, and that clears none of them.
  const missed = Math.max(0, estimate.rate * estimate.contested - flagged);
  const rate = (total.wrong + total.suspect + missed) / total.calls;
  return { rate, basis: isMost(estimate.contested) ? 'review' : basis, estimate };
}

export function queryWrongServer(
  index: Index,
  filters: Filters,
  judge: JudgeSummary | null,
): Pick<Overview, 'wrong_server' | 'prefix_changes' | 'twin_writes'> {
  const days = queryDays(index, filters);
  const total = sumRates(days);
  const prefix_changes = runQuery<Overview['prefix_changes'][number]>(index, 'prefix-changes', filters);
  return {
    wrong_server: {
      ...total,
      ...weighSources(index, filters, total, judge),
      pairs: runQuery<Pair>(index, 'wrong-server-pairs', filters).map((pair) => ({
        ...pair,
        is_write: Boolean(pair.is_write),
      })),
      by_day: days.map((day) => ({ day: day.day, ...sumRates([day]) })),
      prefixing: queryPrefixing(index, filters, prefix_changes.find(({ prefix }) => prefix !== null)?.ts),
    },
    prefix_changes,
    twin_writes: runQuery<Omit<TwinWrites, 'twins'> & { twins: string }>(index, 'twin-writes', filters).map(
      (row) => ({ ...row, twins: JSON.parse(row.twins) }),
    ),
  };
}
