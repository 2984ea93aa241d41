// A connection is the time in which a client had one server: a wrapper's session, or one server of an imported
// conversation.
import type { Interval } from '../../analysis/rivals.ts';
import { Cache } from '../../base/cache.ts';
import { shortKey } from '../../base/short-key.ts';
import { justAfter, MAX_TIME, MIN_TIME, shifted } from '../../base/times.ts';
import { type ServerKey, type ServerOrigin, serverKey } from '../../model/server.ts';

export const CONNECTION_SCHEMA = `
CREATE TABLE connection_rows (
  session TEXT, server_name TEXT, store TEXT, server_key TEXT, imported INTEGER, host TEXT, host_uncertain INTEGER,
  client TEXT, client_id TEXT, project TEXT, source TEXT, source_project TEXT, prefix TEXT,
  server_info TEXT, protocol TEXT, transport TEXT, server_address TEXT, started TEXT, ended TEXT, end_reason TEXT,
  catalog_hash TEXT, complete INTEGER, hidden TEXT, catalogs TEXT, earlier_prefix TEXT, prefix_changed INTEGER,
  length_class INTEGER,
  PRIMARY KEY (session, server_name)
);
CREATE INDEX connections_by_host ON connection_rows (host, length_class, started);
CREATE INDEX wrappers_by_name ON connection_rows (server_name, length_class, started) WHERE NOT imported;
CREATE INDEX wrappers_by_key ON connection_rows (server_key, started) WHERE NOT imported;
CREATE INDEX connections_with_prefix ON connection_rows (started) WHERE prefix NOT NULL;
CREATE INDEX connections_with_new_prefix ON connection_rows (started) WHERE prefix_changed;

-- Each time that a server gave a wrapper another tool list than the last.
CREATE TABLE catalog_changes (server_key TEXT, ts TEXT, catalog_hash TEXT);
CREATE INDEX changes_by_server ON catalog_changes (server_key, ts);
CREATE TABLE catalog_tools (
  catalog_hash TEXT, tool_name TEXT, description_tokens INTEGER, writes INTEGER,
  PRIMARY KEY (catalog_hash, tool_name)
) WITHOUT ROWID;

CREATE VIEW connections AS
SELECT session, server_name, CASE WHEN imported THEN 'transcript' ELSE 'wire' END AS origin, started,
  CASE WHEN imported THEN started ELSE ended END AS ended, end_reason, host, host_uncertain, client, client_id,
  project, source, source_project, store, prefix, earlier_prefix, prefix_changed, server_info, protocol,
  transport, catalog_hash, complete, coalesce(hidden, '[]') AS hidden
FROM connection_rows;

CREATE VIEW tools AS SELECT catalog_hash, tool_name, description_tokens FROM catalog_tools;`;

export const CONNECTION_COLUMNS = `session, server_name, store, server_key, imported, host, client_id, source_project,
  prefix, server_info, started, ended, catalogs`;

/** One of a connection's tool lists, and when it was given. `hidden` is JSON. */
export type ListedCatalog = [ts: string, hash: string, hidden: string | null, complete: number];

/** The columns of `connection_rows` that decide a call's rivals. `server_info` is JSON. */
export interface ConnectionRow {
  session: string;
  server_name: string;
  store: string;
  server_key: ServerKey;
  imported: number;
  host: string;
  client_id: string | null;
  source_project: string | null;
  prefix: string | null;
  server_info: string | null;
  started: string;
  ended: string | null;
  /** A JSON list of `ListedCatalog`, oldest first. */
  catalogs: string;
}

const keys = new Cache<string>(20_000);
const keyIn = (store: string, name: string | null) =>
  keys.get(`${store}\0${name}`, () => shortKey(store, name));

// Each store is another person's or machine's, so no host and no server is the same in two of them.
// Users type a host's key as the id of a conversation, so it must not start with a dash as an option does.
export const hostKey = (store: string, host: string | null) => `run-${keyIn(store, host)}`;
export const serverKeyIn = (store: string, origin: ServerOrigin) => keyIn(store, serverKey(origin));

type Span = Pick<ConnectionRow, 'started' | 'ended'>;

/** After the clock has stepped back, a session may seem to end before it starts. Its end is then unknown. */
const knownEnd = ({ started, ended }: Span) => (ended !== null && ended >= started ? ended : undefined);

/** The first time at which the connection no longer held. */
export const untilOf = (row: ConnectionRow) => justAfter(knownEnd(row) ?? MAX_TIME);

/**
 * Connections are classed by the first of these lengths that they fit in, and the last class holds the rest. That
 * lets the index find those that were open at some time without reading all that started before it.
 */
const MAX_LENGTHS_MS = [10, 4 * 60, 4 * 24 * 60, 100 * 24 * 60].map((minutes) => minutes * 60_000);

export function lengthClass(row: Span): number {
  const end = knownEnd(row);
  const length = end ? Date.parse(end) - Date.parse(row.started) : Number.POSITIVE_INFINITY;
  return MAX_LENGTHS_MS.filter((max) => length > max).length;
}

/** The connections that started recently enough, for their length, to reach the time given to `earliestStarts`. */
export const MAY_BE_OPEN = `(VALUES ${MAX_LENGTHS_MS.map((_, at) => `(${at}, ?)`)}, (${MAX_LENGTHS_MS.length}, '')) class
  CROSS JOIN connection_rows c ON length_class = class.column1 AND started >= class.column2`;

const knownStarts = new Cache<string[]>();

/** The parameters of `MAY_BE_OPEN`. They are rounded down to ten minutes, so that few are worked out. */
export function earliestStarts(ts: string): string[] {
  const { since } = tenMinutesAround(ts);
  return knownStarts.get(since, () => MAX_LENGTHS_MS.map((ms) => shifted(since, -ms)));
}

export function tenMinutesAround(ts: string): Interval {
  if (ts === MIN_TIME) return { since: ts, until: ts };
  const start = ts.slice(0, '2026-01-01T00:0'.length);
  return { since: `${start}0:00.000Z`, until: justAfter(`${start}9:59.999Z`) };
}
