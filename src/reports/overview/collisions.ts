import { groupBy } from '../../base/collections.ts';
import { Catalogs } from '../../index/analyse/catalogs.ts';
import { endOf, placeOf } from '../../index/analyse/line-up.ts';
import type { Index } from '../../index/connection.ts';
import { parametersOf, WAS_CONNECTED } from '../../index/filters.ts';
import type { ConnectionRow } from '../../index/ingest/sessions.ts';
import { namingOf } from '../../model/clients/index.ts';
import { collisionsAmong } from '../../model/collision.ts';
import type { Filters } from '../../model/filters.ts';
import { arePeers } from '../../model/session.ts';
import { isWriteTool } from '../../model/writes.ts';
import type { ServerSource } from '../lookups.ts';
import { runQuery } from '../queries.ts';
import type { CollisionHit, KnownCollision, Overview } from './shape.ts';

type HitRow = Omit<CollisionHit, 'calls_by_server' | 'fixed'> & {
  server_name: string;
  collides_with: string;
};

function hitsOf(index: Index, filters: Filters): Omit<CollisionHit, 'fixed'>[] {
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
      hits: rows.reduce((sum, row) => sum + row.hits, 0),
      stopped: rows.reduce((sum, row) => sum + row.stopped, 0),
      calls_by_server: Object.fromEntries(calls),
      is_write: rows.some((row) => row.is_write),
      call_id: rows[0].call_id,
    };
  });
  return hits.sort((a, b) => Number(b.is_write) - Number(a.is_write) || b.hits - a.hits);
}

const ranTogether = (a: ConnectionRow, b: ConnectionRow) => a.started <= endOf(b) && b.started <= endOf(a);

const latestSessions = (index: Index, filters: Filters) =>
  index.all<ConnectionRow>(
    `SELECT *, max(started) FROM connection_rows WHERE NOT imported AND catalog_hash NOT NULL AND ${WAS_CONNECTED}
     GROUP BY store, source, project, server_name`,
    parametersOf({ ...filters, server: undefined, session: undefined }),
  );

/** Among each entry's latest session, so that a collision which has been fixed is no longer listed. */
function knownCollisions(latest: ConnectionRow[], filters: Filters): KnownCollision[] {
  const catalogs = new Catalogs();
  const known = new Map<string, KnownCollision>();
  for (const own of latest) {
    if (
      (filters.server ?? own.server_name) !== own.server_name ||
      (filters.session ?? own.session) !== own.session
    )
      continue;
    const peers = latest.filter(
      (peer) => peer.host === own.host && arePeers(placeOf(own), placeOf(peer)) && ranTogether(own, peer),
    );
    const listed = catalogs.listed(own);
    const servers = [listed, ...peers.map((peer) => catalogs.listed(peer))];
    for (const { claims } of collisionsAmong(servers, namingOf(own.client_id ?? undefined))) {
      const tool_name = claims.find(({ server }) => server === listed)?.tool.name;
      if (tool_name === undefined || (filters.tool ?? tool_name) !== tool_name) continue;
      const names = [...new Set(claims.map(({ server }) => server.name))].sort();
      known.set(`${tool_name} ${names}`, {
        tool_name,
        servers: names,
        is_write: claims.some(({ tool }) => isWriteTool(tool)),
      });
    }
  }
  return [...known.values()].sort((a, b) => Number(b.is_write) - Number(a.is_write));
}

export function queryCollisions(
  index: Index,
  filters: Filters,
): Pick<Overview, 'collision_hits' | 'known_collisions'> & { colliding: ServerSource[] } {
  const hits = hitsOf(index, filters);
  const latest = latestSessions(index, filters);
  const known = knownCollisions(latest, filters);
  const isOf = (hit: (typeof hits)[number], { tool_name, servers }: KnownCollision) =>
    hit.tool_name === tool_name && servers.some((server) => Object.hasOwn(hit.calls_by_server, server));
  const isFixed = (hit: (typeof hits)[number]) =>
    !filters.session &&
    latest.some(({ server_name, prefix }) => prefix && Object.hasOwn(hit.calls_by_server, server_name)) &&
    !known.some((collision) => isOf(hit, collision));
  const names = new Set([
    ...hits.flatMap(({ calls_by_server }) => Object.keys(calls_by_server)),
    ...known.flatMap(({ servers }) => servers),
  ]);
  return {
    colliding: latest.filter(({ server_name }) => names.has(server_name)),
    collision_hits: hits.map((hit) => ({ ...hit, fixed: isFixed(hit) })),
    known_collisions: known.filter((collision) => !hits.some((hit) => isOf(hit, collision))),
  };
}
