// Turns an entry with a URL into one with a command, and back.

import { asArray, asObject, isObject, type Json, type JsonObject, tryParseJson } from '../../base/json.ts';
import type { Launch } from '../../configs/launch.ts';
import { flagValue, flagValues, headerVariables, type Wrapping, wrappedUrl } from '../../configs/launch.ts';
import type { Flag } from '../../configs/wrap-flags.ts';
import type { Layout } from '../../model/clients/client.ts';
import { REMOTE_ONLY_KEYS } from '../../model/clients/entry-keys.ts';

/** Holds the keys that a command's entry may not have, so that the entry can be restored from itself alone. */
const WAS = 'MCP_ATTRIB_WAS';
const URL_VARIABLE = 'MCP_ATTRIB_URL';

const isEmptyMap = (value: Json | undefined) => isObject(value) && Object.keys(value).length === 0;

/** Errs towards yes, since moving a harmless URL costs nothing. The client may fill a variable in with a key. */
function mayHoldKey(url: string): boolean {
  const [, , host = '', ...segments] = url.split('/');
  const isWord = (segment: string) =>
    segment.length < 8 || /^[a-z]{1,15}(?:[-_.][a-z]{1,15})*$/.test(segment);
  return /[?#@$%{]/.test(url) || /[\w-]{20}/.test(host) || !segments.every(isWord);
}

/** Every user of a machine can read a command line, so a URL that may hold a key goes to the environment. */
export function urlFlag({ holder, keys }: Launch, url: string): Flag {
  if (!mayHoldKey(url)) return ['--url', url];
  holder[keys.env] = { ...asObject(holder[keys.env]), [URL_VARIABLE]: url };
  return ['--url-env', URL_VARIABLE];
}

/** Header values move to the environment, where no process list shows them. Returns the flags that it needs. */
export function toCommandEntry(launch: Launch, layout: Layout): Flag[] {
  const { holder, keys, url = '', bearerVariable } = launch;
  // An empty map and a missing one look the same once wrapped, so the stash notes which it was.
  const empty = [keys.env, keys.headers].filter((key) => isEmptyMap(holder[key]));
  const flags = [urlFlag(launch, url)];
  const env: JsonObject = { ...asObject(holder[keys.env]) };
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
  const stashed = [
    ...['type', ...REMOTE_ONLY_KEYS].filter((key) => key in holder).map((key) => [key, holder[key]]),
    ...empty.map((key) => [key, {}]),
  ];
  env[WAS] = JSON.stringify({ urlKey: keys.url, ...Object.fromEntries(stashed) });
  for (const key of [keys.url, keys.headers, ...REMOTE_ONLY_KEYS]) delete holder[key];
  if ('type' in holder) holder.type = layout.types?.local ?? 'stdio';
  holder[keys.env] = env;
  return flags;
}

/** A variable that a wrapper takes its URL or a header from, and that an entry with a URL could not stand in for. */
export function strandedVariable({ holder, keys }: Launch, layout: Layout, wrapping: Wrapping) {
  const env = asObject(holder[keys.env]);
  const bearer = flagValue(wrapping, '--bearer-env');
  if (bearer && (!layout.bearer || bearer in env)) return bearer;
  const variables = [...flagValues(wrapping, '--url-env'), ...Object.values(headerVariables(wrapping))];
  return variables.find((variable) => !(variable in env));
}

export function toUrlEntry({ holder, keys }: Launch, layout: Layout, wrapping: Wrapping): void {
  const { [WAS]: was, ...env } = asObject(holder[keys.env]);
  // A wrapper that was written by hand has no stash.
  const stash = tryParseJson(`${was}`);
  const usual: JsonObject = layout.types?.remote ? { type: layout.types.remote } : {};
  const { urlKey = keys.url, ...stashed } = isObject(stash) ? stash : usual;
  const pairs = Object.entries(headerVariables(wrapping));
  const headers = Object.fromEntries(pairs.map(([header, variable]) => [header, env[variable] ?? '']));
  const url = wrappedUrl(wrapping, env);
  for (const variable of [...pairs.map(([, name]) => name), ...flagValues(wrapping, '--url-env')])
    delete env[variable];
  const bearerVariable = flagValue(wrapping, '--bearer-env');
  if (layout.bearer && bearerVariable) {
    delete holder[layout.bearer.inherited];
    stashed[layout.bearer.key] = bearerVariable;
  }
  for (const key of [keys.command, 'args', 'type']) delete holder[key];
  Object.assign(holder, stashed, {
    [`${urlKey}`]: url,
    [keys.headers]: headers,
    [keys.env]: env,
  });
  for (const key of [keys.env, keys.headers])
    if (isEmptyMap(holder[key]) && !(key in stashed)) delete holder[key];
}
