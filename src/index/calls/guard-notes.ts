import type { GuardNote } from '../../model/call.ts';
import type { Index } from '../connection.ts';

/**
 * One row for each call in which the guard had a part. A hook is told nothing of a question that the user declines,
 * so its line still says `asked`, and the outcome that another source saw gives the answer.
 */
export const GUARD_NOTES = `
  SELECT call AS seq, cause, meant,
    CASE WHEN result != 'asked' THEN result
      WHEN outcome = 'rejected' THEN 'declined'
      WHEN outcome IN ('ok', 'empty', 'soft_error') THEN 'approved'
      ELSE 'asked' END AS result
  FROM (
    -- Beside min(), SQLite takes the plain columns from the same row. A wrapper has the last word on a call.
    SELECT call, min(source != 'wire'), guard ->> 'cause' AS cause, guard ->> 'result' AS result, guard ->> 'meant' AS meant
    FROM observations WHERE guard IS NOT NULL GROUP BY call
  ) CROSS JOIN call_rows ON seq = call`;

/** By the call's `seq`. */
export function queryGuardNotes(index: Index): Map<number, GuardNote> {
  const rows = index.all<Omit<GuardNote, 'meant'> & { seq: number; meant: string | null }>(GUARD_NOTES);
  return new Map(rows.map(({ seq, meant, ...note }) => [seq, { ...note, meant: meant ?? undefined }]));
}
