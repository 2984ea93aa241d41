import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf } from '../index/filters.ts';
import type { Filters } from '../model/filters.ts';
import { selectFiltered } from './queries.ts';

/** How much of the contested calls a model has read, and how it compares with the user's labels. */
export interface JudgeSummary {
  contested: number;
  /** The contested calls that have an answer, which is `right`, `wrong` or `unsure`. */
  judged: number;
  right: number;
  wrong: number;
  unsure: number;
  /** The calls that both the model and the user called right or wrong, and those on which they agree. */
  compared: number;
  agreed: number;
}

// A label is chosen as in the verdict: one under the call's own id first, and otherwise the latest.
const SUMMARY = `
  WITH answers AS (
    SELECT call, verdict AS answer, max(judgements.ts) FROM judgements CROSS JOIN observations USING (id) GROUP BY call
  ), given AS (
    SELECT call, label, max((call = seq) || labels.ts) FROM labels CROSS JOIN observations USING (id)
    WHERE label IN ('right', 'wrong') GROUP BY call
  )
  SELECT count(*) AS judged, count(*) FILTER (WHERE answer = 'right') AS "right",
    count(*) FILTER (WHERE answer = 'wrong') AS wrong, count(*) FILTER (WHERE answer = 'unsure') AS unsure,
    count(label) FILTER (WHERE answer != 'unsure') AS compared, count(*) FILTER (WHERE answer = label) AS agreed
  FROM answers CROSS JOIN call_rows c ON seq = call CROSS JOIN verdicts USING (seq)
  CROSS JOIN call_targets USING (target) LEFT JOIN given USING (call)
  WHERE NOT pruned AND ${matchesFilters('c.ts')}`;

const CONTESTED =
  "SELECT coalesce(sum(calls), 0) AS contested FROM totals WHERE verdict != 'uncontested' AND ";

/** Null if no model has judged any of these calls. */
export function queryJudgeSummary(index: Index, filters: Filters): JudgeSummary | null {
  const counts = index.get<Omit<JudgeSummary, 'contested'>>(SUMMARY, parametersOf(filters));
  if (!counts?.judged) return null;
  const [total] = selectFiltered<{ contested: number }>(index, CONTESTED + matchesFilters(), filters);
  return { contested: total?.contested ?? 0, ...counts };
}
