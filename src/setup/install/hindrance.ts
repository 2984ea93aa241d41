// Whether wrapping an entry would change anything but the logging, judged as its clients finally have it.
// `install` leaves such an entry, and `doctor` gives the same reason.

import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../base/collections.ts';
import { matchesGlob } from '../../base/glob.ts';
import { asArray, asObject, asString, type JsonObject } from '../../base/json.ts';
import { clientsReading, currentMachine, existingFiles } from '../../configs/discover.ts';
import { readDocumentIfSound } from '../../configs/document.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import { flagValue } from '../../configs/wrapping.ts';
import { findClient } from '../../model/clients/index.ts';
import { readersOf, readNeighbourhood } from './neighbours.ts';
import { givesWrapperNodeOptions, setsNodeOptions } from './node-options.ts';
import {
  bearingKeys,
  nodeOptionsDoubt,
  obstacleTo,
  schemeObstacle,
  sharedWithTeam,
  signInDoubt,
  toOverride,
  unknownSetting,
} from './obstacles.ts';

/** The list of `settings` that would treat the server otherwise once it is wrapped. */
function policyAffected(settings: JsonObject, { command, url }: Server): string | undefined {
  const itemsOf = (list: string) => asArray(settings[list]).map(asObject);
  const matches = ({ serverCommand, serverUrl }: JsonObject) =>
    url === undefined
      ? isDeepStrictEqual(serverCommand, command)
      : matchesGlob(asString(serverUrl) ?? '', url);
  if (itemsOf('deniedMcpServers').some(matches)) return 'deniedMcpServers';
  // Once the list holds any command, a server with a command must match one. The same goes for URLs.
  const goesByLaunch = ({ serverCommand, serverUrl }: JsonObject) => serverCommand || (url && serverUrl);
  return itemsOf('allowedMcpServers').some(goesByLaunch) ? 'allowedMcpServers' : undefined;
}

/** It replaces both the command and the arguments of the entry below it. */
const hasWholeCommand = ({ launch: { holder, keys, words } }: Server) =>
  words.length > 0 && (Array.isArray(holder[keys.command]) || 'args' in holder);

/** Whether the merged entry would start otherwise, or not at all, with a wrapper in `server` alone. */
function mixesBadly(server: Server, other: Server): boolean {
  // Wrapping turns a URL's fields into a command's, and the other file's would stay beside them.
  if (server.remote || other.remote) return bearingKeys(other.entry.value).length > 0;
  const setsCommand = other.launch.words.length > 0 || 'args' in other.launch.holder;
  if (setsNodeOptions(other.launch)) return true;
  return (
    setsCommand && (setsNodeOptions(server.launch) || !hasWholeCommand(server) || !hasWholeCommand(other))
  );
}

export interface Hindrance {
  reason: string;
  /** Naming the server with `--server` wraps it anyway. Otherwise it is known to break. */
  isDoubt: boolean;
}

/** The entries whose fields its client merges with its own. Gemini CLI does so with an extension's of the same key. */
export const mergedWith = (server: Server, { provided }: ConfigSelection): Server[] => [
  ...distinct(server.merges.flatMap(({ layers }) => layers)).filter((layer) => layer !== server),
  ...provided.filter(({ hiddenBy, client }) => hiddenBy === server && client === 'gemini'),
];

function mergeObstacle(server: Server, selection: ConfigSelection): string | undefined {
  // Two wrappers of one kind replace each other's command whole.
  const agrees = (other: Server) => server.wrapped && other.wrapped && server.remote === other.remote;
  const other = mergedWith(server, selection).find((other) => !agrees(other) && mixesBadly(server, other));
  return (
    other &&
    `${other.readers[0]?.title} merges it field by field with the entry in ${other.source}, which does not go together with a wrapper. Keep the whole entry in one file`
  );
}

function pluginDoubt(server: Server, { provided }: ConfigSelection): string | undefined {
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

function policyDoubt(server: Server, selection: ConfigSelection): string | undefined {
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
export function readHindrance(server: Server, selection: ConfigSelection): Hindrance | undefined {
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
export const readBreakage = (server: Server, selection: ConfigSelection) =>
  schemeObstacle(server) ?? mergeObstacle(server, selection);

/** Why a plain `install` leaves an unwrapped entry, as far as that can be told without the network. */
export function reasonToLeave(server: Server, selection: ConfigSelection): string | undefined {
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
