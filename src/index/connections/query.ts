// Fetches the servers that were connected at some time. analysis/rivals.ts decides which of them were rivals.
import {
  type Contest,
  findContest,
  type Interval,
  isMistimed,
  type ServerConnection,
} from '../../analysis/rivals.ts';
import { Cache } from '../../base/cache.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { compareTimes, MAX_TIME, MIN_TIME } from '../../base/times.ts';
import type { Tool } from '../../model/catalog.ts';
import type { CallTarget, Observation } from '../../model/observation.ts';
import type { Server } from '../../model/server.ts';
import { sessionServer } from '../../model/session.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import type { Index } from '../connection.ts';
import { HookedTools } from './hooked.ts';
import {
  CONNECTION_COLUMNS,
  type ConnectionRow,
  earliestStarts,
  hostKey,
  type ListedCatalog,
  MAY_BE_OPEN,
  serverKeyIn,
  tenMinutesAround,
  untilOf,
} from './schema.ts';

// Calls come in order of time, so only the connections that are open need to be remembered.
const MAX_AT_ONCE = 1000;

type CallSetting = Pick<Observation, 'ts' | 'project' | 'session'>;

const CONNECTED = `SELECT ${CONNECTION_COLUMNS} FROM ${MAY_BE_OPEN} WHERE host = ? AND started < ? AND (ended IS NULL OR ended >= ? OR ended < started)`;

// SQLite's sorter takes longer to set up than a host's few rows take to sort here.
const byNameAndStart = (a: ConnectionRow, b: ConnectionRow) =>
  a.server_name === b.server_name
    ? compareTimes(a.started, b.started)
    : a.server_name < b.server_name
      ? -1
      : 1;

const BY_SESSION = `SELECT ${CONNECTION_COLUMNS} FROM connection_rows WHERE session = ? AND server_name = ?`;

/** It remembers what it has read, so it must not outlive a change to the index's connections. */
export class Connections {
  private readonly connections = new Cache<ServerConnection | undefined>(MAX_AT_ONCE);
  private readonly connected = new Cache<ServerConnection[]>(MAX_AT_ONCE);
  // Equal servers, and equal schemas, are one object, so that they are compared and compiled once.
  private readonly servers = new Cache<Server>();
  private readonly schemas = new Cache<JsonObject>();

  private readonly hookedTools: HookedTools;

  constructor(private readonly index: Index) {
    this.hookedTools = new HookedTools(index);
  }

  contest(called: CallTarget, setting: CallSetting): Contest {
    const { ts } = setting;
    const own = this.findOwn(called, setting);
    // A wrapper may outlive thousands of peers, so only those near the call are fetched.
    const interval = own.started && !isMistimed(ts, own) ? tenMinutesAround(ts) : own;
    // A call whose server or tool is not known can be neither accused nor cleared.
    const others = called.attribution_gap ? [] : this.during(own.host, interval);
    const call = { ts, tool_name: called.tool_name };
    if (own.started || called.attribution_gap) return findContest(call, own, others);
    const [ownWithTools = own, ...peers] = this.hookedTools.addTo(own, others, called, setting);
    return findContest(call, ownWithTools, peers);
  }

  /** The connections of a host that were open at some time in the interval. */
  during(host: string, { since, until }: Interval): ServerConnection[] {
    return this.connected.get(`${host} ${since} ${until}`, () =>
      this.index
        .all<ConnectionRow>(CONNECTED, earliestStarts(since), host, until, since)
        .sort(byNameAndStart)
        .map((row) => this.fromRow(row)),
    );
  }

  fromRow(row: ConnectionRow): ServerConnection {
    return this.connections.get(`${row.session} ${row.server_name}`, () =>
      this.load(row),
    ) as ServerConnection;
  }

  private load(row: ConnectionRow): ServerConnection {
    const { server_name, host, source_project, imported, started } = row;
    const [first, ...later]: ListedCatalog[] = JSON.parse(row.catalogs);
    const toVersion = (catalog?: ListedCatalog) => ({
      ts: catalog?.[0] ?? started,
      server: this.loadServer(row, catalog),
    });
    return {
      server_name,
      host,
      source_project,
      key: row.server_key,
      client: row.client_id ?? undefined,
      started: imported ? undefined : started,
      since: imported ? MIN_TIME : started,
      until: untilOf(row),
      versions: [toVersion(first), ...later.map(toVersion)],
    };
  }

  private findOwn(called: CallTarget, { session, project }: CallSetting): ServerConnection {
    const { store, server_name } = called;
    const client = called.client_id ?? undefined;
    const logged = this.connections.get(`${session} ${server_name}`, () => {
      const row = this.index.get<ConnectionRow>(BY_SESSION, session, server_name);
      return row && this.load(row);
    });
    if (logged) return logged.client === undefined ? { ...logged, client } : logged;
    // A conversation may have called a server that it is not known to have had.
    return {
      server_name,
      host: hostKey(store, session),
      key: serverKeyIn(store, { server_name, project }),
      client,
      since: MIN_TIME,
      until: MAX_TIME,
      versions: [{ ts: MIN_TIME, server: this.loadServer(called) }],
    };
  }

  private loadServer(
    row: Pick<ConnectionRow, 'store' | 'server_name'> & Partial<ConnectionRow>,
    catalog?: ListedCatalog,
  ): Server {
    const { store, server_name, prefix, server_info } = row;
    const [, catalog_hash, hidden, complete] = catalog ?? [];
    const fields = [store, server_name, prefix, server_info, catalog_hash, hidden, complete];
    return this.servers.get(fields.join('\0'), () => {
      const tools = catalog_hash ? this.loadTools(store, catalog_hash) : undefined;
      const session = {
        server_name,
        prefix: prefix ?? undefined,
        server_info: server_info ? JSON.parse(server_info) : undefined,
        hidden: JSON.parse(hidden ?? '[]'),
      };
      return { ...sessionServer(session, tools), complete: Boolean(complete && tools) };
    });
  }

  private loadTools(store: string, hash: string): Tool[] | undefined {
    const shared = (schema: unknown) =>
      isObject(schema) ? this.schemas.get(JSON.stringify(schema), () => schema) : undefined;
    return loadCatalog(store, hash)?.map((tool) => ({ ...tool, inputSchema: shared(tool.inputSchema) }));
  }
}
