// The checks of `doctor` for each entry: whether it is wrapped, can start, and has logged.

import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { usablePrefix } from '../../analysis/scan/prefixes.ts';
import { groupBy } from '../../base/collections.ts';
import { errorMessage } from '../../base/errors.ts';
import { isSameJson } from '../../base/json.ts';
import { shellWord } from '../../base/printable.ts';
import { listOf } from '../../base/wording.ts';
import { clientsReading, isSameFile } from '../../configs/discover.ts';
import { duplicateKeyFindings, unknownShapeFindings } from '../../configs/findings.ts';
import { flagValue, flagValues, type Wrapping } from '../../configs/launch.ts';
import { masked } from '../../configs/masked.ts';
import { type ConfigSelection, commandFor, unwrapCommandFor } from '../../configs/selection.ts';
import type { Merge } from '../../configs/server.ts';
import { type ConfiguredServer, canRun } from '../../configs/server.ts';
import { setupsOf } from '../../configs/setups.ts';
import { referenceIn } from '../../configs/variables.ts';
import { parseWrapOptions } from '../../configs/wrap-flags.ts';
import { findClient } from '../../model/clients/index.ts';
import { findBreakage, reasonToLeave } from '../install/blockers.ts';
import { hasStaticCredential, readTrackedReason } from '../install/entry-checks.ts';
import { onPath } from '../install/launcher.ts';
import { givesWrapperNodeOptions } from '../install/node-options.ts';
import { isStatedFlat } from '../install/wrap-entry.ts';
import { readSessionFacts } from '../listing/stored.ts';
import { askedPrefix } from '../scan-input.ts';
import { storeOf } from '../stores.ts';
import type { Check, Diagnosis } from './check.ts';
import { commandToHook, HOOK_MESSAGES, hookStateOf, seenBy } from './hooks.ts';

/** A key that the client does not take in this kind of entry. */
function refusedKey({ config, entry, launch }: ConfiguredServer): string | undefined {
  const { local = [], remote = [] } = config.layout.refuses ?? {};
  const refused = launch.words.length > 0 ? local : launch.url === undefined ? [] : remote;
  return refused.find((key) => entry.value[key] !== undefined);
}

/** Finds an entry that makes its client refuse the whole config, by itself or once it is merged. */
function checkRefusal(
  server: ConfiguredServer,
  { options }: ConfigSelection,
): Pick<Check, 'status' | 'message' | 'fix'> | undefined {
  const alone: Merge[] = server.merged ? [] : [{ layers: [server], server }];
  for (const { layers, place, server: merged } of [...alone, ...server.merges]) {
    const key = refusedKey(merged);
    if (!key) continue;
    const others = layers.filter((layer) => layer !== server).map(({ source }) => source);
    const how = others.length > 0 ? `merged with the entry in ${listOf(others)}, ` : '';
    const [kind, transport] =
      merged.launch.words.length > 0 ? ['command', 'stdio'] : ['URL', 'streamable_http'];
    const wrapped = layers.find((layer) => layer.wrapped);
    return {
      status: 'problem',
      message: `${how}it has "${key}" beside a ${kind}. ${server.readers[0]?.title} then does not start${place ? ` in the ${place}` : ''}, and says "${key} is not supported for ${transport}"`,
      fix:
        wrapped && others.length > 0
          ? `Run: ${unwrapCommandFor(wrapped, options)}`
          : `Remove "${key}" or the ${kind}${others.length > 0 ? ', or give the entries different keys' : ''}.`,
    };
  }
  return undefined;
}

interface EntryContext {
  selection: ConfigSelection;
  /** The command that wraps the entry, or mends its wrapper. */
  install: string;
  last_logged?: string;
  /** Its client runs another entry of the same key instead. */
  isOverridden: boolean;
}

