import type { Index } from '../index/connection.ts';
import { isHabit, splitSubject, type Tally } from '../model/habit.ts';

/** A subject whose calls have always gone to one server, although a rival could have taken them. */
export interface Habit extends Tally {
  /** Such as "repo acme/site". `describeSubject` words it. */
  subject: string;
  /** Such as `repo`, `owner`, `table` or `path`. A project folder is `cwd`. */
  kind: string;
  value: string;
}

// A project folder uses many servers, so only a second one that is a rival of the first breaks its habit.
const UNBROKEN = `
  SELECT subject, server, calls, stated FROM habits h
  WHERE store = :store AND subject NOT LIKE 'conversation %'
    AND server IN (SELECT server FROM rivalries)
    AND NOT EXISTS (
      SELECT 1 FROM habits other JOIN rivalries r ON r.server = h.server AND r.rival = other.server
      WHERE other.store = h.store AND other.subject = h.subject)
  ORDER BY calls DESC, subject, server`;

const RIVALRIES = `
  WITH pairs AS MATERIALIZED (
    SELECT DISTINCT server_name AS server, value AS rival
    FROM (SELECT DISTINCT target, rivals FROM verdicts CROSS JOIN call_rows USING (seq))
    CROSS JOIN call_targets USING (target) CROSS JOIN json_each(rivals) WHERE store = :store
  ), rivalries AS MATERIALIZED (SELECT server, rival FROM pairs UNION SELECT rival, server FROM pairs)`;

/** The habits of one store as they stand now, the strongest first. */
export const queryHabits = (index: Index, store: string): Habit[] =>
  index
    .all<Tally & { subject: string }>(`${RIVALRIES} ${UNBROKEN}`, { store })
    .filter((tally) => isHabit(tally.subject, tally))
    .map((tally) => ({ ...tally, ...splitSubject(tally.subject) }));
