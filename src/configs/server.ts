// An entry as its client understands it: which clients load it, and what it starts once its variables are filled in.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Cache } from '../base/cache.ts';
import type { Group } from '../base/collections.ts';
import { asObject, type Json } from '../base/json.ts';
import type { ToolFilter } from '../model/catalog.ts';
import type { Client } from '../model/clients/client.ts';
import { unknownClient } from '../model/clients/frameworks.ts';
import { findClient } from '../model/clients/index.ts';
import { knownSecrets } from '../model/privacy/known-secrets.ts';
import { sanitisePrefix } from '../model/wrap-options.ts';
import type { ConfigEntry, ConfigFile } from './config-file.ts';
import { currentMachine, existingFiles } from './discover.ts';
import { tryReadDocument } from './document.ts';
import {
  flagValue,
  headerVariables,
  type Launch,
  launchOf,
  type Wrapping,
  wrappedUrl,
  wrappingOf,
} from './launch.ts';
import { filterOf, outerRules } from './tool-rules.ts';
import { expander, referenceIn } from './variables.ts';

const hasLeftTraces = ({ layout }: Client) => layout?.traces?.(currentMachine()).some(existsSync);

/**
 * A file's usual reader always counts. Another counts if it has a config of its own among `configs` or has left
 * traces, or if the usual one should have left traces and has not.
 */
function findReadersInUse(config: ConfigFile, configs: ConfigFile[]): Client[] {
  const isUsualUnused = config.usualClients.every((client) => hasLeftTraces(client) === false);
  return config.clients.filter(
    (client) =>
      isUsualUnused ||
      hasLeftTraces(client) ||
      configs.some(({ usualClients }) => usualClients.includes(client)),
  );
}

/** Gives a test of whether a client's own files turn a server off from outside its entry. */
export function readSwitches(client: Client, configs: ConfigFile[], cwd: string) {
  const { switchesOff, settingsFiles } = client.layout ?? {};
  const settings = (settingsFiles?.(currentMachine(), cwd) ?? []).flatMap(existingFiles);
  const documents = [
    ...configs.filter(({ clients }) => clients.includes(client)),
    ...settings.flatMap((file) => tryReadDocument(file) ?? []),
  ];
  return (server: string, project = cwd) =>
    documents.some(({ value }) => switchesOff?.(value, server, project));
}

export interface ConfiguredServer {
  name: string;
  /** The profile of the client that reads `source`. Of several, the usual one. */
  client: string | undefined;
  source: string;
  /** Absent for a user's own entry. */
  project?: string;
  /** Sanitised, as the wrapper applies it. */
  prefix?: string;
  wrapped: boolean;
  /** The wrapper's `--args`, if it has one. */
  args?: 'summary' | 'keys';
  disabled: boolean;
  remote: boolean;
  /** With variables filled in, as are the headers. */
  url?: string;
  headers: Record<string, string>;
  /** The config that its login is bound to: the wrapper's `--source`, or what `install` would write there. */
  loginSource?: string;
  secrets: string[];
  config: ConfigFile;
  entry: ConfigEntry;
  /** What it runs, as written. */
  launch: Launch;
  wrapping?: Wrapping;
  /** The server's own command and arguments, without the wrapper. Empty if it is remote or built into the client. */
  command: string[];
  env: Record<string, string>;
  filter: ToolFilter;
  expand(text: string): string;
  /** The clients in use that load it. Never empty. */
  readers: Client[];
  /** Each place where its client merges it with other entries of its key. */
  merges: Merge[];
  /** The result of the merge that applies in the working directory, or else of its first merge elsewhere. */
  merged?: ConfiguredServer;
}

/** Entries of one key that a client makes into one, field by field. */
export interface Merge {
  /** Each overrides those after it. */
  layers: Group<ConfiguredServer>;
  server: ConfiguredServer;
  /** Such as "project /src/app" or "profile work". Absent for the working directory. */
  place?: string;
}

