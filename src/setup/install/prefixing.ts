// Decides which prefix each entry gets.

import { namesOf, type ScanInput, type Scanned } from '../../analysis/scan/finding.ts';
import { clashingKeys } from '../../analysis/scan/namespaces.ts';
import { asWanted, prefixAutomatically } from '../../analysis/scan/prefix-plan.ts';
import { autoPrefix, prefixFindings, usablePrefix } from '../../analysis/scan/prefixes.ts';
import { distinct } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { listOf } from '../../base/wording.ts';
import { type ConfigSelection, commandFor } from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import { setupsOf } from '../../configs/setups.ts';
import type { Client } from '../../model/clients/client.ts';
import { collisionsAmong } from '../../model/collision.ts';
import type { Listing } from '../listing/list.ts';
import { askedPrefix, scannedOf } from '../scan-input.ts';

export type PrefixMode = 'auto' | 'all' | 'none';

/** Where a client's naming is only assumed, the user's word that every server needs a prefix stands. */
const tellsServersApart = ({ naming }: Client) => !naming.flat && !naming.assumed;

/** Says which of the `free` servers got no prefix although it was asked for, or still collide, and why. */
function notesOn({ client, servers }: ScanInput, mode: PrefixMode, free: Set<Scanned>): string[] {
  const planned = asWanted(servers);
  const merged = clashingKeys({ client, servers }).map(namesOf);
  const remaining = collisionsAmong(planned, client.naming).filter(
    ({ claims }) => !merged.some((names) => claims.every(({ server }) => names.includes(server.name))),
  );
  const colliding = namesOf(remaining.flatMap(({ claims }) => claims.map(({ server }) => server)));
  const unprefixed = namesOf(
    servers.filter((server) => free.has(server) && server.wantedPrefix === undefined),
  ).filter((name) => !colliding.includes(name) && !merged.flat().includes(name));
  return [
    ...merged.map(
      (names) =>
        `${client.title} gives ${listOf(names)} one name, which no prefix changes. Rename one of the keys.`,
    ),
    ...(remaining.length > 0
      ? [
          `${listOf(colliding)} still collide on ${listOf(namesOf(remaining))}. Give them other prefixes with "tool_prefix".`,
        ]
      : []),
    ...(mode === 'all' && unprefixed.length > 0
      ? [
          `${listOf(unprefixed)} got no prefix, since ${client.title} already tells each server's tools apart. To have one anyway, set "tool_prefix" in the entry.`,
        ]
      : []),
  ];
}

/** Throws if a prefix is malformed, taken or too long. With no `mode`, the prefixes in place stay. */
export function planPrefixes(
  selection: ConfigSelection,
  targets: Server[],
  mode: PrefixMode | undefined,
  listingOf: (server: Server) => Listing | undefined,
): { prefixes: Map<Server, string>; notes: string[] } {
  const scanned = new Map(selection.servers.map((server) => [server, scannedOf(server, listingOf(server))]));
  const of = (server: Server) => scanned.get(server) as Scanned;
  const free = new Set(targets.map(of));
  for (const [server, planned] of scanned) {
    if (!free.has(planned)) planned.wantedPrefix = server.prefix;
    else if (mode === 'none') planned.wantedPrefix = askedPrefix(server);
  }

  const install = (words: string) =>
    commandFor(selection.options, `install ${words || (mode ? `--prefix ${mode}` : '')}`);
  // A disabled entry's prefix must be sound too, for the day that it is switched on.
  const enabled = new Map(selection.servers.map((server) => [{ ...server, disabled: false }, of(server)]));
  const scenes = setupsOf({ ...selection, servers: [...enabled.keys()] }, true).map(
    ({ client, servers }): ScanInput => ({
      client,
      install,
      servers: servers.map((server) => enabled.get(server) as Scanned),
    }),
  );
  if (mode === 'all') {
    for (const { servers } of scenes.filter(({ client }) => !tellsServersApart(client)))
      for (const server of servers) if (free.has(server)) server.wantedPrefix ??= autoPrefix(server);
  }
  const chooses = mode === 'auto' || mode === 'all';
  if (chooses) for (const scene of scenes) prefixAutomatically(scene, (server) => free.has(server));

  const alone = [...free].filter((server) => !scenes.some(({ servers }) => servers.includes(server)));
  const faults = [...scenes, ...alone.map((server) => ({ ...(scenes[0] as ScanInput), servers: [server] }))]
    .flatMap(prefixFindings)
    .filter(({ servers }) => targets.some(({ name }) => servers.includes(name)))
    .map(({ message, fix }) => `${message} ${fix}`);
  if (faults.length > 0) throw new UserError(['nothing was changed.', ...new Set(faults)].join('\n'));

  const notes = chooses ? distinct(scenes.flatMap((scene) => notesOn(scene, mode, free))) : [];
  return {
    prefixes: new Map(targets.map((server) => [server, usablePrefix(of(server).wantedPrefix) ?? ''])),
    notes,
  };
}
