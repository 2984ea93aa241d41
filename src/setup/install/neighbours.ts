// The other entries that an entry's clients read, also where `--config` or `--client` leaves their files out.

import { isAbsolute } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { readConfig } from '../../configs/config-file.ts';
import {
  clientsReading,
  currentMachine,
  discoverConfigs,
  distinctFiles,
  projectFolders,
} from '../../configs/discover.ts';
import { readDocument } from '../../configs/document.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import { type Server, serversIn } from '../../configs/server.ts';
import type { Client } from '../../model/clients/client.ts';
import { findClient } from '../../model/clients/index.ts';
import { RULE_PLACES } from '../../model/clients/rule-places.ts';

/** Whatever `--client` says, the clients that read this path will apply their rules. */
export const readersOf = ({ client, config, source }: Server): Client[] =>
  distinct([findClient(client) ?? [], config.clients, clientsReading(source)].flat());

export const isSameEntry = (a: Server, b: Server) =>
  a.name === b.name && a.project === b.project && distinctFiles([a.source, b.source]).length === 1;

/** A file that cannot be read here gives its client no entries either. */
export function readIfSound<T>(files: string[], read: (file: string) => T): T[] {
  return files.flatMap((file) => {
    try {
      return [read(file)];
    } catch {
      return [];
    }
  });
}

const foldersIn = (map: JsonObject) => Object.keys(map).filter((key) => isAbsolute(key));

/** A user's entry runs in this project and in each that its clients remember. */
function readProjects(server: Server, cwd: string): string[] {
  const { project, config } = server;
  const here = projectFolders(cwd);
  if (project) return distinct([project, ...(cwd.startsWith(project) ? here : [])]);
  const lists = readersOf(server).flatMap(
    ({ id }) => RULE_PLACES[id]?.projectLists?.(currentMachine()) ?? [],
  );
  const listed = readIfSound(lists, readDocument).flatMap(({ value }) =>
    foldersIn(asObject(value.projects ?? value)),
  );
  return distinct([...here, ...foldersIn(asObject(config.value.projects)), ...listed]);
}

export interface Neighbourhood {
  /** The folders in which its clients may run the entry. */
  projects: string[];
  /** The files that hold the entries. */
  configs: string[];
  byName: Map<string, Server[]>;
}

const alreadyRead = new WeakMap<ConfigSelection, Map<string, Neighbourhood>>();

/** The entries of one file and project share one, which is read once. */
export function readNeighbourhood(server: Server, selection: ConfigSelection): Neighbourhood {
  const known = alreadyRead.get(selection) ?? new Map<string, Neighbourhood>();
  const key = `${server.source}\n${server.project}\n${server.client}`;
  let found = known.get(key);
  if (!found) {
    const projects = readProjects(server, selection.cwd);
    const readers = readersOf(server);
    const files = distinct(projects.flatMap((folder) => discoverConfigs(folder, readers)));
    const configs = distinctFiles([server.source, ...files]);
    const servers = serversIn(readIfSound(configs, readConfig), selection.cwd);
    found = { projects, configs, byName: groupBy(servers, ({ name }) => name) };
    alreadyRead.set(selection, known.set(key, found));
  }
  return found;
}

/** The other entries of its key that a client may have at the same time. */
export function readNamesakes(server: Server, selection: ConfigSelection): Server[] {
  const { byName, projects } = readNeighbourhood(server, selection);
  return (byName.get(server.name) ?? []).filter(
    (other) =>
      !isSameEntry(server, other) && (other.project === undefined || projects.includes(other.project)),
  );
}
