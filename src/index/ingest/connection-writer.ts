import { hasNewPrefix } from '../../analysis/anomalies/connection-changes.ts';
import { compareTimes } from '../../base/times.ts';
import type { Index } from '../connection.ts';
import { type ConnectionRow, type ListedCatalog, lengthClass } from '../connections/schema.ts';

const EARLIER_START = `
  SELECT prefix FROM connection_rows
  WHERE server_key = ? AND started < ? AND NOT imported AND end_reason IS NOT 'start_failed'
  ORDER BY started DESC LIMIT 1`;

/** The columns of `connection_rows` that one line of the log gives. */
export type LoggedConnection = Omit<ConnectionRow, 'catalogs'> & {
  end_reason: string | null;
  catalog_hash: string | null;
  complete: number;
  hidden: string | null;
};

/** A connection's latest line, and the tool lists of all its lines. */
export interface KnownConnection {
  row: LoggedConnection;
  catalogs: ListedCatalog[];
}

/** Writes `connection_rows`. A session has several lines, so its row waits in memory until the next commit. */
export class ConnectionWriter {
  private readonly unsaved = new Map<string, KnownConnection>();
  private replaceSql?: string;

  constructor(private readonly index: Index) {}

  find({ session, server_name }: LoggedConnection): KnownConnection | undefined {
    const unsaved = this.unsaved.get(`${session} ${server_name}`);
    if (unsaved) return unsaved;
    const row = this.index.get<LoggedConnection & ConnectionRow>(
      'SELECT * FROM connection_rows WHERE session = ? AND server_name = ?',
      [session, server_name],
    );
    return row && { row, catalogs: JSON.parse(row.catalogs) };
  }

  /** Every row must have the same fields, in the same order. */
  set(connection: KnownConnection): void {
    this.unsaved.set(`${connection.row.session} ${connection.row.server_name}`, connection);
  }

  save(): void {
    const { index } = this;
    // Each row is compared with the one that started before it, so that one is written first.
    const oldestFirst = [...this.unsaved.values()].sort((a, b) => compareTimes(a.row.started, b.row.started));
    for (const { row, catalogs } of oldestFirst) {
      const earlier = row.imported
        ? undefined
        : index.get<ConnectionRow>(EARLIER_START, row.server_key, row.started);
      const derived = {
        catalogs: JSON.stringify(catalogs),
        earlier_prefix: earlier?.prefix ?? null,
        prefix_changed: Number(hasNewPrefix(earlier, row)),
        length_class: lengthClass(row),
      };
      this.replaceSql ??= replaceSql(Object.keys({ ...row, ...derived }));
      index.run(this.replaceSql, ...Object.values(row), ...Object.values(derived));
    }
    this.unsaved.clear();
  }
}

const replaceSql = (columns: string[]) =>
  `REPLACE INTO connection_rows (${columns}) VALUES (${columns.map(() => '?')})`;
