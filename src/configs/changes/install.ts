import { relative } from 'node:path';
import { otherThanDefault } from '../../log/other-store.ts';
import { storeDir } from '../../log/store.ts';
import type { JsonObject } from '../../record/json.ts';
import type { Flag } from '../../relay/options.ts';
import { UserError } from '../../user-error.ts';
import { launchOf, setWords } from '../launch.ts';
import type { Listing } from '../listing/list.ts';
import { recaller } from '../listing/recalled.ts';
import { isPicked, type Selection, type SelectionOptions } from '../selection.ts';
import type { Server } from '../server.ts';
import { referenceIn } from '../variables.ts';
import { flagValue } from '../wrapping.ts';
import { launcher } from './launcher.ts';
import {
  doubtAbout,
  hasStaticCredential,
  mayNeedSignIn,
  obstacleTo,
  sharedWithTeam,
  signsInItself,
} from './obstacles.ts';
import { type LeftAlone, type Plan, planOf } from './plan.ts';
import { type PrefixMode, planPrefixes } from './prefixing.ts';
import { toCommandEntry } from './remote-entry.ts';

export interface InstallOptions extends SelectionOptions {
  prefix?: PrefixMode;
  portable?: boolean;
  onCollision?: string;
  args?: string;
  sqlite?: boolean;
}

const NOT_ASKED =
  'a dry run contacts no server. `install` will ask whether it needs a sign-in, and wrap it if not';

async function reasonToLeave(
  server: Server,
  selection: Selection,
  offline: boolean,
): Promise<string | undefined> {
  const obstacle = sharedWithTeam(selection, server.config) ?? obstacleTo(server);
  // Naming a remote server is the user's decision, and needs no word from the network.
  if (obstacle || server.wrapped || server.url === undefined || selection.options.server) return obstacle;
  const doubt = doubtAbout(server, selection);
  if (doubt || hasStaticCredential(server)) return doubt;
  if (offline) return NOT_ASKED;
  const { needsSignIn } = await import('../../relay/http/list-remote.ts');
  const needs = await needsSignIn(server.url, server.headers);
  if (needs === undefined) return mayNeedSignIn(server, 'it could not be reached');
  return needs ? signsInItself(server) : undefined;
}

/** Sorts the picked entries into those to wrap and those to leave. */
export async function wrappable(
  selection: Selection,
  offline: boolean,
): Promise<{ targets: Server[]; left: LeftAlone[] }> {
  if (selection.faults.length > 0)
    throw new UserError(`${selection.faults.join('\n')}\nNothing was changed.`);
  const targets: Server[] = [];
  const left: LeftAlone[] = [];
  const picked = selection.servers.filter(({ name }) => isPicked(selection.options, name));
  const reasons = await Promise.all(picked.map((server) => reasonToLeave(server, selection, offline)));
  picked.forEach((server, index) => {
    const reason = reasons[index];
    if (reason) left.push({ server, reason });
    else targets.push(server);
  });
  return { targets, left };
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
    '--client': config.clients.length === 1 ? maybe(config.clients[0]?.id) : undefined,
    '--source': [options.portable ? portableSource(server, cwd) : config.path],
    '--prefix': keepsVariable ? undefined : (maybe(prefix) ?? []),
    '--on-collision': maybe(options.onCollision),
    '--args': maybe(options.args),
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

function wrapEntry(entry: JsonObject, { config, wrapping }: Server, start: string[], flags: Flag[]): void {
  const launch = launchOf(entry, config.layout);
  const inner = wrapping?.inner ?? launch.words;
  const all = launch.url === undefined ? flags : [...flags, ...toCommandEntry(launch, config.layout)];
  const own = all.flat().filter((word) => word !== undefined);
  setWords(launch, config.layout, [...start, 'wrap', ...own, ...(inner.length > 0 ? ['--', ...inner] : [])]);
}

/** `listings` are those just made. For the other servers, what the store remembers checks the names' length. */
export function planInstall(
  selection: Selection,
  options: InstallOptions,
  { targets, left }: { targets: Server[]; left: LeftAlone[] },
  listings: Map<Server, Listing>,
): Plan {
  const recall = recaller(storeDir(options.store));
  const listingOf = (server: Server): Listing =>
    listings.get(server) ?? { tools: server.disabled ? undefined : recall(server) };
  const { prefixes, notes } = planPrefixes(selection, targets, options.prefix, listingOf);
  const start = launcher(options.portable ?? false);
  const steps = targets.map((server) => {
    const prefix = prefixes.get(server) ?? '';
    const flags = flagsFor(server, prefix, options, selection.cwd);
    return {
      server,
      prefix,
      tools: listingOf(server).tools,
      apply: (entry: JsonObject) => wrapEntry(entry, server, start, flags),
    };
  });
  const plan = planOf(steps, left, selection.cwd);
  const unlisted = [...listings].flatMap(([{ name }, { error }]) =>
    error ? `The tools of ${name} could not be checked: ${error}.` : [],
  );
  return { ...plan, notes: [...unlisted, ...notes, ...plan.notes] };
}
