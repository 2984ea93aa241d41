import type BetterSqlite3 from 'better-sqlite3';
import type { Database } from '../base/sqlite.ts';

/** The index no longer matches the log, or this version. It is never mended, only rebuilt. */
export class OutdatedIndex extends Error {}

/** An open index that prepares each statement once. */
export class Index {
  private readonly statements = new Map<string, BetterSqlite3.Statement>();
  private readonly pluckingStatements = new Map<string, BetterSqlite3.Statement>();

  constructor(readonly db: Database) {}

  /** A statement keeps its pluck mode, so each mode has its own cache. */
  statement(sql: string, { pluck = false } = {}): BetterSqlite3.Statement {
    const statements = pluck ? this.pluckingStatements : this.statements;
    let statement = statements.get(sql);
    if (!statement) {
      statement = pluck ? this.db.prepare(sql).pluck() : this.db.prepare(sql);
      statements.set(sql, statement);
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
    return this.statement(sql, { pluck: true }).all(...parameters) as Value[];
  }

  value<Value>(sql: string, ...parameters: unknown[]): Value | undefined {
    return (this.statement(sql, { pluck: true }).get(...parameters) ?? undefined) as Value | undefined;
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

  /** Marks the calls from `ts` on to be analysed again by the next sync. */
  staleSince(ts: string): void {
    const earlier = this.meta<string>('stale since');
    if (earlier === undefined || ts < earlier) this.setMeta('stale since', ts);
  }
}
