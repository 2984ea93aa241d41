import { hasNewPrefix } from '../../analysis/anomalies/connection-changes.ts';
import type { Index } from '../connection.ts';
import { queryConnection } from '../connections/query.ts';
import { type ConnectionRow, lengthClass } from '../connections/schema.ts';

const EARLIER_START = `
  SELECT prefix FROM connection_rows
  WHERE server_key = ? AND started < ? AND NOT imported AND end_reason IS NOT 'start_failed'
  ORDER BY started DESC LIMIT 1`;

const MAX_OPEN = 5000;

/** Writes `connection_rows`. The lines of one session differ in few fields, so a later line writes only those. */
export class ConnectionWriter {
  /** The rows that this has written for sessions that have not ended yet. */
  private readonly open = new Map<string, ConnectionRow>();
  private replaceSql?: string;

  constructor(private readonly index: Index) {}

  find({ session, server_name }: ConnectionRow): ConnectionRow | undefined {
    return this.open.get(`${session} ${server_name}`) ?? queryConnection(this.index, session, server_name);
  }

  /** Every row must have the same fields, in the same order. The columns that follow from them are added to it. */
  save(row: ConnectionRow): void {
    const { session, server_name, server_key, started, imported, ended } = row;
    const earlier = imported ? undefined : this.index.get<ConnectionRow>(EARLIER_START, server_key, started);
    Object.assign(row, {
      earlier_prefix: earlier?.prefix ?? null,
      prefix_changed: Number(hasNewPrefix(earlier, row)),
      length_class: lengthClass(row),
    });
    const key = `${session} ${server_name}`;
    const before = this.open.get(key);
    if (before) this.update(row, before);
    else this.replace(row);
    if (imported || ended || this.open.size >= MAX_OPEN) this.open.delete(key);
    else this.open.set(key, row);
  }

  private replace(row: ConnectionRow): void {
    const columns = Object.keys(row);
    this.replaceSql ??= `REPLACE INTO connection_rows (${columns}) VALUES (${columns.map(() => '?')})`;
    this.index.run(this.replaceSql, ...Object.values(row));
  }

  private update(row: ConnectionRow, before: ConnectionRow): void {
    const changed = (Object.keys(row) as (keyof ConnectionRow)[]).filter(
      (name) => row[name] !== before[name],
    );
    if (changed.length === 0) return;
    this.index.run(
      `UPDATE connection_rows SET ${changed.join(' = ?, ')} = ? WHERE session = ? AND server_name = ?`,
      ...changed.map((name) => row[name]),
      row.session,
      row.server_name,
    );
  }
}
