// An entry as the client understands it: variables filled in, and our wrapper seen through.
import { resolve } from 'node:path';
import { sanitisePrefix } from '../collisions/prefix.ts';
import { asObject, type Json } from '../record/json.ts';
import { knownSecrets } from '../record/known-secrets.ts';
import type { ConfigFile, Entry } from './config-file.ts';
import { type Launch, launchOf } from './launch.ts';
import { filterOf, outerRules, type ToolFilter } from './tool-rules.ts';
import { expander, referenceIn } from './variables.ts';
import { flagValue, headerVariables, type Wrapping, wrappingOf } from './wrapping.ts';

export interface ConfiguredServer {
  name: string;
  /** The profile of the client that reads `source`. Of several, the usual one. */
  client: string | undefined;
  source: string;
  /** Absent for a user's own entry. */
  project?: string;
  /** As the wrapper applies it. */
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
}

export interface Server extends ConfiguredServer {
  config: ConfigFile;
  entry: Entry;
  /** What it runs, as written. */
  launch: Launch;
  wrapping?: Wrapping;
  /** The server's own, without the wrapper. Empty if it is remote or built into the client. */
  command: string[];
  env: Record<string, string>;
  filter: ToolFilter;
  expand(text: string): string;
}

export const canRun = ({ command, remote }: Server) => remote || command.length > 0;

const textsOf = (map: Json | undefined, change: (text: string) => string | undefined) =>
  Object.fromEntries(
    Object.entries(asObject(map)).flatMap(([key, value]) => {
      const text = value === null ? undefined : change(`${value}`);
      return text === undefined ? [] : [[key, text]];
    }),
  );

function serverOf(config: ConfigFile, entry: Entry, cwd: string): Server {
  const { name, value, project } = entry;
  const expand = expander(config.layout.variables, project ?? cwd);
  const launch = launchOf(value, config.layout);
  const { holder, keys, words } = launch;
  const wrapping = wrappingOf(words);
  const command = (wrapping?.inner ?? words).map((word) => expand(`${word}`));
  const env = textsOf(holder[keys.env], expand);
  const writtenUrl = flagValue(wrapping, '--url') ?? launch.url;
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
  return {
    name,
    client: config.clients[0]?.id ?? flagValue(wrapping, '--client'),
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
  };
}

/** Every entry of these files. One file of a client can turn off an entry of another. */
export function serversIn(configs: ConfigFile[], cwd: string): Server[] {
  return configs.flatMap((config) => {
    const siblings = configs.filter(({ layout }) => layout === config.layout);
    return config.entries.map((entry) => {
      const server = serverOf(config, entry, cwd);
      server.disabled ||= siblings.some(({ value }) =>
        config.layout.switchesOff?.(value, entry.name, entry.project ?? cwd),
      );
      return server;
    });
  });
}
