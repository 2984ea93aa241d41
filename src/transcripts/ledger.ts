// Knows which calls `imported/` holds, so that none is written twice. The files are the truth: a ledger
// that is behind them, after a crash or because it was deleted, reads what it missed.
import { hash } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { createPrivately } from '../db/lock.ts';
import { type Database, openSqlite } from '../db/sqlite.ts';
import { appendOnce } from '../log/append.ts';
import { dailyFiles } from '../log/daily-files.ts';
import { readLines } from '../log/read-lines.ts';
import { dailyFile, privateFile } from '../log/store.ts';
import { type CallRecord, isCallRecord } from '../record/call.ts';
import { toLine } from '../record/line.ts';
import { codeOf } from '../user-error.ts';
import { type Kept, type Origin, revised } from './revision.ts';

const SCHEMA = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS calls (
    id TEXT PRIMARY KEY, ts, inferred, session, answered, digest, days, origin, offset, run) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS notes (kind, key, value, PRIMARY KEY (kind, key));
  BEGIN;`;
const COMMIT_MS = 3000;
const DAY = /^\d{4}-\d\d-\d\d$/;

interface Row extends Kept {
  digest: string;
  /** The daily files that have a line of this call. */
  days: string;
  /** The import that last met it. */
  run: number;
}

type Kind = 'size' | 'cursor' | 'conversation';

const digestOf = (line: string) => hash('sha1', line, 'base64').slice(0, 12);

const fileOf = (store: string) => privateFile(store, 'import', 'ledger.db');

export const isDamage = (error: unknown) => /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? '');

export function discardLedger(store: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(fileOf(store) + suffix, { force: true });
}

export class Ledger {
  private readonly db: Database;
  private readonly statements;
  private readonly pending = new Map<string, string>();
  private readonly run = Date.now();
  private committedAt = performance.now();

  constructor(
    private readonly store: string,
    private readonly horizon: string,
  ) {
    createPrivately(fileOf(store));
    this.db = openSqlite(fileOf(store)).exec(SCHEMA);
    this.statements = {
      call: this.db.prepare<[string], Row>('SELECT * FROM calls WHERE id = ?'),
      putCall: this.db.prepare('INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'),
      meetCall: this.db.prepare('UPDATE calls SET run = ? WHERE id = ?'),
      note: this.db
        .prepare<[Kind, string], string>('SELECT value FROM notes WHERE kind = ? AND key = ?')
        .pluck(),
      putNote: this.db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?, ?)'),
    };
  }

  get<T>(kind: Kind, key: string): T | undefined {
    return JSON.parse(this.statements.note.get(kind, key) ?? 'null') ?? undefined;
  }

  set(kind: Kind, key: string, value: unknown): void {
    this.statements.putNote.run(kind, key, JSON.stringify(value ?? null));
  }

  /** Saves now and then. What was appended after the last time is found again by the next `catchUp`. */
  commit(when: 'now' | 'if due'): void {
    if (when === 'if due' && performance.now() < this.committedAt + COMMIT_MS) return;
    this.db.exec('COMMIT; BEGIN');
    this.committedAt = performance.now();
  }

  catchUp(): void {
    const files = dailyFiles(this.store, 'imported');
    const sizes = new Map(files.map((file) => [basename(file, '.jsonl'), statSync(file).size]));
    const days = this.db.prepare<[], string>("SELECT key FROM notes WHERE kind = 'size'").pluck().all();
    if (days.some((day) => (sizes.get(day) ?? 0) < (this.get<number>('size', day) ?? 0))) {
      // Pruned calls are remembered, or one without a time would come back under a new guess.
      this.db.prepare('DELETE FROM calls WHERE ts >= ?').run(this.horizon);
      this.db.exec("DELETE FROM notes WHERE kind = 'size'");
    }
    for (const [day, size] of sizes) {
      const from = this.get<number>('size', day) ?? 0;
      if (from === size || !DAY.test(day)) continue;
      for (const { lines, end } of readLines(dailyFile(this.store, 'imported', day), from)) {
        for (const line of lines) this.recall(line, day);
        this.set('size', day, end);
      }
    }
  }

  private recall(line: string, day: string): void {
    let record: unknown;
    try {
      record = JSON.parse(line);
    } catch {
      return;
    }
    if (!isCallRecord(record)) return;
    const days = withDay(this.statements.call.get(record.id)?.days, day);
    this.put(record, digestOf(line), days, { origin: null, offset: null }, 0);
  }

  private put(record: CallRecord, digest: string, days: string, from: Origin, run: number): void {
    const { id, ts, ts_inferred, session, outcome } = record;
    const kept = [ts, Number(ts_inferred === true), String(session), Number(outcome !== 'unanswered')];
    this.statements.putCall.run(id, kept, digest, days, from.origin, from.offset, run);
  }

  /** Queues a call's line, if it says anything new. `again` is a call that this import has already met. */
  add(found: CallRecord, origin: Origin): 'new' | 'known' | 'again' | 'pruned' {
    const kept = this.statements.call.get(found.id);
    const record = kept ? revised(kept, found, origin) : found;
    if ((kept ?? found).ts < this.horizon || (record && record.ts < this.horizon)) return 'pruned';
    if (record) {
      const line = toLine(record);
      const digest = digestOf(line);
      // A call that moves to an earlier day is written to both, so that its last line is the same in either.
      const days = withDay(kept?.days, record.ts.slice(0, 10));
      for (const day of digest === kept?.digest ? [] : days.split(' ')) {
        this.pending.set(day, `${this.pending.get(day) ?? ''}${line}\n`);
      }
      this.put(record, digest, days, origin, this.run);
    } else this.statements.meetCall.run(this.run, found.id);
    return kept ? (kept.run === this.run ? 'again' : 'known') : 'new';
  }

  append(): void {
    for (const [day, lines] of this.pending) {
      const file = dailyFile(this.store, 'imported', day);
      appendOnce(file, lines);
      this.set('size', day, statSync(file).size);
    }
    this.pending.clear();
  }

  close(): void {
    this.db.close();
  }
}

const withDay = (days: string | undefined, day: string) =>
  days?.includes(day) ? days : `${days ?? ''} ${day}`.trim();
