// Plans an `uninstall`. Each entry becomes what it was, and a file that only `install` changed gets its bytes back.
import { existsSync } from 'node:fs';
import { groupBy } from '../../base/collections.ts';
import { isObject, isSameJson, type Json, type JsonObject } from '../../base/json.ts';
import { shellWord } from '../../base/printable.ts';
import { storeDir } from '../../base/store-dir.ts';
import { listOf } from '../../base/wording.ts';
import { type ConfigFile, identifyConfig } from '../../configs/config-file.ts';
import { configuredServers, loadConfigs } from '../../configs/configured.ts';
import { distinctFiles, isSameFile } from '../../configs/discover.ts';
import { contentOf } from '../../configs/document.ts';
import {
  type HookRegistration,
  readHookRegistrations,
  readRegistrationIn,
} from '../../configs/hooks/registration.ts';
import { launchOf, setWords, type Wrapping, wrappingOf } from '../../configs/launch.ts';
import { type ConfigSelection, chosenClient, isPicked, selectedHooks } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { readRememberedTools } from '../listing/stored.ts';
import { storesInUse } from '../stores.ts';
import {
  type BackupFolder,
  readBackupFolders,
  readBackups,
  readChangedConfigs,
  readCreatedPath,
} from './backups.ts';
import { mergedWith } from './blockers.ts';
import { readTrackedReason } from './entry-checks.ts';
import { checkEntryEdits, type EntryEdit, toFileEdits } from './entry-edits.ts';
import { planHookUninstall } from './hooks.ts';
import { restoreNodeOptions } from './node-options.ts';
import { type FileChange, type Plan, planChanges, type SkippedServer } from './plan.ts';
import { strandedVariable, toUrlEntry } from './remote-entry.ts';
import { isSameEntry } from './scope.ts';
import type { InstallOptions } from './wrap-entry.ts';

/** Each entry as it last was without a wrapper. */
function readOriginalEntries(
  store: string,
  servers: ConfiguredServer[],
  config: ConfigFile,
): Map<ConfiguredServer, JsonObject> {
  const originals = new Map<ConfiguredServer, JsonObject>();
  for (const version of readBackups(store, config.path)) {
    const { entries } = identifyConfig(version.document, config.clients[0]);
    for (const server of servers.filter((server) => !originals.has(server))) {
      const entry = entries.find(({ name, project }) => name === server.name && project === server.project);
      const launch = entry && launchOf(entry.value, config.layout);
      if (launch && !wrappingOf(launch.words)) originals.set(server, launch.holder);
    }
    if (originals.size === servers.length) break;
  }
  return originals;
}

const isEmpty = (value: Json | undefined) =>
  typeof value === 'object' && Object.keys(value ?? {}).length === 0;

const refusedBesideUrl = ({ config }: ConfiguredServer) => config.layout.refuses?.remote ?? [];

/** Names what the user added for the wrapper of a remote server, where it cannot stay. */
function noteOnDropped(server: ConfiguredServer, wrapping: Wrapping): string[] {
  if (!server.remote) return [];
  const { layout, clients } = server.config;
  const launch = launchOf(structuredClone(server.entry.value), layout);
  toUrlEntry(launch, layout, wrapping);
  const dropped = refusedBesideUrl(server).flatMap((key) => {
    const value = launch.holder[key];
    return isObject(value) ? Object.keys(value) : value === undefined ? [] : `"${key}"`;
  });
  return dropped.length > 0
    ? [
        `${server.name} loses ${listOf(dropped)}, which only its wrapper used. ${clients[0]?.title} refuses such settings beside a URL.`,
      ]
    : [];
}

function unwrapEntry(
  entry: JsonObject,
  server: ConfiguredServer,
  wrapping: Wrapping,
  original: JsonObject | undefined,
): void {
  const {
    config: { layout },
    remote,
  } = server;
  const launch = launchOf(entry, layout);
  const { holder, keys } = launch;
  if (remote) {
    toUrlEntry(launch, layout, wrapping);
    for (const key of refusedBesideUrl(server)) delete holder[key];
  } else {
    setWords(launch, layout, wrapping.inner);
    restoreNodeOptions(launch);
    // With no backup to tell, a client that needs `args` keeps an empty list.
    if (isEmpty(holder.args) && (original || !layout.needsArgs)) delete holder.args;
  }
  // An empty value and a missing one look the same once wrapped, but the backup knows which it was.
  for (const key of remote ? [keys.env, keys.headers] : ['args'])
    if (!(key in holder) && isEmpty(original?.[key])) holder[key] = original?.[key] as Json;
}

/** The bytes of a backup that has the planned value, if only `install` has changed the file since. */
function readOriginalContent(store: string, { path, before = '', value }: FileChange): string | undefined {
  let content = before;
  for (const version of readBackups(store, path)) {
    if (!version.wasReplacedBy(content)) continue;
    content = contentOf(version.document);
    if (isSameJson(version.document.value, value)) return content;
  }
  return undefined;
}

/** Gives the store that has a file's backups. `install` may have been given another `--store` than this command. */
function readBackupStores(selection: ConfigSelection): (file: string) => string {
  const folders = storesInUse(selection).flatMap((store) =>
    readBackupFolders(store).map(({ config }) => ({ store, config })),
  );
  return (file) =>
    folders.find(({ config }) => isSameFile(config, file))?.store ?? storeDir(selection.options.store);
}

