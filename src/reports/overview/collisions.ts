import { ranTogether, serverAt } from '../../analysis/rivals.ts';
import { distinct, groupBy, sumOf } from '../../base/collections.ts';
import { MAX_TIME } from '../../base/times.ts';
import { wasToldApart } from '../../index/analyse/history.ts';
import type { Index } from '../../index/connection.ts';
import { Connections } from '../../index/connections/query.ts';
import type { ConnectionRow } from '../../index/connections/schema.ts';
import { matchesFilters, parametersOf, WAS_CONNECTED } from '../../index/filters.ts';
import { namingOf } from '../../model/clients/index.ts';
import { collisionsWith } from '../../model/collision.ts';
import type { Filters } from '../../model/filters.ts';
import { isWithin } from '../../model/project.ts';
import { isWriteTool } from '../../model/writes.ts';
import type { ServerSource } from '../lookups.ts';
import { runQuery, selectFiltered } from '../queries.ts';
import type { CollisionHit, KnownCollision, Overview } from './shape.ts';

type LatestConnection = ConnectionRow & { project: string | null; source: string | null };

type HitRow = Omit<CollisionHit, 'calls_by_server' | 'fixed' | 'assumed'> & {
  server_name: string;
  collides_with: string;
};

const CLIENTS_OF_HITS = `
  SELECT DISTINCT tool_name, client_id FROM totals WHERE collides_with NOT NULL AND ${matchesFilters()}`;

function queryHits(index: Index, filters: Filters): Omit<CollisionHit, 'fixed'>[] {
  const certain = selectFiltered<{ tool_name: string; client_id: string | null }>(
    index,
    CLIENTS_OF_HITS,
    filters,
  )
    .filter(({ client_id }) => !namingOf(client_id ?? undefined).assumed)
    .map(({ tool_name }) => tool_name);
  const byTool = groupBy(runQuery<HitRow>(index, 'collision-hits', filters), ({ tool_name }) => tool_name);
  const hits = [...byTool].map(([tool_name, rows]) => {
    const calls = new Map<string, number>();
    for (const { server_name, hits } of rows) calls.set(server_name, (calls.get(server_name) ?? 0) + hits);
    // With one server or session picked out, a rival's calls are out of sight, which is not "never".
    const rivals =
      filters.server || filters.session ? [] : rows.flatMap((row): string[] => JSON.parse(row.collides_with));
    for (const rival of rivals) calls.set(rival, calls.get(rival) ?? 0);
    return {
      tool_name,
      hits: sumOf(rows, (row) => row.hits),
      stopped: sumOf(rows, (row) => row.stopped),
      calls_by_server: Object.fromEntries(calls),
      is_write: rows.some((row) => row.is_write),
      assumed: !certain.includes(tool_name),
      call_id: rows[0].call_id,
    };
  });
  return hits.sort((a, b) => Number(b.is_write) - Number(a.is_write) || b.hits - a.hits);
}

const LATEST_OF_EACH_SERVER = `
  SELECT c.* FROM (SELECT DISTINCT server_key AS key FROM connection_rows WHERE NOT imported)
  CROSS JOIN connection_rows c ON c.rowid = (
    SELECT rowid FROM connection_rows WHERE server_key = key AND NOT imported AND catalog_hash NOT NULL AND ${WAS_CONNECTED}
    ORDER BY started DESC LIMIT 1)`;

const queryLatestConnections = (index: Index, filters: Filters) =>
  index.all<LatestConnection>(
    LATEST_OF_EACH_SERVER,
    parametersOf({ ...filters, server: undefined, session: undefined }),
  );

/** Whether the client that started `other` would have started `server` as well, if it were still configured. */
const wouldHaveStarted = (server: LatestConnection, other: LatestConnection) =>
  server.client_id === other.client_id &&
  isWithin(other.project ?? undefined, server.source ? server.source_project : server.project);

/** Each server is taken as it last ran, in whichever folder, so a collision that has been fixed is not listed. */
function queryKnownCollisions(index: Index, latest: LatestConnection[], filters: Filters): KnownCollision[] {
  const connections = new Connections(index);
  const latestByKey = new Map(latest.map((row) => [row.server_key, row]));
  const asLastListed = (row: LatestConnection) => serverAt(connections.fromRow(row), MAX_TIME);
  const known = new Map<string, KnownCollision>();
  for (const row of latest) {
    if ((filters.server ?? row.server_name) !== row.server_name) continue;
    if ((filters.session ?? row.session) !== row.session) continue;
    const own = connections.fromRow(row);
    const beside = connections.during(own.host, own).filter((other) => ranTogether(own, other));
    const peers = distinct(beside.map(({ key }) => key))
      .flatMap((key) => latestByKey.get(key) ?? [])
      // If a peer has since started without this server where it should have had it, this one was removed.
      .filter((peer) => ranTogether(own, connections.fromRow(peer)) || !wouldHaveStarted(row, peer));
    const ownServer = asLastListed(row);
    const naming = namingOf(own.client);
    for (const { claims } of collisionsWith(ownServer, peers.map(asLastListed), naming)) {
      const tool_name = claims.find(({ server }) => server === ownServer)?.tool.name;
      if (tool_name === undefined || (filters.tool ?? tool_name) !== tool_name) continue;
      const servers = distinct(claims.map(({ server }) => server.name)).sort();
      if (naming.assumed && wasToldApart(index, tool_name, servers)) continue;
      const is_write = claims.some(({ tool }) => isWriteTool(tool));
      known.set(`${tool_name} ${servers}`, {
        tool_name,
        servers,
        is_write,
        assumed: naming.assumed === true,
      });
    }
  }
  return [...known.values()].sort((a, b) => Number(b.is_write) - Number(a.is_write));
}

export function queryCollisions(
  index: Index,
  filters: Filters,
): Pick<Overview, 'collision_hits' | 'known_collisions'> & { colliding: ServerSource[] } {
  const hits = queryHits(index, filters);
  const latest = queryLatestConnections(index, filters);
  const known = queryKnownCollisions(index, latest, filters);
  const isHitOf = (hit: (typeof hits)[number], { tool_name, servers }: KnownCollision) =>
    hit.tool_name === tool_name && servers.some((server) => Object.hasOwn(hit.calls_by_server, server));
  const isFixed = (hit: (typeof hits)[number]) =>
    !filters.session &&
    latest.some(({ server_name, prefix }) => prefix && Object.hasOwn(hit.calls_by_server, server_name)) &&
    !known.some((collision) => isHitOf(hit, collision));
  const names = new Set([
    ...hits.flatMap(({ calls_by_server }) => Object.keys(calls_by_server)),
    ...known.flatMap(({ servers }) => servers),
  ]);
  return {
    colliding: [...names].flatMap((name): ServerSource[] => {
      const wrapped = latest.filter(({ server_name }) => server_name === name);
      return wrapped.length > 0 ? wrapped : [{ server_name: name, source: null, client_id: null }];
    }),
    collision_hits: hits.map((hit) => ({ ...hit, fixed: isFixed(hit) })),
    known_collisions: known.filter((collision) => !hits.some((hit) => isHitOf(hit, collision))),
  };
}
