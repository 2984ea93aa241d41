import { UserError } from '../base/errors.ts';
import { realPath } from '../base/files.ts';
import { shellWord } from '../base/printable.ts';
import { otherThanDefault } from '../base/store-dir.ts';
import type { Client } from '../model/clients/client.ts';
import { unknownClient } from '../model/clients/frameworks.ts';
import { clients, findClient } from '../model/clients/index.ts';
import type { ConfigFile } from './config-file.ts';
import { type LoadedConfigs, loadConfigs } from './configured.ts';
import { discoverConfigs, isSameFile } from './discover.ts';
import { type HookRegistration, readHookRegistrations } from './hooks/registration.ts';
import { type PluginServer, readPluginServers } from './plugins/index.ts';
import { type ConfiguredServer, layersHere } from './server.ts';

export interface SelectionOptions {
  config?: string[];
  client?: string;
  server?: string[];
  skip?: string[];
  store?: string;
}

export interface ConfigSelection extends LoadedConfigs {
  options: SelectionOptions;
  /** What their clients also have from plugins, extensions and connectors. */
  pluginServers: PluginServer[];
  /** Of every client that has hooks, whichever files and clients were chosen. */
  hookRegistrations: HookRegistration[];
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

export function loadSelection(options: SelectionOptions): ConfigSelection {
  const client = chosenClient(options.client);
  if (client && !client.layout && !options.config) {
    const known = clients.flatMap(({ id, layout }) => (layout ? id : [])).join(', ');
    throw new UserError(
      `no config file is known for the client "${options.client}". Name one with --config, or choose from: ${known}.`,
    );
  }
  const loaded = loadConfigs({ files: options.config, client, everywhere: true });
  const { cwd, named, configs, faults, servers } = loaded;
  if (named && faults[0]) throw new UserError(faults[0]);
  // A file that lies where no client looks for it, such as a copy, is not loaded beside this user's plugins.
  const paths = configs.map(({ path }) => realPath(path));
  const isLoadedBy = (reader: Client) =>
    !named || discoverConfigs(cwd, [reader]).some((file) => paths.includes(realPath(file)));
  const pluginServers = readPluginServers((client ? [client] : clients).filter(isLoadedBy), loaded);
  checkNames(options, [...servers, ...pluginServers]);
  return { ...loaded, options, pluginServers, hookRegistrations: readHookRegistrations(cwd) };
}

/** The hooks that a command is about: those in the files that it names, or else those of its clients. */
export function selectedHooks({ hookRegistrations, named, configs, options }: ConfigSelection) {
  return hookRegistrations.filter(({ client, path, isOnMachine }) => {
    if (named) return configs.some((config) => isSameFile(config.path, path));
    return options.client ? chosenClient(options.client) === client : isOnMachine;
  });
}

/** A command of this product, aimed at the same files and store. */
export function commandFor({ config = [], client, store }: SelectionOptions, words: string): string {
  const options = [...config.map((file) => ['--config', file]), ['--client', client], ['--store', store]];
  const given = options.flatMap(([flag, value]) =>
    value === undefined ? [] : `${flag} ${shellWord(value)}`,
  );
  return ['mcp-attrib', words.trim(), ...given].join(' ');
}

export const unwrapCommandFor = ({ name, source }: ConfiguredServer, options: SelectionOptions) =>
  commandFor({ ...options, config: [source] }, `uninstall --server ${shellWord(name)}`);

export const loginCommandFor = ({ name, source }: ConfiguredServer, store: string) =>
  commandFor({ config: [source], store: otherThanDefault(store) }, `login ${shellWord(name)}`);

/** Whether a project's file that the user did not name has a say in how the server starts. */
export const isFromProject = (selection: ConfigSelection, server: ConfiguredServer) =>
  layersHere(server).some(
    ({ config }) => config.project !== undefined && !(selection.named && selection.configs.includes(config)),
  );

/** A project's file that the user did not name may hold someone else's commands. */
export const isUnnamedProjectFile = ({ named }: ConfigSelection, config: ConfigFile) =>
  !named && config.project !== undefined;
