// Decides which prefix each entry gets.

import { namesOf, type Scanned, type Scene } from '../../collisions/findings/finding.ts';
import { autoPrefix, prefixFindings, usablePrefix } from '../../collisions/findings/prefixes.ts';
import { asWanted, prefixAutomatically } from '../../collisions/plan.ts';
import { collisionsAmong } from '../../collisions/predicate.ts';
import { listOf } from '../../record/wording.ts';
import { UserError } from '../../user-error.ts';
import type { Listing } from '../listing/list.ts';
import { askedPrefix, scannedOf } from '../scene.ts';
import { commandFor, type Selection } from '../selection.ts';
import type { Server } from '../server.ts';
import { setupsOf } from '../setups.ts';

export type PrefixMode = 'auto' | 'all' | 'none';

/** Throws if a prefix is malformed, taken or too long. With no `mode`, the prefixes in place stay. */
export function planPrefixes(
  selection: Selection,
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
    else if (mode === 'all') planned.wantedPrefix ??= autoPrefix(server);
  }

  const install = (words: string) =>
    commandFor(selection.options, `install ${words || (mode ? `--prefix ${mode}` : '')}`);
  // A disabled entry's prefix must be sound too, for the day that it is switched on.
  const enabled = new Map(selection.servers.map((server) => [{ ...server, disabled: false }, of(server)]));
  const scenes = setupsOf({ ...selection, servers: [...enabled.keys()] }, true).map(
    ({ client, servers }): Scene => ({
      client,
      install,
      servers: servers.map((server) => enabled.get(server) as Scanned),
    }),
  );
  if (mode === 'auto') for (const scene of scenes) prefixAutomatically(scene, (server) => free.has(server));

  const alone = [...free].filter((server) => !scenes.some(({ servers }) => servers.includes(server)));
  const faults = [...scenes, ...alone.map((server) => ({ ...(scenes[0] as Scene), servers: [server] }))]
    .flatMap(prefixFindings)
    .filter(({ servers }) => targets.some(({ name }) => servers.includes(name)))
    .map(({ message, fix }) => `${message} ${fix}`);
  if (faults.length > 0) throw new UserError(['nothing was changed.', ...new Set(faults)].join('\n'));

  const notes = (mode === 'auto' || mode === 'all' ? scenes : []).flatMap(({ client, servers }) => {
    const remaining = collisionsAmong(asWanted(servers), client.naming);
    const names = namesOf(remaining.flatMap(({ claims }) => claims.map(({ server }) => server)));
    return remaining.length > 0
      ? `${listOf(names)} still collide on ${listOf(namesOf(remaining))}. Give them other prefixes with "tool_prefix".`
      : [];
  });
  return {
    prefixes: new Map(targets.map((server) => [server, usablePrefix(of(server).wantedPrefix) ?? ''])),
    notes,
  };
}
