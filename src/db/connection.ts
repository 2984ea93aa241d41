import { existsSync, rmSync } from 'node:fs';
import type BetterSqlite3 from 'better-sqlite3';
import { createPrivately } from './lock.ts';
import { INDEX_VERSION, SCHEMA } from './schema.ts';
import { type Database, openSqlite } from './sqlite.ts';

// Our own processes take turns through a lock file, so only another program can make us wait.
const BUSY_TIMEOUT_MS = 10_000;

export function removeIndex(file: string): void {
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(file + suffix, { force: true });
}

/** The index no longer matches the log, or this version. It is never mended, only rebuilt. */
export class OutdatedIndex extends Error {}

/** An open index that prepares each statement once. */
export class Connection {
  readonly db: Database;
  private readonly statements = new Map<string, BetterSqlite3.Statement>();

  constructor(file: string) {
    // Side files of a deleted index would be taken for those of the new one.
    if (!existsSync(file)) removeIndex(file);
    createPrivately(file);
    this.db = openSqlite(file, { timeout: BUSY_TIMEOUT_MS });
    try {
      const isNew = this.value('SELECT count(*) FROM sqlite_schema') === 0;
      if (isNew) this.db.exec(`PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN; ${SCHEMA} COMMIT`);
      if (this.db.pragma('user_version', { simple: true }) !== INDEX_VERSION) throw new OutdatedIndex();
      this.db.exec(
        'PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216',
      );
    } catch (error) {
      this.db.close();
      throw error;
    }
  }

  statement(sql: string): BetterSqlite3.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.db.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }

  run(sql: string, ...parameters: unknown[]): BetterSqlite3.RunResult {
    return this.statement(sql).run(...parameters);
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.statement(sql).all(...parameters) as Row[];
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.statement(sql).get(...parameters) as Row | undefined;
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.statement(sql)
      .pluck()
      .all(...parameters) as Value[];
  }

  value<Value>(sql: string, ...parameters: unknown[]): Value | undefined {
    return (this.statement(sql)
      .pluck()
      .get(...parameters) ?? undefined) as Value | undefined;
  }

  transaction<T>(work: () => T): T {
    return this.db.transaction(work).immediate();
  }

  meta<Value>(key: string): Value | undefined {
    return this.value('SELECT value FROM meta WHERE key = ?', key);
  }

  setMeta(key: string, value: string | number | null): void {
    this.run('REPLACE INTO meta VALUES (?, ?)', key, value);
  }

  /** Notes that what was concluded about the calls from `ts` on may no longer hold. */
  staleSince(ts: string): void {
    const earlier = this.meta<string>('stale since');
    if (earlier === undefined || ts < earlier) this.setMeta('stale since', ts);
  }
}
