// Knows which calls `imported/` holds, so that none is written twice. The files are the truth: a ledger
// that is behind them, after a crash or because it was deleted, reads what it missed.
import { hash } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { errorCode } from '../../../base/errors.ts';
import { readFileLines } from '../../../base/lines.ts';
import { createPrivately } from '../../../base/lock.ts';
import { type Database, openSqlite } from '../../../base/sqlite.ts';
import { type CallRecord, parseCallLine } from '../../../model/call.ts';
import { toLine } from '../../../model/line.ts';
import { MORE } from '../../../model/privacy/cut.ts';
import { isOnlyAType } from '../../../model/privacy/mask.ts';
import { appendOnce } from '../../../store/append.ts';
import { keyedHash } from '../../../store/hash-key.ts';
import { readHorizon } from '../../../store/horizon.ts';
import { dailyFile, dailyFiles, privateFile } from '../../../store/paths.ts';
import { isRandom, keyTag } from '../ids.ts';
import { type CallSource, revise, type StoredCall } from './revision.ts';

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

interface LedgerRow extends StoredCall {
  digest: string;
  /** The daily files that have a line of this call. */
  days: string;
  /** The import that last read it. */
  run: number;
}

export type StoredIds = Pick<CallRecord, 'id' | 'session'>;

/** A call without a time that `prune` removed. Only the ledger remembers it. */
export interface PrunedCall extends StoredIds, Pick<CallSource, 'origin'> {}

/** `known` was stored by an earlier import, and `again` has already been read by this one. */
export type AddResult = 'new' | 'known' | 'again' | 'pruned';

type NoteKind =
  | 'size' // By day: how much of that file in `imported/` has been read.
  | 'cursor' // By transcript: where its next reading starts.
  | 'conversation' // By session: what is known of its servers.
  | 'session' // By derived session: the one that its calls were first stored under.
  | 'keys only' // By call: it was stored without its arguments' values.
  | 'state'; // The tag of the hash key in use, and whether transcripts were read again under that key.

const digestOf = (line: string) => hash('sha1', line, 'base64').slice(0, 12);

const ledgerFile = (store: string) => privateFile(store, 'import', 'ledger.db');

const isKeysOnly = ({ args_summary, cut }: CallRecord) =>
  cut !== undefined &&
  Object.keys(args_summary).length > 0 &&
  Object.entries(args_summary).every(
    ([key, value]) => key === MORE || (typeof value === 'string' && isOnlyAType(value)),
  );

export const isDamage = (error: unknown) => /^SQLITE_(?:CORRUPT|NOTADB)/.test(errorCode(error) ?? '');

export function discardLedger(store: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(ledgerFile(store) + suffix, { force: true });
}

export class ImportLedger {
  /** Calls from before this time were pruned. */
  readonly horizon: string;
  private readonly db: Database;
  private readonly statements;
  private readonly pending = new Map<string, string>();
  private readonly keyTag: string;
  private run = Date.now();
  private committedAt = performance.now();