/** When each of these servers' wrappers last started, listed or ended. */
function lastLogged(store: string, servers: ConfiguredServer[]): Map<ConfiguredServer, string> {
  const byName = groupBy(servers, ({ name }) => name);
  const times = new Map<ConfiguredServer, string>();
  let oldestDay = '';
  try {
    for (const fact of readSessionFacts(store)) {
      if (times.size === servers.length && fact.ts < oldestDay) break;
      if (fact.event === 'offer') continue;
      for (const server of byName.get(fact.server_name) ?? []) {
        if ((fact.source ?? server.source) !== server.source || fact.ts < (times.get(server) ?? '')) continue;
        times.set(server, fact.ts);
        oldestDay = fact.ts.slice(0, 10);
      }
    }
  } catch {
    // The store's own check says what is wrong with it.
  }
  return times;
}

function isMissing(program: string, { env }: ConfiguredServer): boolean {
  if (referenceIn(program)) return false;
  return isAbsolute(program)
    ? !existsSync(program)
    : !/[/\\]/.test(program) && onPath(program, env.PATH).length === 0;
}

/** What an earlier release, or a copy from another file, left in a wrapped entry that `install` now mends. */
function needsReinstall(server: ConfiguredServer): string | undefined {
  const { wrapping, config, url, secrets } = server;
  if (givesWrapperNodeOptions(server)) return 'its NODE_OPTIONS acts on the wrapper as well as on the server';
  if (flagValue(wrapping, '--url') && secrets.some((secret) => url?.includes(secret)))
    return 'its URL holds a key, and is on a command line that every user of this machine can read';
  const client = findClient(flagValue(wrapping, '--client'));
  const readers = clientsReading(config.path);
  return client && readers.length > 0 && !config.clients.includes(client) && !isStatedFlat(server)
    ? `its calls are logged as coming from ${client.title}`
    : undefined;
}

/** What running `install` again would mend. */
function outdated(server: ConfiguredServer, wrapping: Wrapping): string | undefined {
  const { name, source, filter, prefix, expand } = server;
  const gone = wrapping.launcher
    // On Windows, cmd.exe's own `call` may come first.
    .filter((word) => word !== 'call')
    .map(expand)
    .find((word, index) => (index === 0 || isAbsolute(word)) && isMissing(word, server));
  if (gone) return `its wrapper cannot start: ${gone} was not found`;
  if (wrapping.layers > 1) return 'it is wrapped more than once, so each call is logged again';
  if (flagValue(wrapping, '--name') !== name)
    return `its calls are logged as ${flagValue(wrapping, '--name')}`;
  const written = flagValue(wrapping, '--source');
  if (written && isAbsolute(written) && !isSameFile(written, source)) {
    return `its calls are logged as coming from ${written}`;
  }
  const asked = askedPrefix(server);
  if (asked !== undefined && (!prefix || usablePrefix(asked) !== prefix))
    return 'its "tool_prefix" is not applied';
  const flagged = { hide: flagValues(wrapping, '--hide'), only: flagValues(wrapping, '--only') };
  return isSameJson(flagged, filter)
    ? needsReinstall(server)
    : "its --hide and --only no longer match the entry's tool filters";
}

function checkWrapped(
  server: ConfiguredServer,
  wrapping: Wrapping,
  { selection, install, last_logged, isOverridden }: EntryContext,
): Diagnosis {
  const problem = (message: string, fix: string): Diagnosis => ({
    status: server.disabled ? 'note' : 'problem',
    message: masked(message, server.secrets),
    fix,
    last_logged,
  });
  const breakage = findBreakage(server, selection);
  if (breakage)
    return problem(
      `it does not work while it is wrapped: ${breakage}`,
      `Run: ${unwrapCommandFor(server, selection.options)}`,
    );
  const stale = outdated(server, wrapping);
  if (stale) return problem(stale, `Run: ${install}`);
  try {
    const flags = wrapping.flags.map(([flag, value]) =>
      value === undefined ? flag : `${flag}=${server.expand(value)}`,
    );
    parseWrapOptions([...flags, '--', ...server.command], { ...process.env, ...server.env });
  } catch (error) {
    return problem(`its wrapper cannot start: ${errorMessage(error)}`, 'Correct the options in its entry.');
  }
  const [command] = server.command;
  if (command && isMissing(command, server)) {
    const verdict = problem(
      `its command ${command} was not found`,
      'Install it, or put its full path in the entry.',
    );
    // The client's PATH may have what this shell's lacks.
    return isAbsolute(command) ? verdict : { ...verdict, status: 'note' };
  }
  const when = last_logged?.slice(0, 16).replace('T', ' ');
  const alsoHooked = hookStateOf(server, selection) === 'logging' ? ' and seen by the hook' : '';
  if (when) return { status: 'ok', message: `wrapped${alsoHooked}, last logged ${when} UTC`, last_logged };
  if (server.disabled) return { status: 'ok', message: 'wrapped, and disabled' };
  if (isOverridden) return { status: 'ok', message: 'wrapped, and overridden by another entry of its key' };
  return { status: 'note', message: 'wrapped, but never logged', fix: 'Restart the client.' };
}

