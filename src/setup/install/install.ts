// Plans an `install`, step by step. Nothing here writes a file.
import { storeDir } from '../../base/store-dir.ts';
import { hookedClients } from '../../configs/hooks/registration.ts';
import { type ConfigSelection, isFromProject } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { setupsOf } from '../../configs/setups.ts';
import type { Tool } from '../../model/catalog.ts';
import type { ListResults } from '../listing/list.ts';
import { readRememberedTools } from '../listing/stored.ts';
import { checkEntryEdits, type EntryEdit, toFileEdits } from './entry-edits.ts';
import { planHookInstall } from './hooks.ts';
import { launcher } from './launcher.ts';
import { type Plan, planChanges } from './plan.ts';
import { choosesPrefixes, planPrefixes } from './prefixes.ts';
import { mayHaveToolRules } from './renames/check.ts';
import { chooseTargets } from './targets.ts';
import { flagsFor, type InstallOptions, wrapEntry } from './wrap-entry.ts';

/**
 * The servers that have to be started. Choosing prefixes needs the tools of each setup that has a target.
 * Otherwise only the search for rules needs any: those of a server that gets its first prefix.
 */
function serversToList(
  selection: ConfigSelection,
  targets: ConfiguredServer[],
  { prefix, skip, dryRun }: InstallOptions,
  recall: (server: ConfiguredServer) => Tool[] | undefined,
): ConfiguredServer[] {
  // This throws on a malformed or repeated prefix, before any server is started.
  const { prefixes } = planPrefixes(selection, targets, prefix, () => undefined);
  const unskipped = selection.servers.filter(({ name }) => !skip?.includes(name));
  const groups = setupsOf({ ...selection, servers: unskipped }).map(({ servers }) => servers);
  if (choosesPrefixes(prefix))
    return groups.filter((servers) => servers.some((server) => targets.includes(server))).flat();
  const needsTools = (server: ConfiguredServer) =>
    prefixes.get(server) &&
    !server.prefix &&
    mayHaveToolRules(server) &&
    !isFromProject(selection, server) &&
    !recall(server);
  return dryRun ? [] : groups.flat().filter(needsTools);
}

/** `listTools` starts servers, and may ask the user first. Throws if any part of the change would be unsafe. */
export async function planInstall(
  selection: ConfigSelection,
  options: InstallOptions,
  listTools: (servers: ConfiguredServer[]) => Promise<ListResults>,
): Promise<Plan> {
  const hooks = planHookInstall(selection, options);
  if (options.wrap === false)
    return { changes: [...planChanges(hooks.edits), ...hooks.plugins], skipped: [], notes: hooks.notes };

  const hooked = [...hookedClients(selection.hookRegistrations), ...hooks.hooked];
  const { targets, skipped, notes } = await chooseTargets(selection, options, hooked);

  const recall = readRememberedTools(storeDir(options.store));
  const toList = serversToList(selection, targets, options, recall);
  const listings: ListResults = toList.length > 0 ? await listTools(toList) : new Map();
  for (const [{ name }, { error }] of listings)
    if (error) notes.push(`The tools of ${name} could not be checked: ${error}.`);
  const listingOf = (server: ConfiguredServer) =>
    listings.get(server) ?? { tools: server.disabled ? undefined : recall(server) };

  const { prefixes, notes: prefixNotes } = planPrefixes(selection, targets, options.prefix, listingOf);
  const edits = targets.map((server): EntryEdit => {
    const start = launcher(options.portable ?? false, server.config.clients);
    const prefix = prefixes.get(server) ?? '';
    const flags = flagsFor(server, prefix, options, selection.cwd);
    const { tools } = listingOf(server);
    return { server, prefix, tools, apply: (entry) => wrapEntry(entry, server, start, flags) };
  });
  notes.push(...prefixNotes, ...checkEntryEdits(edits, selection), ...hooks.notes);
  return {
    changes: [...planChanges([...toFileEdits(edits), ...hooks.edits]), ...hooks.plugins],
    skipped,
    notes,
  };
}
