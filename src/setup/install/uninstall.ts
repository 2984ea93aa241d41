// Plans an `uninstall`: each entry as it was before its wrapper, and each untouched file as its very bytes.
import { existsSync } from 'node:fs';
import { groupBy } from '../../base/collections.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { shellWord } from '../../base/printable.ts';
import { storeDir } from '../../base/store-dir.ts';
import { listOf } from '../../base/wording.ts';
import { type ConfigFile, configOf, readConfig } from '../../configs/config-file.ts';
import { configuredServers } from '../../configs/configured.ts';
import { distinctFiles } from '../../configs/discover.ts';
import { parseDocument } from '../../configs/document.ts';
import { sameValue } from '../../configs/formats/align.ts';
import { launchOf, setWords } from '../../configs/launch.ts';
import { type ConfigSelection, isPicked } from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import { type Wrapping, wrappingOf } from '../../configs/wrapping.ts';
import { recaller } from '../listing/recalled.ts';
import { findBackups, readBackupFolders } from './backups.ts';
import { mergedWith } from './hindrance.ts';
import { isSameEntry, readIfSound } from './neighbours.ts';
import { restoreNodeOptions } from './node-options.ts';
import { sharedWithTeam } from './obstacles.ts';
import { type FileChange, type LeftAlone, type Plan, planOf, type Step } from './plan.ts';
import { strandedVariable, toUrlEntry } from './remote-entry.ts';
import { readContent } from './write.ts';

interface Version {
  config: ConfigFile;
  became(content: string): boolean;
}

/** Newest first. Backups only refine the result, so one that cannot be read ends the search. */
function* earlierVersions(store: string, { path, clients }: ConfigFile): Generator<Version> {
  try {
    for (const { content, became } of findBackups(store, path))
      yield { config: configOf(parseDocument(path, content), clients[0]), became };
  } catch {
    return;
  }
}

/** Each entry as it last was without a wrapper. */
function originalsOf(store: string, servers: Server[], config: ConfigFile): Map<Server, JsonObject> {
  const originals = new Map<Server, JsonObject>();
  for (const version of earlierVersions(store, config)) {
    for (const server of servers.filter((server) => !originals.has(server))) {
      const entry = version.config.entries.find(
        ({ name, project }) => name === server.name && project === server.project,
      );
      const launch = entry && launchOf(entry.value, config.layout);
      if (launch && !wrappingOf(launch.words)) originals.set(server, launch.holder);
    }
    if (originals.size === servers.length) break;
  }
  return originals;
}

const isEmpty = (value: Json | undefined) =>
  typeof value === 'object' && Object.keys(value ?? {}).length === 0;

const refusedBesideUrl = ({ config }: Server) => config.layout.refuses?.remote ?? [];

/** Names what the user added for the wrapper of a remote server, where it cannot stay. */
function noteOnDropped(server: Server, wrapping: Wrapping): string[] {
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
  server: Server,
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
  }
  // An empty list and a missing one look the same once wrapped. Only a backup knows which it was.
  for (const key of remote ? [keys.env, keys.headers] : layout.needsArgs && !original ? [] : ['args']) {
    if (!isEmpty(holder[key])) continue;
    if (original && isEmpty(original[key])) holder[key] = original[key] as Json;
    else delete holder[key];
  }
}

/** If only `install` has touched the file since it said the same, the bytes that it had then. */
function originalContent(store: string, { config, value }: FileChange): string | undefined {
  let content = readContent(config);
  for (const version of earlierVersions(store, config)) {
    if (!version.became(content)) continue;
    content = readContent(version.config);
    if (sameValue(version.config.value, value)) return content;
  }
  return undefined;
}

function wrappedElsewhere(store: string, { configs }: ConfigSelection): string[] {
  const seen = configs.map(({ path }) => path);
  const files = distinctFiles([...seen, ...readBackupFolders(store).map(({ config }) => config)]).slice(
    seen.length,
  );
  const sources = new Set(
    configuredServers({ files }).flatMap(({ wrapped, source }) => (wrapped ? source : [])),
  );
  return [...sources].map(
    (file) => `Another file still has wrapped servers. To restore it, add --config ${shellWord(file)}`,
  );
}

function reasonToKeep(server: Server, selection: ConfigSelection): string | undefined {
  const shared = sharedWithTeam(selection, server.config);
  if (shared) return shared;
  const variable = strandedVariable(server.launch, server.config.layout, server.wrapping as Wrapping);
  if (variable)
    return `its wrapper reads ${variable}, which an entry with a URL would not. Restore it by hand`;
  const isUnwrappedToo = (other: Server) =>
    selection.servers.some((it) => isSameEntry(it, other) && !sharedWithTeam(selection, it.config));
  const other = (server.remote ? mergedWith(server, selection) : []).find(
    (other) => other.wrapped && other.remote && !isUnwrappedToo(other),
  );
  const files = [server, other ?? server].map(({ source }) => `--config ${shellWord(source)}`).join(' ');
  return (
    other &&
    `it is merged with another wrapped entry, and a URL cannot stand beside a command. Restore both, with ${files}`
  );
}

/** The backups that `uninstall` no longer needs: their configs are gone, or hold no wrapper. */
export function readSpentBackups(
  store: string,
  { named, client, configs }: ConfigSelection,
): { config: string; folder: string }[] {
  const isSelected = (file: string) => configs.some(({ path }) => distinctFiles([path, file]).length === 1);
  const holdsNoWrapper = ({ entries, layout }: ConfigFile) =>
    !entries.some(({ value }) => wrappingOf(launchOf(value, layout).words));
  return readBackupFolders(store)
    .filter(({ config }) => !(named || client) || isSelected(config))
    .filter(({ config }) => !existsSync(config) || readIfSound([config], readConfig).some(holdsNoWrapper));
}

export function planUninstall(selection: ConfigSelection): Plan {
  const { options, named, client } = selection;
  const store = storeDir(options.store);
  const wrapped = selection.servers.filter(({ name, wrapped }) => wrapped && isPicked(options, name));
  const recall = recaller(store);
  const steps: Step[] = [];
  const left: LeftAlone[] = [];
  for (const [config, servers] of groupBy(wrapped, ({ config }) => config)) {
    const originals = originalsOf(store, servers, config);
    for (const server of servers) {
      const wrapping = server.wrapping as Wrapping;
      const reason = reasonToKeep(server, selection);
      if (reason) left.push({ server, reason });
      else
        steps.push({
          server,
          prefix: '',
          tools: server.prefix ? recall(server) : undefined,
          apply: (entry) => unwrapEntry(entry, server, wrapping, originals.get(server)),
        });
    }
  }
  const { changes, notes } = planOf(steps, left, selection);
  const dropped = steps.flatMap(({ server }) => noteOnDropped(server, server.wrapping as Wrapping));
  return {
    changes: changes.map((change) => ({
      ...change,
      content: originalContent(store, change) ?? change.content,
    })),
    left,
    notes: [...dropped, ...notes, ...(named || client ? [] : wrappedElsewhere(store, selection))],
  };
}
