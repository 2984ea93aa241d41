// Whether wrapping an entry would change anything but the logging, judged as its clients finally have it.
// `install` leaves such an entry, and `doctor` gives the same reason.

import { distinct } from '../../base/collections.ts';
import { isSameJson } from '../../base/json.ts';
import { currentMachine, existingFiles } from '../../configs/discover.ts';
import { readObject } from '../../configs/document.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import {
  launchKeysOf,
  overrideHint,
  readNodeOptionsRisk,
  readTrackedReason,
  signInRisk,
  unknownSetting,
  unsupportedEntry,
  unsupportedScheme,
} from './entry-checks.ts';
import { setsNodeOptions } from './node-options.ts';
import { allReadersOf, readScope } from './scope.ts';

/** Whether an entry sets both the command and its arguments, so that a merge takes neither from another file. */
const hasWholeCommand = ({ launch: { holder, keys, words } }: ConfiguredServer) =>
  words.length > 0 && (Array.isArray(holder[keys.command]) || 'args' in holder);

/** Whether the merged entry would start otherwise, or not at all, with a wrapper in `server` alone. */
function conflictsWhenMerged(server: ConfiguredServer, other: ConfiguredServer): boolean {
  // Wrapping turns a URL's fields into a command's, and the other file's would stay beside them.
  if (server.remote || other.remote) return launchKeysOf(other.entry.value).length > 0;
  const setsCommand = other.launch.words.length > 0 || 'args' in other.launch.holder;
  if (setsNodeOptions(other.launch)) return true;
  return (
    setsCommand && (setsNodeOptions(server.launch) || !hasWholeCommand(server) || !hasWholeCommand(other))
  );
}

export interface Blocker {
  reason: string;
  /** Naming the server with `--server` wraps it anyway. Otherwise it is known to break. */
  canOverride: boolean;
}

/** The entries whose fields its client merges with its own. Gemini CLI does so with an extension's of the same key. */
export const mergedWith = (
  server: ConfiguredServer,
  { pluginServers }: ConfigSelection,
): ConfiguredServer[] => [
  ...distinct(server.merges.flatMap(({ layers }) => layers)).filter((layer) => layer !== server),
  ...pluginServers.filter(({ hiddenBy, config }) => hiddenBy === server && config.layout.mergesPlugins),
];

function mergeConflict(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  // Two wrappers of one kind replace each other's command whole.
  const agrees = (other: ConfiguredServer) =>
    server.wrapped && other.wrapped && server.remote === other.remote;
  const other = mergedWith(server, selection).find(
    (other) => !agrees(other) && conflictsWhenMerged(server, other),
  );
  return (
    other &&
    `${other.readers[0]?.title} merges it field by field with the entry in ${other.source}, which does not go together with a wrapper. Keep the whole entry in one file`
  );
}

function hiddenPluginRisk(server: ConfiguredServer, { pluginServers }: ConfigSelection): string | undefined {
  const launchOf = ({ url, command }: ConfiguredServer) => url ?? command;
  const copy = pluginServers.find(
    (copy) =>
      copy.hiddenByLaunch &&
      server.readers.some(({ id }) => id === copy.client) &&
      isSameJson(launchOf(copy), launchOf(server)),
  );
  return (
    copy &&
    `the ${copy.provider.kind} ${copy.provider.name} has the same ${server.remote ? 'URL' : 'command'}, and its copy of the server stays hidden only while that is so`
  );
}

function readPolicyRisk(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  for (const { layout } of allReadersOf(server)) {
    if (!layout?.launchPolicy) continue;
    const { projects } = readScope(server, selection);
    const patterns = distinct(
      projects.flatMap((folder) => layout.settingsFiles?.(currentMachine(), folder) ?? []),
    );
    for (const file of patterns.flatMap(existingFiles)) {
      const list = layout.launchPolicy(readObject(file), server.command, server.url);
      if (list) return `"${list}" in ${file} goes by a server's command or URL, which wrapping changes`;
    }
  }
  return undefined;
}

/** What speaks against wrapping an entry that is not wrapped yet. */
export function findBlocker(server: ConfiguredServer, selection: ConfigSelection): Blocker | undefined {
  const fault = unsupportedEntry(server) ?? mergeConflict(server, selection);
  if (fault) return { reason: fault, canOverride: false };
  const inMerged = mergedWith(server, selection).flatMap((other) => {
    const risk = unknownSetting(other) ?? readNodeOptionsRisk(other, selection.cwd);
    return risk ? `it is merged with the entry in ${other.source}, and ${risk}` : [];
  });
  const risk =
    unknownSetting(server) ??
    readNodeOptionsRisk(server, selection.cwd) ??
    inMerged[0] ??
    hiddenPluginRisk(server, selection) ??
    readPolicyRisk(server, selection);
  return risk ? { reason: risk, canOverride: true } : undefined;
}

/** Why an entry that is already wrapped does not work so, for example since another file has changed. */
export const findBreakage = (server: ConfiguredServer, selection: ConfigSelection) =>
  unsupportedScheme(server) ?? mergeConflict(server, selection);

/** Why a plain `install` leaves an unwrapped entry, as far as that can be told without the network. */
export function reasonToLeave(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  const shared = readTrackedReason(selection, server.config);
  const blocker = shared ? undefined : findBlocker(server, selection);
  if (blocker) return blocker.canOverride ? `${blocker.reason}. ${overrideHint(server)}` : blocker.reason;
  return shared ?? (server.remote ? signInRisk(server, selection) : undefined);
}
