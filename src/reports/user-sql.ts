import { errorCode, errorMessage, UserError } from '../base/errors.ts';
import type { Index } from '../index/connection.ts';
import { parametersOf } from '../index/filters.ts';
import type { Filters } from '../model/filters.ts';

export interface Rows {
  columns: string[];
  rows: Iterable<unknown[]>;
}

/** A damaged index is rebuilt by the caller. Any other fault lies in the query. */
const toUserError = (error: unknown) =>
  /^SQLITE_(?:CORRUPT|NOTADB|IOERR)/.test(errorCode(error) ?? '')
    ? error
    : new UserError(
        `The query failed: ${errorMessage(error)}. The views are calls, totals, anomalies, connections and tools.`,
      );

/** Runs one statement that only reads. */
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