  constructor(private readonly store: string) {
    this.horizon = readHorizon(store);
    this.keyTag = keyTag(keyedHash(store));
    createPrivately(ledgerFile(store));
    this.db = openSqlite(ledgerFile(store)).exec(SCHEMA);
    this.statements = {
      call: this.db.prepare<[string], LedgerRow>('SELECT * FROM calls WHERE id = ?'),
      putCall: this.db.prepare('INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'),
      setRun: this.db.prepare('UPDATE calls SET run = ? WHERE id = ?'),
      callWith: this.db.prepare<[string], StoredIds>(
        'SELECT id, session FROM fingerprints JOIN calls USING (id) WHERE fingerprint = ?',
      ),
      putFingerprint: this.db.prepare('INSERT OR REPLACE INTO fingerprints VALUES (?, ?)'),
      putUnmatched: this.db.prepare('INSERT OR IGNORE INTO fingerprints VALUES (?, NULL)'),
      note: this.db
        .prepare<[NoteKind, string], string>('SELECT value FROM notes WHERE kind = ? AND key = ?')
        .pluck(),
      putNote: this.db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?, ?)'),
    };
  }

  get<T>(kind: NoteKind, key: string): T | undefined {
    return JSON.parse(this.statements.note.get(kind, key) ?? 'null') ?? undefined;
  }

  set(kind: NoteKind, key: string, value: unknown): void {
    this.statements.putNote.run(kind, key, JSON.stringify(value ?? null));
  }

  /** Lines that were appended after the last commit are found again by the next `catchUp`. */
  commitIfDue(): void {
    if (performance.now() >= this.committedAt + COMMIT_MS) this.commit();
  }

  commit(): void {
    this.db.exec('COMMIT; BEGIN');
    this.committedAt = performance.now();
  }

  /** Calls that were read so far count as `known` from here on, and no longer as `again`. */
  startNewRun(): void {
    this.run++;
  }

  has(id: string): boolean {
    return this.statements.call.get(id) !== undefined;
  }

  callWith(fingerprint: string): StoredIds | undefined {
    return this.statements.callWith.get(fingerprint);
  }

  setFingerprint(id: string, fingerprint: string): void {
    this.statements.putFingerprint.run(id, fingerprint);
  }

  /** The last line of each call that has no fingerprint yet, in the order in which the calls were stored. */
  readUnmatchedLines(): CallRecord[] {
    const rows = this.db
      .prepare<[string], LedgerRow & { id: string }>(`${UNMATCHED} AND ts >= ?`)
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

  queryUnmatchedPruned(): PrunedCall[] {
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
  private forgetFingerprints(): void {
    this.db.exec("DELETE FROM fingerprints; DELETE FROM notes WHERE kind IN ('size', 'cursor', 'state')");
    this.db
      .prepare('INSERT INTO fingerprints SELECT id, NULL FROM calls WHERE inferred AND ts < ?')
      .run(this.horizon);
    this.set('state', 'key', this.keyTag);
  }

  /** Reads the lines of `imported/` that the ledger does not know yet. */
  catchUp(): void {
    if (this.get('state', 'key') !== this.keyTag) this.forgetFingerprints();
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
        if (next > at) this.indexLine(text, day);
        end = next;
      }
      this.set('size', day, end);
    }
  }

  private indexLine(line: string, day: string): void {
    const record = parseCallLine(line);
    if (!record) return;
    const days = withDay(this.statements.call.get(record.id)?.days, day);
    this.put(record, digestOf(line), days, { origin: null, offset: null }, 0);
  }

  private put(record: CallRecord, digest: string, days: string, from: CallSource, run: number): void {
    const { id, ts, ts_inferred, session, outcome } = record;
    const columns = [ts, Number(ts_inferred === true), String(session), Number(outcome !== 'unanswered')];
    this.statements.putCall.run(id, columns, digest, days, from.origin, from.offset, run);
    const fingerprint = record.fingerprint;
    if (fingerprint?.startsWith(this.keyTag)) this.setFingerprint(id, fingerprint);
    else if (!isRandom(record.client_call_id ?? '')) this.statements.putUnmatched.run(id);
    if (isKeysOnly(record)) this.set('keys only', id, true);
  }

  /** Queues a call's line, if it says anything new. */
  add(found: CallRecord, source: CallSource, isRefresh: boolean): AddResult {
    const stored = this.statements.call.get(found.id);
    const record = stored ? revise(stored, found, source, isRefresh) : found;
    if ((stored ?? found).ts < this.horizon || (record && record.ts < this.horizon)) return 'pruned';
    if (record) {
      const line = toLine(record);
      const digest = digestOf(line);
      // A call that moves to an earlier day is written to both, so that its last line is the same in either.
      const days = withDay(stored?.days, record.ts.slice(0, 10));
      for (const day of digest === stored?.digest ? [] : days.split(' ')) {
        this.pending.set(day, `${this.pending.get(day) ?? ''}${line}\n`);
      }
      this.put(record, digest, days, source, this.run);
    } else this.statements.setRun.run(this.run, found.id);
    return stored ? (stored.run === this.run ? 'again' : 'known') : 'new';
  }

  /** Appends the queued lines. */
  flush(): void {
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
  const ledger = new ImportLedger(store);
  try {
    ledger.catchUp();
    const result = work(ledger);
    ledger.commit();
    return result;
  } finally {
    ledger.close();
  }
}

/** Runs `rewrite`, which changes the lines in `imported/`, and has the ledger follow. */
export function aroundRewrite(store: string, rewrite: () => void): void {
  const update = (work: (ledger: ImportLedger) => void) => {
    try {
      if (existsSync(ledgerFile(store))) withLedger(store, work);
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
