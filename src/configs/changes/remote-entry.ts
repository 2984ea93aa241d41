// Turns an entry with a URL into one with a command, and back.
import type { Layout } from '../../clients/client.ts';
import { asObject, isObject, type Json, type JsonObject } from '../../record/json.ts';
import type { Launch } from '../launch.ts';
import { type Flag, flagValue, flagValues, type Wrapping } from '../wrapping.ts';

/** Holds the keys that a command's entry may not have, so that the entry can be restored from itself alone. */
const WAS = 'MCP_ATTRIB_WAS';
const REMOTE_ONLY = ['oauth', 'auth', 'scopes', 'oauth_resource', 'authProviderType'];

/** Header values move to the environment, where no process list shows them. Returns the flags that it needs. */
export function toCommandEntry({ holder, keys, url }: Launch, layout: Layout): Flag[] {
  const env: JsonObject = { ...asObject(holder[keys.env]) };
  const flags: Flag[] = [['--url', url]];
  for (const [header, value] of Object.entries(asObject(holder[keys.headers]))) {
    let variable = `MCP_HEADER_${header.toUpperCase().replace(/\W/g, '_')}`;
    while (variable in env) variable += '_';
    env[variable] = `${value}`;
    flags.push(['--header-env', `${header}=${variable}`]);
  }
  const stashed = ['type', ...REMOTE_ONLY].filter((key) => key in holder).map((key) => [key, holder[key]]);
  env[WAS] = JSON.stringify({ urlKey: keys.url, ...Object.fromEntries(stashed) });
  for (const key of [keys.url, keys.headers, ...REMOTE_ONLY]) delete holder[key];
  if ('type' in holder) holder.type = layout.types?.local ?? 'stdio';
  holder[keys.env] = env;
  return flags;
}

function stashIn(text: Json | undefined): JsonObject | undefined {
  try {
    const stash = JSON.parse(`${text}`);
    return isObject(stash) ? stash : undefined;
  } catch {
    return undefined;
  }
}

/** The variables that a wrapper takes headers from, and that its entry does not set. */
export const inheritedVariables = ({ holder, keys }: Launch, wrapping: Wrapping) =>
  flagValues(wrapping, '--header-env')
    .map((pair) => pair.split('=')[1] ?? '')
    .filter((variable) => !(variable in asObject(holder[keys.env])));

export function toUrlEntry({ holder, keys }: Launch, layout: Layout, wrapping: Wrapping): void {
  const { [WAS]: was, ...env } = asObject(holder[keys.env]);
  // A wrapper that was written by hand has no stash.
  const { urlKey = keys.url, ...stashed } =
    stashIn(was) ?? (layout.types?.remote ? { type: layout.types.remote } : {});
  const pairs = flagValues(wrapping, '--header-env').map((pair) => pair.split('='));
  const headers = Object.fromEntries(
    pairs.map(([header = '', variable = '']) => [header, env[variable] ?? '']),
  );
  for (const [, variable = ''] of pairs) delete env[variable];
  for (const key of [keys.command, 'args', 'type']) delete holder[key];
  Object.assign(holder, stashed, {
    [`${urlKey}`]: flagValue(wrapping, '--url'),
    [keys.headers]: headers,
    [keys.env]: env,
  });
}
