// Knows which calls `imported/` holds, so that none is written twice. The files are the truth: a ledger
// that is behind them, after a crash or because it was deleted, reads what it missed.
import { hash } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { errorCode } from '../../base/errors.ts';
import { asString } from '../../base/json.ts';
import { readFileLines } from '../../base/lines.ts';
import { createPrivately } from '../../base/lock.ts';
import { type Database, openSqlite } from '../../base/sqlite.ts';
import { type CallRecord, parseCallLine } from '../../model/call.ts';
import { toLine } from '../../model/line.ts';
import { MORE } from '../../model/privacy/cut.ts';
import { isOnlyAType } from '../../model/privacy/mask.ts';
import { appendOnce } from '../../store/append.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { readHorizon } from '../../store/horizon.ts';
import { dailyFile, dailyFiles, privateFile } from '../../store/paths.ts';
import { isRandom, keyTag } from './ids.ts';
import { type Encounter, type Kept, type Origin, revised } from './revision.ts';
import type { Match, PrunedCall } from './unmatched.ts';

const SCHEMA = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS calls (
    id TEXT PRIMARY KEY, ts, inferred, session, answered, digest, days, origin, offset, run) WITHOUT ROWID;
  -- The calls that have no random id. A null fingerprint is a line that is not yet matched to its transcript.
  CREATE TABLE IF NOT EXISTS fingerprints (id TEXT PRIMARY KEY, fingerprint TEXT UNIQUE) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS notes (kind, key, value, PRIMARY KEY (kind, key));
  BEGIN;`;
const UNMATCHED = 'SELECT calls.* FROM fingerprints CROSS JOIN calls USING (id) WHERE fingerprint IS NULL';
const COMMIT_MS = 3000;
const DAY = /^\d{4}-\d\d-\d\d$/;

interface Row extends Kept {
  digest: string;
  /** The daily files that have a line of this call. */
  days: string;
  /** The import that last met it. */
  run: number;
}

type Kind = 'size' | 'cursor' | 'conversation' | 'session' | 'keys only' | 'state';

const digestOf = (line: string) => hash('sha1', line, 'base64').slice(0, 12);

const fileOf = (store: string) => privateFile(store, 'import', 'ledger.db');

const isKeysOnly = ({ args_summary, cut }: CallRecord) =>
  cut !== undefined &&
  Object.keys(args_summary).length > 0 &&
  Object.entries(args_summary).every(
    ([key, value]) => key === MORE || (typeof value === 'string' && isOnlyAType(value)),
  );

export const isDamage = (error: unknown) => /^SQLITE_(?:CORRUPT|NOTADB)/.test(errorCode(error) ?? '');

export function discardLedger(store: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(fileOf(store) + suffix, { force: true });
}

export class ImportLedger {
  private readonly db: Database;
  private readonly statements;
  private readonly pending = new Map<string, string>();
  private readonly keyTag: string;
  private readonly run = Date.now();
  private committedAt = performance.now();

  constructor(
    private readonly store: string,
    private readonly horizon: string,
  ) {
    this.keyTag = keyTag(keyedHash(store));
    createPrivately(fileOf(store));
    this.db = openSqlite(fileOf(store)).exec(SCHEMA);
    this.statements = {
      call: this.db.prepare<[string], Row>('SELECT * FROM calls WHERE id = ?'),
      putCall: this.db.prepare('INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'),
      meetCall: this.db.prepare('UPDATE calls SET run = ? WHERE id = ?'),
      callWith: this.db.prepare<[string], Match>(
        'SELECT id, session FROM fingerprints JOIN calls USING (id) WHERE fingerprint = ?',
      ),
      putFingerprint: this.db.prepare('INSERT OR REPLACE INTO fingerprints VALUES (?, ?)'),
      putUnmatched: this.db.prepare('INSERT OR IGNORE INTO fingerprints VALUES (?, NULL)'),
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

  has(id: string): boolean {
    return this.statements.call.get(id) !== undefined;
  }

  callWith(fingerprint: string): Match | undefined {
    return this.statements.callWith.get(fingerprint);
  }

  setFingerprint(id: string, fingerprint: string): void {
    this.statements.putFingerprint.run(id, fingerprint);
  }

  /** The last line of each call that has no fingerprint yet, in the order in which the calls were stored. */
  readUnmatchedLines(): CallRecord[] {
    const rows = this.db
      .prepare<[string], Row & { id: string }>(`${UNMATCHED} AND ts >= ?`)
      .all(this.horizon);
    const ids = new Set(rows.map(({ id }) => id));
    const records = new Map<string, CallRecord>();
    for (const day of [...new Set(rows.map(({ ts }) => ts.slice(0, 10)))].sort()) {
      const file = dailyFile(this.store, 'imported', day);
      for (const { text = '' } of DAY.test(day) && existsSync(file) ? readFileLines(file) : []) {
        const record = parseCallLine(text);
        if (record && ids.has(record.id)) records.set(record.id, record);
      }
    }
    return [...records.values()];
  }

  unmatchedPrunedCalls(): PrunedCall[] {
    return this.db
      .prepare<[string], PrunedCall>(`${UNMATCHED} AND inferred AND ts < ? ORDER BY ts`)
      .all(this.horizon);
  }

  /** Whether lines without fingerprints have turned up, and their transcripts have not been read since. */
  get needsRereading(): boolean {
    return this.get('state', 'reread') === undefined && this.db.prepare(UNMATCHED).get() !== undefined;
  }

  /** Has the next `catchUp` read `imported/` from the start, as it must once those files were rewritten. */
  forgetSizes(): void {
    this.db.exec("DELETE FROM notes WHERE kind = 'size'");
  }

  /** Leaves nothing in the file of what the ledger held earlier, such as hashes of lines with secrets. */
  compact(): void {
    this.db.exec('COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE); BEGIN');
  }

  /** Fingerprints and cursors mean nothing without the key that they were made with. */
  private startAfresh(): void {
    this.db.exec("DELETE FROM fingerprints; DELETE FROM notes WHERE kind IN ('size', 'cursor', 'state')");
    this.db
      .prepare('INSERT INTO fingerprints SELECT id, NULL FROM calls WHERE inferred AND ts < ?')
      .run(this.horizon);
    this.set('state', 'key', this.keyTag);
  }

  catchUp(): void {
    if (this.get('state', 'key') !== this.keyTag) this.startAfresh();
    const files = dailyFiles(this.store, 'imported');
    const sizes = new Map(files.map((file) => [basename(file, '.jsonl'), statSync(file).size]));
    const days = this.db.prepare<[], string>("SELECT key FROM notes WHERE kind = 'size'").pluck().all();
    if (days.some((day) => (sizes.get(day) ?? 0) < (this.get<number>('size', day) ?? 0))) {
      // Pruned calls are remembered, or one without a time would come back under a new guess.
      this.db.prepare('DELETE FROM calls WHERE ts >= ?').run(this.horizon);
      this.forgetSizes();
    }
    for (const [day, size] of sizes) {
      const from = this.get<number>('size', day) ?? 0;
      if (from === size || !DAY.test(day)) continue;
      let end = from;
      for (const { text = '', at, next } of readFileLines(dailyFile(this.store, 'imported', day), from)) {
        // A last line without its newline may still be growing.
        if (next > at) this.recall(text, day);
        end = next;
      }
      this.set('size', day, end);
    }
  }

  private recall(line: string, day: string): void {
    const record = parseCallLine(line);
    if (!record) return;
    const days = withDay(this.statements.call.get(record.id)?.days, day);
    this.put(record, digestOf(line), days, { origin: null, offset: null }, 0);
  }

  private put(record: CallRecord, digest: string, days: string, from: Origin, run: number): void {
    const { id, ts, ts_inferred, session, outcome } = record;
    const kept = [ts, Number(ts_inferred === true), String(session), Number(outcome !== 'unanswered')];
    this.statements.putCall.run(id, kept, digest, days, from.origin, from.offset, run);
    const fingerprint = asString(record.fingerprint);
    if (fingerprint?.startsWith(this.keyTag)) this.setFingerprint(id, fingerprint);
    else if (!isRandom(asString(record.client_call_id) ?? '')) this.statements.putUnmatched.run(id);
    if (isKeysOnly(record)) this.set('keys only', id, true);
  }

  /** Queues a call's line, if it says anything new. `again` is a call that this import has already met. */
  add(found: CallRecord, origin: Encounter): 'new' | 'known' | 'again' | 'pruned' {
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

/** Runs `work` on a ledger that has read all of `imported/`. The caller holds the import's lock. */
export function withLedger<T>(store: string, work: (ledger: ImportLedger) => T): T {
  const ledger = new ImportLedger(store, readHorizon(store));
  try {
    ledger.catchUp();
    const result = work(ledger);
    ledger.commit('now');
    return result;
  } finally {
    ledger.close();
  }
}

/** Runs `rewrite`, which changes the lines in `imported/`, and has the ledger follow. */
export function aroundRewrite(store: string, rewrite: () => void): void {
  const update = (work: (ledger: ImportLedger) => void) => {
    try {
      if (existsSync(fileOf(store))) withLedger(store, work);
    } catch (error) {
      if (!isDamage(error)) throw error;
      discardLedger(store);
    }
  };
  update((ledger) => ledger.forgetSizes());
  rewrite();
  update((ledger) => ledger.compact());
}

const withDay = (days: string | undefined, day: string) =>
  days?.includes(day) ? days : `${days ?? ''} ${day}`.trim();