const readBackedUpFiles = (selection: ConfigSelection) => storesInUse(selection).flatMap(readChangedConfigs);

function wrappedElsewhere(selection: ConfigSelection): string[] {
  const seen = selection.configs.map(({ path }) => path);
  const files = distinctFiles([...seen, ...readBackedUpFiles(selection)]).slice(seen.length);
  const sources = new Set(
    configuredServers({ files }).flatMap(({ wrapped, source }) => (wrapped ? source : [])),
  );
  return [...sources].map(
    (file) => `Another file still has wrapped servers. To restore it, add --config ${shellWord(file)}`,
  );
}

function reasonToKeep(server: ConfiguredServer, selection: ConfigSelection): string | undefined {
  const shared = readTrackedReason(selection, server.config);
  if (shared) return shared;
  const variable = strandedVariable(server.launch, server.config.layout, server.wrapping as Wrapping);
  if (variable)
    return `its wrapper reads ${variable}, which an entry with a URL would not. Restore it by hand`;
  const isUnwrappedToo = (other: ConfiguredServer) =>
    selection.servers.some((it) => isSameEntry(it, other) && !readTrackedReason(selection, it.config));
  const other = (server.remote ? mergedWith(server, selection) : []).find(
    (other) => other.wrapped && other.remote && !isUnwrappedToo(other),
  );
  const files = [server, other ?? server].map(({ source }) => `--config ${shellWord(source)}`).join(' ');
  return (
    other &&
    `it is merged with another wrapped entry, and a URL cannot stand beside a command. Restore both, with ${files}`
  );
}

/** The backups that `uninstall` no longer needs: their configs are gone, or hold neither a wrapper nor our hook. */
export function readSpentBackups(store: string, selection: ConfigSelection): BackupFolder[] {
  const { named, options, configs } = selection;
  const isAmong = (files: { path: string }[], file: string) =>
    files.some(({ path }) => isSameFile(path, file));
  const selected = [...configs, ...selectedHooks(selection)];
  // A project's file can name any store, so of another store only the backups of these very configs go.
  const takesAll = !named && !options.client && store === storeDir(options.store);
  const hooked = readHookRegistrations().filter(({ command }) => command);
  const holdsNoWrapper = (file: string) => {
    const { faults, servers } = loadConfigs({ files: [file] });
    return faults.length === 0 && !servers.some(({ wrapped }) => wrapped);
  };
  return readBackupFolders(store)
    .filter(({ config }) => takesAll || isAmong(selected, config))
    .filter(({ config }) => !isAmong(hooked, config) && !readRegistrationIn(config))
    .filter(({ config }) => !existsSync(config) || holdsNoWrapper(config));
}

/** `install` may have run under another profile of a client, whose settings are then known from their backups. */
function readHooksToRemove(selection: ConfigSelection): HookRegistration[] {
  const { named, configs, options } = selection;
  const usual = selectedHooks(selection);
  // `--client` means the profile that the client runs with now, as it does for the wrappers.
  if (options.client && !named) return usual;
  const files = named ? configs.map(({ path }) => path) : readBackedUpFiles(selection);
  const others = distinctFiles(files)
    .filter((file) => !usual.some(({ path }) => isSameFile(path, file)))
    .flatMap((file) => readRegistrationIn(file) ?? [])
    .filter(({ client }) => !options.client || client === chosenClient(options.client));
  return [...usual, ...others];
}

export function planUninstall(
  selection: ConfigSelection,
  { hooks, wrap }: Pick<InstallOptions, 'hooks' | 'wrap'>,
): Plan {
  const { options, named } = selection;
  const store = storeDir(options.store);
  const wrapped = selection.servers.filter(
    ({ name, wrapped }) => wrap !== false && wrapped && isPicked(options, name),
  );
  const backupStoreOf = readBackupStores(selection);
  const unhooking = planHookUninstall(
    hooks === false || options.server ? [] : readHooksToRemove(selection),
    backupStoreOf,
  );
  const recall = readRememberedTools(store);
  const edits: EntryEdit[] = [];
  const skipped: SkippedServer[] = [];
  for (const [config, servers] of groupBy(wrapped, ({ config }) => config)) {
    const originals = readOriginalEntries(backupStoreOf(config.path), servers, config);
    for (const server of servers) {
      const wrapping = server.wrapping as Wrapping;
      const reason = reasonToKeep(server, selection);
      if (reason) skipped.push({ server, reason });
      else
        edits.push({
          server,
          prefix: '',
          tools: server.prefix ? recall(server) : undefined,
          apply: (entry) => unwrapEntry(entry, server, wrapping, originals.get(server)),
        });
    }
  }
  const notes = checkEntryEdits(edits, selection);
  const dropped = edits.flatMap(({ server }) => noteOnDropped(server, server.wrapping as Wrapping));
  const changes = [...planChanges([...toFileEdits(edits), ...unhooking.edits]), ...unhooking.plugins];
  return {
    changes: changes.map((change) =>
      change.after === undefined
        ? { ...change, createdPath: readCreatedPath(backupStoreOf(change.path), change.path) }
        : { ...change, after: readOriginalContent(backupStoreOf(change.path), change) ?? change.after },
    ),
    skipped,
    notes: [...dropped, ...notes, ...(named || options.client ? [] : wrappedElsewhere(selection))],
  };
}
