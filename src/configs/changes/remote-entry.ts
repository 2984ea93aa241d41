// Turns an entry with a URL into one with a command, and back.

import type { Layout } from '../../clients/client.ts';
import { asArray, asObject, isObject, type Json, type JsonObject } from '../../record/json.ts';
import type { Flag } from '../../relay/options.ts';
import type { Launch } from '../launch.ts';
import { flagValue, headerVariables, type Wrapping } from '../wrapping.ts';

/** Holds the keys that a command's entry may not have, so that the entry can be restored from itself alone. */
const WAS = 'MCP_ATTRIB_WAS';
const REMOTE_ONLY = ['oauth', 'auth', 'scopes', 'oauth_resource', 'authProviderType'];

/** Header values move to the environment, where no process list shows them. Returns the flags that it needs. */
export function toCommandEntry({ holder, keys, url, bearerVariable }: Launch, layout: Layout): Flag[] {
  const env: JsonObject = { ...asObject(holder[keys.env]) };
  const flags: Flag[] = [['--url', url]];
  for (const [header, value] of Object.entries(asObject(holder[keys.headers]))) {
    let variable = `MCP_HEADER_${header.toUpperCase().replace(/\W/g, '_')}`;
    while (variable in env) variable += '_';
    env[variable] = `${value}`;
    flags.push(['--header-env', `${header}=${variable}`]);
  }
  if (layout.bearer && bearerVariable) {
    const { key, inherited } = layout.bearer;
    delete holder[key];
    holder[inherited] = [...asArray(holder[inherited]), bearerVariable];
    flags.push(['--bearer-env', bearerVariable]);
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

/** A variable that a wrapper takes a header from, and that an entry with a URL could not stand in for. */
export function strandedVariable({ holder, keys }: Launch, layout: Layout, wrapping: Wrapping) {
  const env = asObject(holder[keys.env]);
  const bearer = flagValue(wrapping, '--bearer-env');
  if (bearer && (!layout.bearer || bearer in env)) return bearer;
  return Object.values(headerVariables(wrapping)).find((variable) => !(variable in env));
}

export function toUrlEntry({ holder, keys }: Launch, layout: Layout, wrapping: Wrapping): void {
  const { [WAS]: was, ...env } = asObject(holder[keys.env]);
  // A wrapper that was written by hand has no stash.
  const { urlKey = keys.url, ...stashed } =
    stashIn(was) ?? (layout.types?.remote ? { type: layout.types.remote } : {});
  const pairs = Object.entries(headerVariables(wrapping));
  const headers = Object.fromEntries(pairs.map(([header, variable]) => [header, env[variable] ?? '']));
  for (const [, variable] of pairs) delete env[variable];
  const bearerVariable = flagValue(wrapping, '--bearer-env');
  if (layout.bearer && bearerVariable) {
    delete holder[layout.bearer.inherited];
    stashed[layout.bearer.key] = bearerVariable;
  }
  for (const key of [keys.command, 'args', 'type']) delete holder[key];
  Object.assign(holder, stashed, {
    [`${urlKey}`]: flagValue(wrapping, '--url'),
    [keys.headers]: headers,
    [keys.env]: env,
  });
}