/** The server as its client finally has it. */
export const finalServer = (server: ConfiguredServer) => server.merged ?? server;

/** The entries that are merged into its final form. */
export const layersHere = (server: ConfiguredServer): ConfiguredServer[] =>
  server.merges.find((merge) => merge.server === server.merged)?.layers ?? [server];

/** The fields by which the store knows this entry. */
export const originOf = ({ name, source, project }: ConfiguredServer) => ({
  server_name: name,
  source,
  entry_project: project,
});

export const canRun = ({ command, remote }: ConfiguredServer) => remote || command.length > 0;

const textsOf = (map: Json | undefined, change: (text: string) => string | undefined) =>
  Object.fromEntries(
    Object.entries(asObject(map)).flatMap(([key, value]) => {
      const text = value === null ? undefined : change(`${value}`);
      return text === undefined ? [] : [[key, text]];
    }),
  );

export function serverOf(config: ConfigFile, entry: ConfigEntry, cwd: string): ConfiguredServer {
  const { name, value, project } = entry;
  const expand = expander(config.layout.variables, project ?? cwd);
  const launch = launchOf(value, config.layout);
  const { holder, keys, words } = launch;
  const wrapping = wrappingOf(words);
  const command = (wrapping?.inner ?? words).map((word) => expand(`${word}`));
  const env = textsOf(holder[keys.env], expand);
  const writtenUrl = wrappedUrl(wrapping, asObject(holder[keys.env])) ?? launch.url;
  const url = writtenUrl && expand(writtenUrl);

  const variable = (name: string) => env[name] ?? process.env[name];
  const token = variable(flagValue(wrapping, '--bearer-env') ?? launch.bearerVariable ?? '');
  const headers = {
    ...textsOf(holder[keys.headers] ?? asObject(holder.requestOptions).headers, expand),
    ...textsOf(holder.env_http_headers ?? headerVariables(wrapping), variable),
    ...(token && { Authorization: `Bearer ${token}` }),
  };

  const writtenSource = flagValue(wrapping, '--source');
  const writtenPrefix = expand(flagValue(wrapping, '--prefix') ?? '');
  const prefix = writtenPrefix && !referenceIn(writtenPrefix) ? sanitisePrefix(writtenPrefix) : undefined;
  const client = config.clients[0]?.id ?? flagValue(wrapping, '--client');
  return {
    name,
    client,
    source: config.path,
    project,
    prefix,
    wrapped: wrapping !== undefined,
    args: (['summary', 'keys'] as const).find((mode) => mode === flagValue(wrapping, '--args')),
    disabled: value.disabled === true || value.enabled === false,
    remote: url !== undefined,
    url,
    headers,
    loginSource: wrapping ? writtenSource && resolve(project ?? cwd, expand(writtenSource)) : config.path,
    secrets: knownSecrets({ ...env, ...headers }, [...command, url ?? '']),
    config,
    entry,
    launch,
    wrapping,
    command,
    env,
    filter: filterOf(value, outerRules(config, name), prefix ?? ''),
    expand,
    readers: [findClient(client) ?? unknownClient],
    merges: [],
  };
}

/**
 * Every entry of these files, for the `chosen` client or else for each that is in use. One file of a client can
 * turn off an entry of another.
 */
export function loadServers(configs: ConfigFile[], cwd: string, chosen?: Client): ConfiguredServer[] {
  const switches = new Cache<ReturnType<typeof readSwitches>>();
  return configs.flatMap((config) => {
    const inUse = chosen ? [chosen] : findReadersInUse(config, configs);
    return config.entries.map((entry) => {
      const server = serverOf(config, entry, cwd);
      const readers = inUse.length > 0 ? inUse : server.readers;
      const loading = readers.filter(
        (client) =>
          !switches.get(client.id, () => readSwitches(client, configs, cwd))(entry.name, entry.project),
      );
      return loading.length > 0 ? { ...server, readers: loading } : { ...server, readers, disabled: true };
    });
  });
}
