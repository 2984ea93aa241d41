// Plans an `install`: which entries get a wrapper, and with which flags.
import { relative } from 'node:path';
import { namesOf } from '../../analysis/scan/finding.ts';
import { UserError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { shellWord } from '../../base/printable.ts';
import { otherThanDefault, storeDir } from '../../base/store-dir.ts';
import { listOf } from '../../base/wording.ts';
import { launchOf, setWords } from '../../configs/launch.ts';
import {
  type ConfigSelection,
  commandFor,
  isPicked,
  type SelectionOptions,
} from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import { referenceIn } from '../../configs/variables.ts';
import type { Flag } from '../../configs/wrap-flags.ts';
import { flagValue } from '../../configs/wrapping.ts';
import type { ArgsMode } from '../../store/settings.ts';
import type { Listing } from '../listing/list.ts';
import { recaller } from '../listing/recalled.ts';
import { readBreakage, readHindrance, reasonToLeave } from './hindrance.ts';
import { launcher } from './launcher.ts';
import { keepNodeOptionsForServer } from './node-options.ts';
import { hasStaticCredential, mayNeedSignIn, sharedWithTeam, signsInItself } from './obstacles.ts';
import { type LeftAlone, type Plan, planOf } from './plan.ts';
import { type PrefixMode, planPrefixes } from './prefixing.ts';
import { toCommandEntry, urlFlag } from './remote-entry.ts';

export interface InstallOptions extends SelectionOptions {
  prefix?: PrefixMode;
  portable?: boolean;
  onCollision?: string;
  args?: ArgsMode;
  sqlite?: boolean;
}

const NOT_ASKED =
  'a dry run contacts no server. `install` will ask whether it needs a sign-in, and wrap it if not';

export interface Sorted {
  targets: Server[];
  left: LeftAlone[];
  notes: string[];
}

/** Asks a remote server that is not wrapped whether its client signs in to it. */
async function signInReason(server: Server, offline: boolean): Promise<string | undefined> {
  if (server.url === undefined || hasStaticCredential(server)) return undefined;
  if (offline) return NOT_ASKED;
  const { needsSignIn } = await import('../../mcp/http/list-remote.ts');
  const needs = await needsSignIn(server.url, server.headers);
  if (needs === undefined) return mayNeedSignIn(server, 'it could not be reached');
  return needs ? signsInItself(server) : undefined;
}

function noteOnWrapped(server: Server, selection: ConfigSelection): string | undefined {
  const breakage = readBreakage(server, selection);
  const copy = selection.provided.find(({ revealedBy }) => revealedBy === server);
  const harm = breakage
    ? `does not work while it is wrapped: ${breakage}`
    : copy && `no longer hides the copy that the ${copy.provider.kind} ${copy.provider.name} has of it`;
  const undo = commandFor(selection.options, `uninstall --server ${shellWord(server.name)}`);
  return harm && `${server.name} in ${server.source} ${harm}. To unwrap it, run:\n${undo}`;
}

/** What the client has besides the entries, so that nobody takes it for wrapped. */
function notesOnUnseen({ configs, provided, options }: ConfigSelection): string[] {
  const names = namesOf(provided.filter(({ name, hiddenBy }) => !hiddenBy && isPicked(options, name)));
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
async function judge(
  server: Server,
  selection: ConfigSelection,
  offline: boolean,
): Promise<{ reason?: string; note?: string }> {
  const { name, config, wrapped } = server;
  const shared = sharedWithTeam(selection, config);
  if (shared) return { reason: shared };
  if (wrapped) return { note: noteOnWrapped(server, selection) };
  if (!selection.options.server)
    return { reason: reasonToLeave(server, selection) ?? (await signInReason(server, offline)) };
  // Naming a server is the user's decision, and needs no word from the network.
  const hindrance = readHindrance(server, selection);
  if (!hindrance?.isDoubt) return { reason: hindrance?.reason };
  return { note: `${name} is wrapped because you named it, although ${hindrance.reason}.` };
}

/** Sorts the picked entries into those to wrap and those to leave. */
export async function wrappable(selection: ConfigSelection, offline: boolean): Promise<Sorted> {
  if (selection.faults.length > 0)
    throw new UserError(`${selection.faults.join('\n')}\nNothing was changed.`);
  const picked = selection.servers.filter(({ name }) => isPicked(selection.options, name));
  const judged = await Promise.all(
    picked.map(async (server) => ({ server, ...(await judge(server, selection, offline)) })),
  );
  return {
    targets: judged.flatMap(({ server, reason }) => (reason ? [] : server)),
    left: judged.flatMap(({ server, reason }) => (reason ? { server, reason } : [])),
    notes: [...judged.flatMap(({ note }) => note ?? []), ...notesOnUnseen(selection)],
  };
}

/** A team's file must hold no path of this machine. */
function portableSource({ config }: Server, cwd: string): string {
  const path = relative(config.project ?? cwd, config.path).replaceAll('\\', '/');
  return config.project && config.layout.variables?.includes('${workspaceFolder}')
    ? `\${workspaceFolder}/${path}`
    : path;
}

/** A flag that the options leave open stays as the entry has it. */
function flagsFor(server: Server, prefix: string, options: InstallOptions, cwd: string): Flag[] {
  const { name, config, filter, wrapping } = server;
  const store = otherThanDefault(storeDir(options.store));
  const written = flagValue(wrapping, '--prefix') ?? '';
  const keepsVariable = !prefix && options.prefix !== 'none' && referenceIn(written);
  const maybe = (value: string | undefined) => (value ? [value] : undefined);
  const decided: Record<string, (string | undefined)[] | undefined> = {
    '--name': [name],
    // Where several clients read the file, the handshake tells which one is running.
    '--client': config.clients.length > 1 ? [] : maybe(config.clients[0]?.id),
    '--source': [options.portable ? portableSource(server, cwd) : config.path],
    '--prefix': keepsVariable ? undefined : (maybe(prefix) ?? []),
    '--on-collision': maybe(options.onCollision),
    '--args': options.args === 'summary' ? [] : maybe(options.args),
    '--sqlite': options.sqlite ? [undefined] : undefined,
    '--store': options.portable ? [] : (maybe(store) ?? (options.store ? [] : undefined)),
    '--hide': filter.hide,
    '--only': filter.only,
  };
  const existing = wrapping?.flags ?? [];
  return [
    ...Object.entries(decided).flatMap(
      ([flag, values]) =>
        values?.map((value): Flag => [flag, value]) ?? existing.filter(([other]) => other === flag).slice(-1),
    ),
    ...existing.filter(([flag]) => !(flag in decided)),
  ];
}

function wrapEntry(
  entry: JsonObject,
  { config, wrapping, remote }: Server,
  start: string[],
  flags: Flag[],
): void {
  const launch = launchOf(entry, config.layout);
  const inner = wrapping?.inner ?? launch.words;
  if (!remote) keepNodeOptionsForServer(launch);
  const all = [
    ...flags.map(
      ([flag, value]): Flag => (flag === '--url' && value ? urlFlag(launch, value) : [flag, value]),
    ),
    ...(launch.url === undefined ? [] : toCommandEntry(launch, config.layout)),
  ];
  // The wrapper would take a separate value that starts with `--` for the next flag.
  const own = all.flatMap(([flag, value]) =>
    value?.startsWith('--') ? `${flag}=${value}` : [flag, value ?? []].flat(),
  );
  setWords(launch, config.layout, [...start, 'wrap', ...own, ...(inner.length > 0 ? ['--', ...inner] : [])]);
}

/** `listings` are those just made. For the other servers, what the store remembers checks the names' length. */
export function planInstall(
  selection: ConfigSelection,
  options: InstallOptions,
  sorted: Sorted,
  listings: Map<Server, Listing>,
): Plan {
  const { targets, left } = sorted;
  const recall = recaller(storeDir(options.store));
  const listingOf = (server: Server): Listing =>
    listings.get(server) ?? { tools: server.disabled ? undefined : recall(server) };
  const { prefixes, notes } = planPrefixes(selection, targets, options.prefix, listingOf);
  const starts = new Map(
    selection.configs.map((config) => [config, launcher(options.portable ?? false, config.clients)]),
  );
  const steps = targets.map((server) => {
    const start = starts.get(server.config) as string[];
    const prefix = prefixes.get(server) ?? '';
    const flags = flagsFor(server, prefix, options, selection.cwd);
    return {
      server,
      prefix,
      tools: listingOf(server).tools,
      apply: (entry: JsonObject) => wrapEntry(entry, server, start, flags),
    };
  });
  const plan = planOf(steps, left, selection);
  const unlisted = [...listings].flatMap(([{ name }, { error }]) =>
    error ? `The tools of ${name} could not be checked: ${error}.` : [],
  );
  return { ...plan, notes: [...sorted.notes, ...unlisted, ...notes, ...plan.notes] };
}
