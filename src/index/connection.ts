import type BetterSqlite3 from 'better-sqlite3';
import { Cache } from '../base/cache.ts';
import type { Database } from '../base/sqlite.ts';
import type { CallTarget } from '../model/observation.ts';

/** For `IN`, with a JSON array as its parameter. */
export const JSON_LIST = '(SELECT value FROM json_each(?))';

/** The index no longer matches the log, or this version. It is never mended, only rebuilt. */
export class OutdatedIndex extends Error {}

/** The driver builds arrays twice as fast as objects, so rows are fetched as arrays and given their names here. */
class RowQuery<Row> {
  private readonly names: string[];
  /** V8 turns an object that gains many fields one by one into a hash table, so each row starts as a copy of this. */
  private readonly blank: Record<string, unknown>;

  constructor(private readonly statement: BetterSqlite3.Statement) {
    this.names = statement
      .raw()
      .columns()
      .map(({ name }) => name);
    this.blank = Object.fromEntries(this.names.map((name) => [name, null]));
  }

  all(parameters: unknown[]): Row[] {
    return this.statement.all(...parameters).map((values) => this.toRow(values));
  }

  get(parameters: unknown[]): Row | undefined {
    const values = this.statement.get(...parameters);
    return values === undefined ? undefined : this.toRow(values);
  }

  *iterate(parameters: unknown[]): Generator<Row> {
    for (const values of this.statement.iterate(...parameters)) yield this.toRow(values);
  }

  private toRow(values: unknown): Row {
    const row = { ...this.blank };
    for (let at = 0; at < this.names.length; at++) {
      const value = (values as unknown[])[at];
      if (value !== null) row[this.names[at] as string] = value;
    }
    return row as Row;
  }
}

/** An open index that prepares each statement once. */
export class Index {
  // A statement keeps the form in which it gives rows, so each form has its own cache.
  private readonly statements = new Cache<BetterSqlite3.Statement>();
  private readonly pluckingStatements = new Cache<BetterSqlite3.Statement>();
  private readonly rowQueries = new Cache<RowQuery<unknown>>();

  private readonly targets = new Map<number, CallTarget>();

  constructor(readonly db: Database) {}

  /** A call target by its number, which never comes to mean another. */
  target(id: number): CallTarget {
    let target = this.targets.get(id);
    if (!target) {
      target = this.get('SELECT * FROM call_targets WHERE target = ?', id) as CallTarget;
      this.targets.set(id, target);
    }
    return target;
  }

  statement(sql: string, { pluck = false } = {}): BetterSqlite3.Statement {
    return pluck
      ? this.pluckingStatements.get(sql, () => this.db.prepare(sql).pluck())
      : this.statements.get(sql, () => this.db.prepare(sql));
  }

  run(sql: string, ...parameters: unknown[]): BetterSqlite3.RunResult {
    return this.statement(sql).run(...parameters);
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.rowQuery<Row>(sql).all(parameters);
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.rowQuery<Row>(sql).get(parameters);
  }

  iterate<Row>(sql: string, ...parameters: unknown[]): Iterable<Row> {
    return this.rowQuery<Row>(sql).iterate(parameters);
  }

  private rowQuery<Row>(sql: string): RowQuery<Row> {
    return this.rowQueries.get(sql, () => new RowQuery(this.db.prepare(sql))) as RowQuery<Row>;
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.statement(sql, { pluck: true }).all(...parameters) as Value[];
  }

  value<Value>(sql: string, ...parameters: unknown[]): Value | undefined {
    return (this.statement(sql, { pluck: true }).get(...parameters) ?? undefined) as Value | undefined;
  }

  /** Within another transaction, it is simply a part of that one. */
  transaction<T>(work: () => T): T {
    return this.db.inTransaction ? work() : this.db.transaction(work).immediate();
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
