import { conversationSubject, isHabit, subjectsOf, type Tally } from '../../model/habit.ts';
import { namedIn } from '../../model/resources.ts';
import { parseRecord } from '../calls/records.ts';
import { JOIN_LINE } from '../calls/schema.ts';
import type { Index } from '../connection.ts';
import { type Lesson, subjectsTaught } from './habits.ts';

const KEPT_CALLS = `
  SELECT line, project, conversation FROM call_rows ${JOIN_LINE} WHERE ts >= ? AND seq IN (SELECT seq FROM verdicts)`;

type KeptCall = Pick<Lesson, 'project' | 'conversation'> & { line: string };

/** Of the calls before the horizon, the first few that made each habit by which a later call is judged. */
export function queryHabitWitnesses(index: Index, horizon: string): number[] {
  const needed = new Set<string>();
  for (const call of index.statement(KEPT_CALLS).iterate(horizon) as Iterable<KeptCall>) {
    for (const subject of subjectsOf(namedIn(parseRecord(call.line)), call.project)) needed.add(subject);
    if (call.conversation) needed.add(conversationSubject(call.conversation));
  }
  const tallies = new Map<string, Tally>();
  const witnesses = new Set<number>();
  const lessons = index.statement('SELECT * FROM lessons WHERE ts < ? ORDER BY ts, seq').iterate(horizon);
  for (const lesson of lessons as Iterable<Lesson>) {
    for (const { subject, stated } of subjectsTaught(lesson)) {
      const { server } = lesson;
      const key = `${server}\0${subject}`;
      const tally = tallies.get(key) ?? { server, calls: 0, stated: 0 };
      const addsNothing = isHabit(subject, tally) && (tally.stated > 0 || !stated);
      if (addsNothing || !needed.has(subject)) continue;
      tallies.set(key, { server, calls: tally.calls + 1, stated: tally.stated + stated });
      witnesses.add(lesson.seq);
    }
  }
  return [...witnesses];
}
