import { GUARD_NOTES } from '../index/calls/guard-notes.ts';
import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf } from '../index/filters.ts';
import type { Filters } from '../model/filters.ts';

export interface GuardSummary {
  /** The calls that were refused, or declined by the user. */
  calls_stopped: number;
  /** Those of them that would have written. */
  writes_stopped: number;
  questions: number;
  /** The user approved the call. Questions about a protected server were asked for, so they do not count. */
  needless_questions: number;
}

// A protected server need have no rival, and then its calls have no `is_write`.
const FIGURES = `
  SELECT count(*) FILTER (WHERE stopped) AS calls_stopped,
    count(*) FILTER (WHERE stopped AND (cause IN ('protect', 'sign') OR is_write IS NOT 0)) AS writes_stopped,
    count(*) FILTER (WHERE result IN ('asked', 'approved', 'declined')) AS questions,
    count(*) FILTER (WHERE result = 'approved' AND cause != 'protect') AS needless_questions
  FROM (SELECT *, result IN ('refused', 'declined') AS stopped FROM (${GUARD_NOTES}))
  CROSS JOIN call_rows USING (seq) CROSS JOIN call_targets USING (target)
  LEFT JOIN (SELECT seq, is_write FROM verdicts) USING (seq)
  WHERE NOT pruned AND ${matchesFilters()}`;

/** Null where the guard has neither stopped a call nor asked about one. */
export function queryGuardSummary(index: Index, filters: Filters): GuardSummary | null {
  const summary = index.get(FIGURES, parametersOf(filters)) as GuardSummary;
  return summary.calls_stopped + summary.questions > 0 ? summary : null;
}
