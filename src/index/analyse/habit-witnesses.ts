// Which calls from before a prune's horizon must stay, so that no later call gains or loses a sign from a habit.
import { conversationSubject, isHabit, subjectsOf, type Tally } from '../../model/habit.ts';
import { namedIn } from '../../model/resources.ts';
import { parseRecord } from '../calls/records.ts';
import { JOIN_LINE } from '../calls/schema.ts';
import type { Index } from '../connection.ts';
import { type Lesson, subjectsTaught } from './habits.ts';

const KEPT_CALLS = `
  SELECT line, project, conversation, EXISTS (
    SELECT 1 FROM json_each(evidence)
    WHERE value ->> 'kind' IN ('habit', 'earlier_prompt') AND value ->> 'verdict' = 'suspect') AS flagged
  FROM call_rows c CROSS JOIN verdicts USING (seq) ${JOIN_LINE} WHERE c.ts >= ?`;

type KeptCall = Pick<Lesson, 'project' | 'conversation'> & { line: string; flagged: number };

/** The subjects of the contested calls that stay, each with whether an earlier call's lesson flags one of them. */
function queryKeptSubjects(index: Index, horizon: string): Map<string, boolean> {
  const kept = new Map<string, boolean>();
  for (const call of index.statement(KEPT_CALLS).iterate(horizon) as Iterable<KeptCall>) {
    const subjects = subjectsOf(namedIn(parseRecord(call.line)), call.project);
    if (call.conversation) subjects.push(conversationSubject(call.conversation));
    for (const subject of subjects) kept.set(subject, kept.get(subject) || call.flagged === 1);
  }
  return kept;
}

/** A habit that flags a call needs the first few calls that made it. A subject of several servers needs one of each. */
export function queryHabitWitnesses(index: Index, horizon: string): number[] {
  const kept = queryKeptSubjects(index, horizon);
  const shared = new Set(
    index.column<string>('SELECT subject FROM habits GROUP BY subject HAVING count(*) > 1'),
  );
  const tallies = new Map<string, Tally>();
  const witnesses = new Set<number>();
  const lessons = index.statement('SELECT * FROM lessons WHERE ts < ? ORDER BY ts, seq').iterate(horizon);
  for (const lesson of lessons as Iterable<Lesson>) {
    for (const { subject, stated } of subjectsTaught(lesson)) {
      const flags = kept.get(subject);
      if (!flags && !(kept.has(subject) && shared.has(subject))) continue;
      const key = `${lesson.server}\0${subject}`;
      const tally = tallies.get(key) ?? { server: lesson.server, calls: 0, stated: 0 };
      const isEnough = flags ? isHabit(subject, tally) : tally.calls > 0;
      if (isEnough && (tally.stated > 0 || !stated)) continue;
      tallies.set(key, { ...tally, calls: tally.calls + 1, stated: tally.stated + stated });
      witnesses.add(lesson.seq);
    }
  }
  return [...witnesses];
}
