// Keeps count of where the calls about each subject belonged. Verdicts are decided in order of time, so the counts
// are always those of the calls before the one in hand. To go back in time, the later lessons are subtracted.
import { conversationSubject, isConversation, isHabit, subjectsOf, type Tally } from '../../model/habit.ts';
import type { Index } from '../connection.ts';

export const HABIT_TABLES = `
-- What each call taught. It has its own copy of the call's fields, so that it can be unlearnt once the call is gone.
CREATE TABLE lessons (
  ts TEXT, seq INTEGER, target INTEGER, server TEXT, resources TEXT, project TEXT, conversation TEXT,
  labelled INTEGER, requested INTEGER, PRIMARY KEY (ts, seq)
) WITHOUT ROWID;

-- The sum of the lessons. The habits file takes the most recently used subjects of each class.
CREATE TABLE habits (
  store TEXT, subject TEXT, server TEXT, calls INTEGER, stated INTEGER, class TEXT, last_used TEXT,
  PRIMARY KEY (store, subject, server)
) WITHOUT ROWID;
CREATE INDEX habits_by_use ON habits (class, last_used);`;

/** That a call about some subjects belonged on a server. */
export interface Lesson {
  ts: string;
  seq: number;
  target: number;
  store: string;
  server: string;
  /** One on each line. */
  resources: string | null;
  project: string | null;
  conversation: string | null;
  /** 1 if the user said so of this very call. */
  labelled: number;
  /** 1 if the user's request chose the server. */
  requested: number;
}

const LESSON_COLUMNS = 'ts, seq, target, server, resources, project, conversation, labelled, requested';
const INSERT_LESSON = `INSERT INTO lessons VALUES (${LESSON_COLUMNS.replace(/\w+/g, ':$&')})`;
const LESSONS_SINCE = `
  SELECT ${LESSON_COLUMNS.replace(/\w+/g, 'l.$&')}, store FROM lessons l CROSS JOIN call_targets USING (target)
  WHERE ts >= ? ORDER BY ts DESC, seq DESC LIMIT 5000`;

export function subjectsTaught({ resources, project, conversation, labelled, requested }: Lesson) {
  const about = subjectsOf(resources?.split('\n') ?? [], project).map((subject) => ({
    subject,
    stated: labelled,
  }));
  if (conversation) about.push({ subject: conversationSubject(conversation), stated: labelled || requested });
  return about;
}

interface Subject {
  store: string;
  subject: string;
  tallies: Tally[];
}

const MAX_SUBJECTS_HELD = 20_000;

/** It holds the counts that it has touched in memory, so call `save` before each commit. */
export class HabitCounts {
  private readonly subjects = new Map<string, Subject>();
  /** The tallies that have changed since the last save, each with the time of its latest lesson. */
  private readonly changed = new Map<Tally, { of: Subject; ts: string }>();

  constructor(private readonly index: Index) {}

  talliesOf(store: string, subject: string): Tally[] {
    return this.load(store, subject).tallies;
  }

  learn(lesson: Lesson): void {
    this.index.run(INSERT_LESSON, lesson);
    this.add(lesson, 1);
  }

  /** Leaves the counts as they were just before `ts`. */
  forgetSince(ts: string): void {
    for (;;) {
      const lessons = this.index.all<Lesson>(LESSONS_SINCE, ts);
      const oldest = lessons.at(-1);
      if (!oldest) return;
      for (const lesson of lessons) this.add(lesson, -1);
      this.index.run('DELETE FROM lessons WHERE (ts, seq) >= (?, ?)', oldest.ts, oldest.seq);
      this.save();
    }
  }

  save(): void {
    for (const [tally, { of, ts }] of this.changed) {
      const key = [of.store, of.subject, tally.server];
      const values = [...key, tally.calls, tally.stated, classOf(of.subject, tally), ts];
      if (tally.calls > 0) this.index.run('REPLACE INTO habits VALUES (?, ?, ?, ?, ?, ?, ?)', values);
      else {
        this.index.run('DELETE FROM habits WHERE (store, subject, server) = (?, ?, ?)', key);
        of.tallies.splice(of.tallies.indexOf(tally), 1);
      }
    }
    this.changed.clear();
    if (this.subjects.size > MAX_SUBJECTS_HELD) this.subjects.clear();
  }

  private add(lesson: Lesson, sign: 1 | -1): void {
    const { ts, store, server } = lesson;
    for (const { subject, stated } of subjectsTaught(lesson)) {
      const known = this.load(store, subject);
      let tally = known.tallies.find((one) => one.server === server);
      if (!tally) {
        tally = { server, calls: 0, stated: 0 };
        known.tallies.push(tally);
      }
      tally.calls += sign;
      tally.stated += sign * stated;
      this.changed.set(tally, { of: known, ts });
    }
  }

  private load(store: string, subject: string): Subject {
    const key = `${store}\0${subject}`;
    let known = this.subjects.get(key);
    if (!known) {
      const sql = 'SELECT server, calls, stated FROM habits WHERE store = ? AND subject = ?';
      known = { store, subject, tallies: this.index.all<Tally>(sql, store, subject) };
      this.subjects.set(key, known);
    }
    return known;
  }
}

const classOf = (subject: string, tally: Tally) =>
  isConversation(subject) ? 'conversation' : isHabit(subject, tally) ? 'habit' : 'new';