function checkUnwrapped(server: ConfiguredServer, { selection, install }: EntryContext): Diagnosis {
  if (!canRun(server) && server.merged && canRun(server.merged))
    return { status: 'ok', message: `adds settings to the entry in ${server.merged.source}` };
  const reason = reasonToLeave(server, selection);
  const wrapIt = commandFor(
    { ...selection.options, config: [server.source] },
    `install --server ${shellWord(server.name)}`,
  );
  const hookState = hookStateOf(server, selection);
  if (hookState && (reason || askedPrefix(server) === undefined)) return HOOK_MESSAGES[hookState];
  if (hookState)
    return {
      status: 'problem',
      message: 'its "tool_prefix" is not applied',
      fix: `Run: ${server.remote ? wrapIt : install}`,
    };
  const hooking = commandToHook(server, selection);
  const byHook = hooking && `To log its calls through a hook, run: ${hooking}`;
  if (reason) return { status: 'note', message: `not wrapped: ${reason}`, fix: byHook };
  if (server.remote && !hasStaticCredential(server)) {
    const fix = `If the client signs in to it, wrapping signs you out. To wrap it, run: ${wrapIt}`;
    return { status: 'note', message: 'remote and not wrapped, so no call is logged', fix: byHook ?? fix };
  }
  return {
    status: server.disabled ? 'note' : 'problem',
    message: 'not wrapped, so no call is logged',
    fix: `Run: ${install}`,
  };
}

export function entryChecks(selection: ConfigSelection, store: string): Check[] {
  const { configs, servers, options } = selection;
  const byStore = groupBy(
    servers.filter(({ wrapped }) => wrapped),
    (server) => storeOf(server, store),
  );
  const times = new Map([...byStore].flatMap(([store, servers]) => [...lastLogged(store, servers)]));
  const running = new Set(setupsOf(selection, true).flatMap((setup) => setup.servers));
  // A plain `install` changes nothing while any file that it reads is faulty.
  const isAnyFaulty =
    selection.faults.length > 0 || configs.some((config) => duplicateKeyFindings(config).length > 0);
  return configs.flatMap((config) => {
    const place = config.path;
    const mustName = isAnyFaulty || readTrackedReason(selection, config);
    const install = commandFor(mustName ? { ...options, config: [place] } : options, 'install');
    const ofFile = [...duplicateKeyFindings(config), ...unknownShapeFindings(config)].map(
      ({ servers: [subject = 'file'], message, fix }): Check => ({
        status: 'problem',
        place,
        subject,
        message,
        fix,
      }),
    );
    const diagnose = (server: ConfiguredServer) => {
      const isOverridden =
        !running.has(server) && servers.some((other) => running.has(other) && other.name === server.name);
      const context = { selection, install, last_logged: times.get(server), isOverridden };
      return (
        checkRefusal(server, selection) ??
        (server.wrapping ? checkWrapped(server, server.wrapping, context) : checkUnwrapped(server, context))
      );
    };
    const own = servers.filter((server) => server.config === config);
    return [
      ...ofFile,
      ...own.map((server) => ({
        place,
        subject: server.name,
        ...diagnose(server),
        seen_by: seenBy(server, selection),
      })),
    ];
  });
}
