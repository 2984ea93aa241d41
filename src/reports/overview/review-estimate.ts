// The share of wrong calls that reviews have found.
import { estimateRate } from '../../analysis/statistics.ts';
import { groupBy, sumOf } from '../../base/collections.ts';
import { earlierOf, laterOf, MIN_TIME, shifted } from '../../base/times.ts';
import type { Index } from '../../index/connection.ts';
import { matchesFilters, parametersOf } from '../../index/filters.ts';
import type { Filters } from '../../model/filters.ts';
import { drawPosition } from '../labelling.ts';
import { runQuery } from '../queries.ts';
import type { ReviewEstimate, StoreTally } from './shape.ts';

interface Answer {
  id: string;
  store: string;
  label: string;
  given: string;
  made: string;
  counts: number;
}

const ANSWERS = `
  SELECT id, store, label, given, min(given, ts) AS made,
    label != 'skip' AND NOT pruned AND ${matchesFilters()}
      AND EXISTS (SELECT 1 FROM verdicts v WHERE v.seq = call) AS counts
  FROM (SELECT id AS reviewed, label, ts AS given FROM labels WHERE via = 'review' AND label != 'none')
  CROSS JOIN observations ON id = reviewed CROSS JOIN call_targets USING (target) ORDER BY made DESC`;

/**
 * Gives each answer the number of its store's calls that it stands for. A call made before an early review had more
 * chances to be drawn than a later one, so its weight is one over the furthest draw since it was made.
 */
function weigh(answers: Answer[], contested: number): { isWrong: boolean; weight: number }[] {
  const inOrderGiven = answers.toSorted((a, b) => Date.parse(a.given) - Date.parse(b.given));
  let furthest = 0;
  const weighed = answers.flatMap(({ label, made, counts }) => {
    while ((inOrderGiven.at(-1)?.given ?? MIN_TIME) >= made)
      furthest = Math.max(furthest, drawPosition((inOrderGiven.pop() as Answer).id));
    return counts ? { isWrong: label === 'wrong', weight: 1 / furthest } : [];
  });
  const scale = contested / sumOf(weighed, ({ weight }) => weight);
  const isComplete = weighed.length >= contested;
  return weighed.map(({ isWrong, weight }) => ({ isWrong, weight: isComplete ? 1 : weight * scale }));
}

/** A store's calls up to its last answer, which are all that its reviews could draw from. */
function queryDrawnFrom(
  index: Index,
  filters: Filters,
  store: string,
  answers: Answer[],
): StoreTally | undefined {
  const end = shifted(answers.map(({ given }) => given).reduce(laterOf), 1);
  const until = earlierOf(filters.until ?? end, end);
  return runQuery<StoreTally>(index, 'calls-by-store', { ...filters, until }).find(
    (row) => row.store === store,
  );
}

/** `flagged` is how many of the calls that the estimate stands for are `wrong` or `suspect`. */
export function queryReviewEstimate(
  index: Index,
  filters: Filters,
): { estimate: ReviewEstimate; flagged: number } | null {
  const byStore = groupBy(index.all<Answer>(ANSWERS, parametersOf(filters)), ({ store }) => store);
  const reviewed = [...byStore]
    .filter(([, answers]) => answers.some(({ counts }) => counts))
    .flatMap(([store, answers]) => queryDrawnFrom(index, filters, store, answers) ?? []);
  const answers = reviewed.flatMap(({ store, contested }) => weigh(byStore.get(store) ?? [], contested));
  const contested = sumOf(reviewed, (tally) => tally.contested);
  const wrong =
    sumOf(answers, ({ isWrong, weight }) => (isWrong ? weight : 0)) / sumOf(answers, ({ weight }) => weight);
  const effectiveSize = contested ** 2 / sumOf(answers, ({ weight }) => weight ** 2);
  const estimate = estimateRate(wrong * answers.length, answers.length, effectiveSize);
  if (!estimate) return null;
  // Where every call was reviewed, nothing is left to chance.
  const exact = answers.length >= contested && { low: estimate.rate, high: estimate.rate };
  return {
    estimate: { ...estimate, ...exact, contested, stores: reviewed.map(({ store }) => store) },
    flagged: sumOf(reviewed, (tally) => tally.wrong + tally.suspect),
  };
}
