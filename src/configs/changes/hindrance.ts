// Whether wrapping an entry would change anything but the logging, judged as its clients finally have it.
// `install` leaves such an entry, and `doctor` gives the same reason.

import { isDeepStrictEqual } from 'node:util';
import { findClient } from '../../clients/index.ts';
import { distinct } from '../../collisions/findings/finding.ts';
import { clientsReading, currentMachine, existingFiles } from '../discover.ts';
import { readDocumentIfSound } from '../optional-document.ts';
import type { Selection } from '../selection.ts';
import type { Server } from '../server.ts';
import { flagValue } from '../wrapping.ts';
import { mixesBadly } from './merging.ts';
import { readersOf, readNeighbourhood } from './neighbours.ts';
import { givesWrapperNodeOptions } from './node-options.ts';
import {
  nodeOptionsDoubt,
  obstacleTo,
  schemeObstacle,
  sharedWithTeam,
  signInDoubt,
  toOverride,
  unknownSetting,
} from './obstacles.ts';
import { policyAffected } from './policies.ts';

export interface Hindrance {
  reason: string;
  /** Naming the server with `--server` wraps it anyway. Otherwise it is known to break. */
  isDoubt: boolean;
}

/** The entries whose fields its client merges with its own. Gemini CLI does so with an extension's of the same key. */
export const mergedWith = (server: Server, { provided }: Selection): Server[] => [
  ...distinct(server.merges.flatMap(({ layers }) => layers)).filter((layer) => layer !== server),
  ...provided.filter(({ hiddenBy, client }) => hiddenBy === server && client === 'gemini'),
];

function mergeObstacle(server: Server, selection: Selection): string | undefined {
  // Two wrappers of one kind replace each other's command whole.
  const agrees = (other: Server) => server.wrapped && other.wrapped && server.remote === other.remote;
  const other = mergedWith(server, selection).find((other) => !agrees(other) && mixesBadly(server, other));
  return (
    other &&
    `${other.readers[0]?.title} merges it field by field with the entry in ${other.source}, which does not go together with a wrapper. Keep the whole entry in one file`
  );
}

function pluginDoubt(server: Server, { provided }: Selection): string | undefined {
  const launchOf = ({ url, command }: Server) => url ?? command;
  const copy = provided.find(
    (copy) =>
      copy.hiddenByLaunch &&
      server.readers.some(({ id }) => id === copy.client) &&
      isDeepStrictEqual(launchOf(copy), launchOf(server)),
  );
  return (
    copy &&
    `the ${copy.provider.kind} ${copy.provider.name} has the same ${server.remote ? 'URL' : 'command'}, and its copy of the server stays hidden only while that is so`
  );
}

function policyDoubt(server: Server, selection: Selection): string | undefined {
  const patterns = readersOf(server).flatMap(({ id, layout }) =>
    id === 'claude-code'
      ? readNeighbourhood(server, selection).projects.flatMap(
          (folder) => layout?.ruleFiles?.(currentMachine(), folder) ?? [],
        )
      : [],
  );
  for (const { path, value } of distinct(patterns)
    .flatMap(existingFiles)
    .flatMap((file) => readDocumentIfSound(file) ?? [])) {
    const list = policyAffected(value, server);
    if (list) return `"${list}" in ${path} goes by a server's command or URL, which wrapping changes`;
  }
  return undefined;
}

/** For an entry that is not wrapped. */
export function readHindrance(server: Server, selection: Selection): Hindrance | undefined {
  const obstacle = obstacleTo(server) ?? mergeObstacle(server, selection);
  if (obstacle) return { reason: obstacle, isDoubt: false };
  const inMerged = mergedWith(server, selection).flatMap((other) => {
    const doubt = unknownSetting(other) ?? nodeOptionsDoubt(other, selection.cwd);
    return doubt ? `it is merged with the entry in ${other.source}, and ${doubt}` : [];
  });
  const doubt =
    unknownSetting(server) ??
    nodeOptionsDoubt(server, selection.cwd) ??
    inMerged[0] ??
    pluginDoubt(server, selection) ??
    policyDoubt(server, selection);
  return doubt ? { reason: doubt, isDoubt: true } : undefined;
}

/** Why an entry that is already wrapped does not work so, for example since another file has changed. */
export const readBreakage = (server: Server, selection: Selection) =>
  schemeObstacle(server) ?? mergeObstacle(server, selection);

/** Why a plain `install` leaves an unwrapped entry, as far as that can be told without the network. */
export function reasonToLeave(server: Server, selection: Selection): string | undefined {
  const shared = sharedWithTeam(selection, server.config);
  const hindrance = shared ? undefined : readHindrance(server, selection);
  if (hindrance) return hindrance.isDoubt ? `${hindrance.reason}. ${toOverride(server)}` : hindrance.reason;
  return shared ?? (server.remote ? signInDoubt(server, selection) : undefined);
}

/** What an earlier release, or a copy from another file, left in a wrapped entry that `install` now mends. */
export function needsReinstall(server: Server): string | undefined {
  const { wrapping, config, url, secrets } = server;
  if (givesWrapperNodeOptions(server)) return 'its NODE_OPTIONS acts on the wrapper as well as on the server';
  if (flagValue(wrapping, '--url') && secrets.some((secret) => url?.includes(secret)))
    return 'its URL holds a key, and is on a command line that every user of this machine can read';
  const client = findClient(flagValue(wrapping, '--client'));
  const readers = clientsReading(config.path);
  return client && readers.length > 0 && !config.clients.includes(client)
    ? `its calls are logged as coming from ${client.title}`
    : undefined;
}
