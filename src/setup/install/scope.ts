// An entry's scope: the projects in which it runs, and the configs that its clients read there. It includes the
// files that `--config` or `--client` leaves out, since the clients will read those all the same.

import { isAbsolute } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { loadConfigs } from '../../configs/configured.ts';
import {
  clientsReading,
  currentMachine,
  discoverConfigs,
  distinctFiles,
  isSameFile,
  projectFolders,
} from '../../configs/discover.ts';
import { readObject } from '../../configs/document.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import type { Client } from '../../model/clients/client.ts';
import { findClient } from '../../model/clients/index.ts';
import { isWithin } from '../../model/project.ts';

/** Whatever `--client` says, the clients that read this path will apply their rules. */
export const allReadersOf = ({ client, config, source }: ConfiguredServer): Client[] =>
  distinct([findClient(client) ?? [], config.clients, clientsReading(source)].flat());

export const isSameEntry = (a: ConfiguredServer, b: ConfiguredServer) =>
  a.name === b.name && a.project === b.project && isSameFile(a.source, b.source);

const foldersIn = (map: JsonObject) => Object.keys(map).filter((key) => isAbsolute(key));

/** A user's entry runs in this project and in each that its clients remember. */
function readProjects(server: ConfiguredServer, cwd: string): string[] {
  const { project, config } = server;
  const here = projectFolders(cwd);
  if (project) return distinct([project, ...(isWithin(cwd, project) ? here : [])]);
  const lists = allReadersOf(server).flatMap(
    ({ layout }) => layout?.ruleSearch?.projectLists?.(currentMachine()) ?? [],
  );
  const listed = lists.map(readObject).flatMap((value) => foldersIn(asObject(value.projects ?? value)));
  return distinct([...here, ...foldersIn(asObject(config.value.projects)), ...listed]);
}

export interface EntryScope {
  /** The folders in which its clients may run the entry. */
  projects: string[];
  /** The config files that its clients read in those folders. */
  configs: string[];
  byName: Map<string, ConfiguredServer[]>;
}

const alreadyRead = new WeakMap<ConfigSelection, Map<string, EntryScope>>();

/** The entries of one file and project have the same scope, so it is read once. */
export function readScope(server: ConfiguredServer, selection: ConfigSelection): EntryScope {
  const known = alreadyRead.get(selection) ?? new Map<string, EntryScope>();
  const key = `${server.source}\n${server.project}\n${server.client}`;
  let found = known.get(key);
  if (!found) {
    const projects = readProjects(server, selection.cwd);
    const readers = allReadersOf(server);
    const files = distinct(projects.flatMap((folder) => discoverConfigs(folder, readers)));
    const configs = distinctFiles([server.source, ...files]);
    const { servers } = loadConfigs({ files: configs, cwd: selection.cwd });
    found = { projects, configs, byName: groupBy(servers, ({ name }) => name) };
    alreadyRead.set(selection, known.set(key, found));
  }
  return found;
}

/** The other entries of its key that a client may have at the same time. */
export function readEntriesOfSameKey(
  server: ConfiguredServer,
  selection: ConfigSelection,
): ConfiguredServer[] {
  const { byName, projects } = readScope(server, selection);
  return (byName.get(server.name) ?? []).filter(
    (other) =>
      !isSameEntry(server, other) && (other.project === undefined || projects.includes(other.project)),
  );
}
