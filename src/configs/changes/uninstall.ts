import { groupBy } from '../../collisions/group-by.ts';
import { storeDir } from '../../log/store.ts';
import type { Json, JsonObject } from '../../record/json.ts';
import { shellWord } from '../../record/printable.ts';
import { type ConfigFile, configOf } from '../config-file.ts';
import { configuredServers } from '../configured.ts';
import { distinctFiles } from '../discover.ts';
import { parseDocument } from '../document.ts';
import { sameValue } from '../formats/align.ts';
import { launchOf, setWords } from '../launch.ts';
import { isPicked, type Selection } from '../selection.ts';
import type { Server } from '../server.ts';
import { type Wrapping, wrappingOf } from '../wrapping.ts';
import { backedUpConfigs, backupsOf } from './backups.ts';
import { sharedWithTeam } from './obstacles.ts';
import { type FileChange, type LeftAlone, type Plan, planOf, type Step } from './plan.ts';
import { strandedVariable, toUrlEntry } from './remote-entry.ts';
import { contentOf } from './write.ts';

interface Version {
  config: ConfigFile;
  became(content: string): boolean;
}

/** Newest first. Backups only refine the result, so one that cannot be read ends the search. */
function* earlierVersions(store: string, { path, clients }: ConfigFile): Generator<Version> {
  try {
    for (const { content, became } of backupsOf(store, path))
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

function unwrapEntry(
  entry: JsonObject,
  { config: { layout }, remote }: Server,
  wrapping: Wrapping,
  original: JsonObject = {},
): void {
  const launch = launchOf(entry, layout);
  const { holder, keys } = launch;
  if (remote) toUrlEntry(launch, layout, wrapping);
  else setWords(launch, layout, wrapping.inner);
  // An empty list and a missing one look the same once wrapped. Only a backup knows which it was.
  for (const key of remote ? [keys.env, keys.headers] : layout.needsArgs ? [] : ['args']) {
    if (!isEmpty(holder[key])) continue;
    if (isEmpty(original[key])) holder[key] = original[key] as Json;
    else delete holder[key];
  }
}

/** If only `install` has touched the file since it said the same, the bytes that it had then. */
function originalContent(store: string, { config, value }: FileChange): string | undefined {
  let content = contentOf(config);
  for (const version of earlierVersions(store, config)) {
    if (!version.became(content)) continue;
    content = contentOf(version.config);
    if (sameValue(version.config.value, value)) return content;
  }
  return undefined;
}

function wrappedElsewhere(store: string, { configs }: Selection): string[] {
  const seen = configs.map(({ path }) => path);
  const files = distinctFiles([...seen, ...backedUpConfigs(store)]).slice(seen.length);
  const sources = new Set(
    configuredServers({ files }).flatMap(({ wrapped, source }) => (wrapped ? source : [])),
  );
  return [...sources].map(
    (file) => `Another file still has wrapped servers. To restore it, add --config ${shellWord(file)}`,
  );
}

export function planUninstall(selection: Selection): Plan {
  const { options, cwd, named, client } = selection;
  const store = storeDir(options.store);
  const wrapped = selection.servers.filter(({ name, wrapped }) => wrapped && isPicked(options, name));
  const steps: Step[] = [];
  const left: LeftAlone[] = [];
  for (const [config, servers] of groupBy(wrapped, ({ config }) => config)) {
    const originals = originalsOf(store, servers, config);
    for (const server of servers) {
      const wrapping = server.wrapping as Wrapping;
      const variable = strandedVariable(server.launch, config.layout, wrapping);
      const reason =
        sharedWithTeam(selection, config) ??
        (variable &&
          `its header comes from ${variable}, which an entry with a URL would not read. Restore it by hand`);
      if (reason) left.push({ server, reason });
      else
        steps.push({
          server,
          prefix: '',
          apply: (entry) => unwrapEntry(entry, server, wrapping, originals.get(server)),
        });
    }
  }
  const { changes, notes } = planOf(steps, left, cwd);
  return {
    changes: changes.map((change) => ({
      ...change,
      content: originalContent(store, change) ?? change.content,
    })),
    left,
    notes: [...notes, ...(named || client ? [] : wrappedElsewhere(store, selection))],
  };
}
