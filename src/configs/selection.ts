// The configs and servers that a command's options pick.

import { resolve } from 'node:path';
import { errorMessage, UserError } from '../base/errors.ts';
import { shellWord } from '../base/printable.ts';
import { otherThanDefault } from '../base/store-dir.ts';
import type { Client } from '../model/clients/client.ts';
import { unknownClient } from '../model/clients/frameworks.ts';
import { clients, findClient } from '../model/clients/index.ts';
import { type ConfigFile, readConfig } from './config-file.ts';
import { discoverConfigs, distinctFiles, realPath } from './discover.ts';
import { linkMerges } from './merges.ts';
import { type ProvidedServer, readProvidedServers } from './provided/index.ts';
import { layersHere, type Server, serversIn } from './server.ts';

export interface SelectionOptions {
  config?: string[];
  client?: string;
  server?: string[];
  skip?: string[];
  store?: string;
}

export interface ConfigSelection {
  options: SelectionOptions;
  cwd: string;
  client?: Client;
  /** The user gave the files, rather than leaving them to be found. */
  named: boolean;
  configs: ConfigFile[];
  /** Why each of the other files could not be read. */
  faults: string[];
  /** All of them, picked or not. */
  servers: Server[];
  /** What their clients also have from plugins, extensions and connectors. */
  provided: ProvidedServer[];
}

export const chosenClient = (id: string | undefined) =>
  id === undefined ? undefined : (findClient(id) ?? unknownClient);

export const isPicked = ({ server, skip }: SelectionOptions, name: string) =>
  (server?.includes(name) ?? true) && !skip?.includes(name);

export function checkNames({ server = [] }: SelectionOptions, known: { name: string }[]): void {
  const unknown = server.find((wanted) => !known.some(({ name }) => name === wanted));
  if (unknown === undefined) return;
  const names = [...new Set(known.map(({ name }) => name))].join(', ') || 'none';
  throw new UserError(`no server is called "${unknown}". The servers are: ${names}.`);
}

export function select(options: SelectionOptions): ConfigSelection {
  const cwd = process.cwd();
  const client = chosenClient(options.client);
  if (client && !client.layout && !options.config) {
    const known = clients.flatMap(({ id, layout }) => (layout ? id : [])).join(', ');
    throw new UserError(
      `no config file is known for the client "${options.client}". Name one with --config, or choose from: ${known}.`,
    );
  }
  const files = options.config
    ? distinctFiles(options.config.map((file) => resolve(file)))
    : discoverConfigs(cwd, client && [client]);
  const faults: string[] = [];
  const configs = files.flatMap((file) => {
    try {
      return readConfig(file, findClient(options.client));
    } catch (error) {
      if (options.config) throw error;
      faults.push(errorMessage(error));
      return [];
    }
  });
  const servers = serversIn(configs, cwd, client);
  linkMerges(servers, cwd);
  // A file that lies where no client looks for it, such as a copy, is not loaded beside this user's plugins.
  const isLoadedBy = (reader: Client) =>
    !options.config ||
    discoverConfigs(cwd, [reader]).some((file) => files.map(realPath).includes(realPath(file)));
  const provided = readProvidedServers(
    (client ? [client] : clients).filter(isLoadedBy),
    configs,
    servers,
    cwd,
  );
  checkNames(options, [...servers, ...provided]);
  return { options, cwd, client, named: options.config !== undefined, configs, faults, servers, provided };
}

/** A command of this product, aimed at the same files and store. */
export function commandFor({ config = [], client, store }: SelectionOptions, words: string): string {
  const options = [...config.map((file) => ['--config', file]), ['--client', client], ['--store', store]];
  const given = options.flatMap(([flag, value]) =>
    value === undefined ? [] : `${flag} ${shellWord(value)}`,
  );
  return ['mcp-attrib', words.trim(), ...given].join(' ');
}

export const loginCommandFor = ({ name, source }: Server, store: string) =>
  commandFor({ config: [source], store: otherThanDefault(store) }, `login ${shellWord(name)}`);

/** Whether a project's file that was only found lying here has a say in how the server starts. */
export const isFromProject = (selection: ConfigSelection, server: Server) =>
  layersHere(server).some(
    ({ config }) => config.project !== undefined && !(selection.named && selection.configs.includes(config)),
  );

/** A project's file that was only found lying here holds someone else's commands. */
export const isForeign = ({ named }: ConfigSelection, config: ConfigFile) =>
  !named && config.project !== undefined;
