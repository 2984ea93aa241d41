// Decides which prefix each entry gets.

import { namesOf, type ScanInput, type ScannedServer } from '../../analysis/scan/input.ts';
import { clashingKeys } from '../../analysis/scan/namespaces.ts';
import { genericNames, prefixFindings, usablePrefix } from '../../analysis/scan/prefixes.ts';
import { distinct } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { listOf } from '../../base/wording.ts';
import { type ConfigSelection, commandFor } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { setupsOf } from '../../configs/setups.ts';
import type { Client } from '../../model/clients/client.ts';
import { collisionsAmong } from '../../model/collision.ts';
import type { ListResult } from '../listing/list.ts';
import { askedPrefix, toScannedServer } from '../scan-input.ts';

export type PrefixMode = 'auto' | 'all' | 'none';

export const choosesPrefixes = (mode: PrefixMode | undefined) => mode === 'auto' || mode === 'all';

const autoPrefix = ({ name }: ScannedServer) => `${name}_`;

/** The servers as they will be once each has the prefix that it wants. */
const asWanted = (servers: ScannedServer[]) =>
  servers.map((server) => ({ ...server, prefix: usablePrefix(server.wantedPrefix) }));

/**
 * Gives its key as a prefix to each server that collides or offers a generic name, if `isFree` allows.
 * Servers whose keys clash get none, since it would not help.
 * A new prefix can make a new collision, so it goes on until nothing changes.
 */
function prefixAutomatically(
  { client, servers }: ScanInput,
  isFree: (server: ScannedServer) => boolean,
): void {
  const clashing = new Set(clashingKeys({ client, servers }).flat());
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
        needs[index] && server.wantedPrefix === undefined && isFree(server) && !clashing.has(server),
    );
    if (next.length === 0) return;
    for (const server of next) server.wantedPrefix = autoPrefix(server);
  }
}

/** A naming that is only assumed does not count, so there `--prefix all` prefixes every server. */
const tellsServersApart = ({ naming }: Client) => !naming.flat && !naming.assumed;

/** Says which of the `free` servers got no prefix although it was asked for, or still collide, and why. */
function notesOn({ client, servers }: ScanInput, mode: PrefixMode, free: Set<ScannedServer>): string[] {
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
  targets: ConfiguredServer[],
  mode: PrefixMode | undefined,
  listingOf: (server: ConfiguredServer) => ListResult | undefined,
): { prefixes: Map<ConfiguredServer, string>; notes: string[] } {
  const scanned = new Map(
    selection.servers.map((server) => [server, toScannedServer(server, listingOf(server))]),
  );
  const planOf = (server: ConfiguredServer) => scanned.get(server) as ScannedServer;
  const free = new Set(targets.map(planOf));
  for (const [server, planned] of scanned) {
    if (!free.has(planned)) planned.wantedPrefix = server.prefix;
    else if (mode === 'none') planned.wantedPrefix = askedPrefix(server);
  }

  const installer = {
    command: () => commandFor(selection.options, mode ? `install --prefix ${mode}` : 'install'),
  };
  // A disabled entry's prefix must be sound too, for the day that it is switched on.
  const inputs = setupsOf(selection, true).map(({ client, servers, disabled }) => ({
    client,
    installer,
    servers: [...servers, ...disabled].map(planOf),
  }));
  if (mode === 'all') {
    for (const { servers } of inputs.filter(({ client }) => !tellsServersApart(client)))
      for (const server of servers) if (free.has(server)) server.wantedPrefix ??= autoPrefix(server);
  }
  if (choosesPrefixes(mode))
    for (const input of inputs) prefixAutomatically(input, (server) => free.has(server));

  // An entry that another overrides is in no setup, so its prefix is checked by itself.
  const overridden = targets
    .filter((server) => !inputs.some(({ servers }) => servers.includes(planOf(server))))
    .flatMap((server) => server.readers.map((client) => ({ client, installer, servers: [planOf(server)] })));
  const faults = [...inputs, ...overridden]
    .flatMap(prefixFindings)
    .filter(({ servers }) => targets.some(({ name }) => servers.includes(name)))
    .map(({ message, fix }) => `${message} ${fix}`);
  if (faults.length > 0) throw new UserError(['nothing was changed.', ...new Set(faults)].join('\n'));

  const notes =
    mode && choosesPrefixes(mode) ? distinct(inputs.flatMap((input) => notesOn(input, mode, free))) : [];
  return {
    prefixes: new Map(targets.map((server) => [server, usablePrefix(planOf(server).wantedPrefix) ?? ''])),
    notes,
  };
}
