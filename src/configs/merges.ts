// Codex and OpenCode merge the entries of one key, field by field, across their files.

import { Cache } from '../base/cache.ts';
import { distinct, type Group, groupBy } from '../base/collections.ts';
import { realPath } from '../base/files.ts';
import { asObject, isObject, type JsonObject } from '../base/json.ts';
import type { Client } from '../model/clients/client.ts';
import { type ConfigFile, identifyConfig } from './config-file.ts';
import { discoverConfigs } from './discover.ts';
import { tryReadDocument } from './document.ts';
import { type ConfiguredServer, canRun, type Merge, serverOf } from './server.ts';

/** Objects are merged, and any other value of `over` replaces that of `under`. */
function overlay(over: JsonObject, under: JsonObject): JsonObject {
  const own = Object.entries(over).map(([key, value]) => {
    const below = under[key];
    return [key, isObject(value) && isObject(below) ? overlay(value, below) : value];
  });
  return { ...under, ...Object.fromEntries(own) };
}

function mergeOf(layers: Group<ConfiguredServer>, cwd: string, place: string | undefined): Merge {
  const { config, entry } = layers.find(canRun) ?? layers[0];
  const value = layers.map((layer) => layer.entry.value).reduce(overlay);
  // Where a `type` says which kind of server it is, a command left over from another layer is ignored.
  if (value.type !== undefined && value.type === config.layout.types?.remote) delete value.command;
  return { layers, place, server: serverOf(config, { ...entry, value }, cwd) };
}

function linkFor(client: Client, servers: ConfiguredServer[], cwd: string, everywhere: boolean): void {
  const byFile = groupBy(servers, ({ source }) => realPath(source));
  const others = new Cache<ConfiguredServer[]>();
  const read = (file: string) => {
    const document = tryReadDocument(file);
    const config = document && identifyConfig(document, client);
    return config?.entries.map((entry) => serverOf(config, entry, cwd)) ?? [];
  };
  const loadedIn = (folder: string) =>
    discoverConfigs(folder, [client]).flatMap(
      (file) => byFile.get(realPath(file)) ?? others.get(file, () => read(file)),
    );

  const here = loadedIn(cwd);
  const configs = distinct([...servers, ...here].map(({ config }) => config));
  const projectsOf = ({ project, value }: ConfigFile) => [
    project ?? cwd,
    ...Object.keys(asObject(value.projects)),
  ];
  const under = (loaded: ConfiguredServer[], profile?: string) =>
    loaded.filter(({ config }) => (config.profile ?? profile) === profile);
  const places: [string | undefined, ConfiguredServer[]][] = [
    [undefined, under(here)],
    ...distinct(configs.flatMap(({ profile }) => profile ?? [])).map(
      (profile): [string, ConfiguredServer[]] => [`profile ${profile}`, under(here, profile)],
    ),
    ...distinct(everywhere ? configs.flatMap(projectsOf) : [])
      .filter((folder) => folder !== cwd)
      .map((folder): [string, ConfiguredServer[]] => [`project ${folder}`, under(loadedIn(folder))]),
  ];

  const seen = new Set<string>();
  for (const [place, loaded] of places) {
    for (const layers of groupBy(loaded, ({ name }) => name).values()) {
      const identity = JSON.stringify([layers[0].name, ...layers.map(({ source }) => source)]);
      if (layers.length < 2 || seen.has(identity)) continue;
      seen.add(identity);
      const merge = mergeOf(layers, cwd, place);
      for (const layer of layers) {
        layer.merges.push(merge);
        // An entry that the client loads unmerged in the working directory is not given another place's merge.
        if (place === undefined || !under(here).includes(layer)) layer.merged ??= merge.server;
      }
    }
  }
}

/** Fills in `merges` and `merged`. It reads the client's other files too, since the client will. */
export function linkMerges(servers: ConfiguredServer[], cwd: string, everywhere: boolean): void {
  const mergerOf = ({ readers }: ConfiguredServer) => readers.find(({ layout }) => layout?.merges);
  for (const [client, own] of groupBy(servers, mergerOf)) if (client) linkFor(client, own, cwd, everywhere);
}
