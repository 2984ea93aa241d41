// Runs the named queries in queries/, and a user's own SQL.

import { readdirSync, readFileSync } from 'node:fs';
import { errorCode, errorMessage, UserError } from '../base/errors.ts';
import { packageFile } from '../base/package.ts';
import type { Index } from '../index/connection.ts';
import { parametersOf } from '../index/filters.ts';
import { withQuickTotals } from '../index/totals.ts';
import type { Filters } from '../model/filters.ts';

export const queryNames = () =>
  readdirSync(packageFile('queries'))
    .filter((name) => name.endsWith('.sql'))
    .map((name) => name.slice(0, -'.sql'.length))
    .sort();

export const readQuery = (name: string) => readFileSync(packageFile('queries', `${name}.sql`), 'utf8');

/** A query's first line is a comment that describes it. */
export const readQueryDescription = (name: string) => /^-- (.*)/.exec(readQuery(name))?.[1] ?? '';

/** Runs SQL of our own that takes the filters as parameters. */
export const selectFiltered = <Row>(index: Index, sql: string, filters: Filters) =>
  index.all<Row>(withQuickTotals(index, sql, filters), parametersOf(filters));

export const runQuery = <Row>(index: Index, name: string, filters: Filters) =>
  selectFiltered<Row>(index, readQuery(name), filters);

export interface Rows {
  columns: string[];
  rows: Iterable<unknown[]>;
}

/** A damaged index is rebuilt by the caller. Any other fault lies in the query. */
const toUserError = (error: unknown) =>
  /^SQLITE_(?:CORRUPT|NOTADB|IOERR)/.test(errorCode(error) ?? '')
    ? error
    : new UserError(
        `The query failed: ${errorMessage(error)}. The views are calls, conversations, totals, anomalies, connections and tools.`,
      );

/** Runs one statement that only reads. It sees the views exactly as any other program does. */
export function selectRows(index: Index, sql: string, filters: Filters): Rows {
  try {
    index.db.pragma('query_only = ON');
    const statement = index.db.prepare(sql);
    if (!statement.reader || !statement.readonly)
      throw new Error('only a statement that reads rows is allowed');
    function* rows() {
      try {
        yield* statement.safeIntegers().raw().iterate(parametersOf(filters)) as Iterable<unknown[]>;
      } catch (error) {
        throw toUserError(error);
      }
    }
    return { columns: statement.columns().map(({ name }) => name), rows: rows() };
  } catch (error) {
    throw toUserError(error);
  }
}

/** As `runQuery`, but a row at a time and with the columns' names. */
export const selectNamedRows = (index: Index, name: string, filters: Filters) =>
  selectRows(index, withQuickTotals(index, readQuery(name), filters), filters);
