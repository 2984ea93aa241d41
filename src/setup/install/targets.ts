import { namesOf } from '../../analysis/scan/input.ts';
import { UserError } from '../../base/errors.ts';
import { listOf } from '../../base/wording.ts';
import { isSeenByHook } from '../../configs/hooks/registration.ts';
import { type ConfigSelection, isPicked, unwrapCommandFor } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import type { Client } from '../../model/clients/client.ts';
import { findBlocker, findBreakage, reasonToLeave } from './blockers.ts';
import {
  hasStaticCredential,
  isBestLeftToHook,
  mayNeedSignIn,
  overrideHint,
  readTrackedReason,
  signsInItself,
} from './entry-checks.ts';
import type { SkippedServer } from './plan.ts';
import { choosesPrefixes } from './prefixes.ts';
import type { InstallOptions } from './wrap-entry.ts';

const NOT_ASKED =
  'a dry run contacts no server. `install` will ask whether it needs a sign-in, and wrap it if not';

interface InstallTargets {
  targets: ConfiguredServer[];
  skipped: SkippedServer[];
  notes: string[];
}

/** Asks a remote server that is not wrapped whether its client signs in to it. */
async function signInReason(
  server: ConfiguredServer,
  { dryRun, prefix }: InstallOptions,
  isHooked: boolean,
): Promise<string | undefined> {
  if (server.url === undefined || hasStaticCredential(server)) return undefined;
  // Choosing prefixes contacts every server anyway, and only a wrapper can apply one.
  if (!choosesPrefixes(prefix)) {
    if (isHooked && isBestLeftToHook(server))
      return `it is remote, and the client may sign in to it. ${overrideHint(server)}`;
    if (dryRun) return NOT_ASKED;
  }
  const { needsSignIn } = await import('../../mcp/http/list-remote.ts');
  const needs = await needsSignIn(server.url, server.headers);
  if (needs === undefined) return mayNeedSignIn(server, 'it could not be reached');
  return needs ? signsInItself(server) : undefined;
}

function noteOnWrapped(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  const breakage = findBreakage(server, selection);
  const copy = selection.pluginServers.find(({ revealedBy }) => revealedBy === server);
  const harm = breakage
    ? `does not work while it is wrapped: ${breakage}`
    : copy && `no longer hides the copy that the ${copy.provider.kind} ${copy.provider.name} has of it`;
  const undo = unwrapCommandFor(server, selection.options);
  return harm && `${server.name} in ${server.source} ${harm}. To unwrap it, run:\n${undo}`;
}

/** Names the servers that have no entry to wrap, so that nobody takes them to be logged. */
function notesOnOtherServers(
  { configs, pluginServers, options }: ConfigSelection,
  hooked: Client[],
): string[] {
  const shown = pluginServers.filter(({ name, hiddenBy }) => !hiddenBy && isPicked(options, name));
  const names = namesOf(shown.filter((server) => !isSeenByHook(server, hooked)));
  return [
    ...configs.flatMap(({ path, unread }) =>
      unread.length > 0
        ? `${path} seems to have servers under ${listOf(unread)}, in a shape that is not known. They were left alone.`
        : [],
    ),
    ...(names.length > 0
      ? [
          `A plugin, extension or connector brings ${listOf(names)}, so there is no entry to wrap. \`mcp-attrib import\` finds the calls.`,
        ]
      : []),
  ];
}

/** Why to leave an entry, or else what the user should know about wrapping it. */
async function decide(
  server: ConfiguredServer,
  selection: ConfigSelection,
  options: InstallOptions,
  isHooked: boolean,
): Promise<{ reason?: string; note?: string }> {
  const { name, config, wrapped } = server;
  const shared = readTrackedReason(selection, config);
  if (shared) return { reason: shared };
  if (wrapped) return { note: noteOnWrapped(server, selection) };
  if (!selection.options.server)
    return { reason: reasonToLeave(server, selection) ?? (await signInReason(server, options, isHooked)) };
  // Naming a server is the user's decision, and needs no word from the network.
  const blocker = findBlocker(server, selection);
  if (!blocker?.canOverride) return { reason: blocker?.reason };
  return { note: `${name} is wrapped because you named it, although ${blocker.reason}.` };
}

/** Sorts the picked entries into those to wrap and those to leave. `hooked` are the clients that will have our hook. */
export async function chooseTargets(
  selection: ConfigSelection,
  options: InstallOptions,
  hooked: Client[],
): Promise<InstallTargets> {
  if (selection.faults.length > 0)
    throw new UserError(`${selection.faults.join('\n')}\nNothing was changed.`);
  const picked = selection.servers.filter(({ name }) => isPicked(selection.options, name));
  const decisions = await Promise.all(
    picked.map(async (server) => {
      const isHooked = isSeenByHook(server, hooked);
      return { server, isHooked, ...(await decide(server, selection, options, isHooked)) };
    }),
  );
  return {
    targets: decisions.flatMap(({ server, reason }) => (reason ? [] : server)),
    skipped: decisions.flatMap(({ server, reason, isHooked }) =>
      reason ? { server, reason, isHooked } : [],
    ),
    notes: [...decisions.flatMap(({ note }) => note ?? []), ...notesOnOtherServers(selection, hooked)],
  };
}
