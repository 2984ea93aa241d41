// An entry as the client understands it: variables filled in, and our wrapper seen through.
import { sanitisePrefix } from '../collisions/prefix.ts';
import { asObject, asString, type Json } from '../record/json.ts';
import { knownSecrets } from '../record/known-secrets.ts';
import type { ConfigFile, Entry } from './config-file.ts';
import { launchOf } from './launch.ts';
import { filterOf, outerRules, type ToolFilter } from './tool-rules.ts';
import { expander, referenceIn } from './variables.ts';
import { flagValue, flagValues, type Wrapping, wrappingOf } from './wrapping.ts';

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
  secrets: string[];
}

export interface Server extends ConfiguredServer {
  config: ConfigFile;
  entry: Entry;
  wrapping?: Wrapping;
  /** The server's own, without the wrapper. Empty if it is remote or built into the client. */
  command: string[];
  env: Record<string, string>;
  filter: ToolFilter;
  expand(text: string): string;
}

const textsOf = (map: Json | undefined, change: (text: string) => string | undefined) =>
  Object.fromEntries(
    Object.entries(asObject(map)).flatMap(([key, value]) => {
      const text = value === null ? undefined : change(`${value}`);
      return text === undefined ? [] : [[key, text]];
    }),
  );

export function serverOf(config: ConfigFile, entry: Entry, cwd: string): Server {
  const { name, value, project } = entry;
  const expand = expander(config.layout.variables, project ?? cwd);
  const { holder, keys, words, url: plainUrl } = launchOf(value, config.layout);
  const wrapping = wrappingOf(words);
  const command = (wrapping?.inner ?? words).map((word) => expand(`${word}`));
  const env = textsOf(holder[keys.env], expand);
  const writtenUrl = flagValue(wrapping, '--url') ?? plainUrl;
  const url = writtenUrl && expand(writtenUrl);

  const variable = (name: string) => env[name] ?? process.env[name];
  const token = variable(asString(holder.bearer_token_env_var) ?? '');
  const headerEnv = flagValues(wrapping, '--header-env').map((pair) => pair.split('='));
  const headers = {
    ...textsOf(holder[keys.headers] ?? asObject(holder.requestOptions).headers, expand),
    ...textsOf(holder.env_http_headers ?? Object.fromEntries(headerEnv), variable),
    ...(token && { Authorization: `Bearer ${token}` }),
  };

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
    secrets: knownSecrets({ ...env, ...headers }, [...command, url ?? '']),
    config,
    entry,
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
