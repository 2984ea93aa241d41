import { collisionsAmong } from '../../model/collision.ts';
import type { ScanInput, Scanned } from './finding.ts';
import { genericNames } from './generic-names.ts';
import { clashingKeys } from './namespaces.ts';
import { autoPrefix, usablePrefix } from './prefixes.ts';

/** The servers as they will be once each has the prefix that it wants. */
export const asWanted = (servers: Scanned[]) =>
  servers.map((server) => ({ ...server, prefix: usablePrefix(server.wantedPrefix) }));

/**
 * Gives its key as a prefix to each server that collides or offers a generic name, if `isFree` allows.
 * Servers whose keys clash get none, since it would not help.
 * A new prefix can make a new collision, so it goes on until nothing changes.
 */
export function prefixAutomatically(
  { client, servers }: ScanInput,
  isFree: (server: Scanned) => boolean,
): void {
  const pastHelp = new Set(clashingKeys({ client, servers }).flat());
  for (;;) {
    const planned = asWanted(servers);
    const colliding = new Set(
      collisionsAmong(planned, client.naming).flatMap(({ claims }) => claims.map(({ server }) => server)),
    );
    const needs = planned.map(
      (server) => colliding.has(server) || genericNames(server, client.naming).length > 0,
    );
    const next = servers.filter(
      (server, index) =>
        needs[index] && server.wantedPrefix === undefined && isFree(server) && !pastHelp.has(server),
    );
    if (next.length === 0) return;
    for (const server of next) server.wantedPrefix = autoPrefix(server);
  }
}
