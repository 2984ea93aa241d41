// What an entry runs, in each of the shapes that clients use, and our wrapper as it appears in that command line.

import { asArray, asString, isObject, type Json, type JsonObject } from '../base/json.ts';
import type { Layout } from '../model/clients/client.ts';
import { URL_KEYS } from '../model/clients/entry-keys.ts';
import { type Flag, splitFlags, valuesOf } from './wrap-flags.ts';

export interface Launch {
  /** The object that holds the keys below: the entry itself, or one nested in it. */
  holder: JsonObject;
  keys: Record<'command' | 'env' | 'url' | 'headers', string>;
  /** The command and its arguments, as written. Empty if there is no command. */
  words: Json[];
  url?: string;
  /** The variable from which the client takes a URL's token. */
  bearerVariable?: string;
}

export function launchOf(entry: JsonObject, { keys: usual = {}, bearer }: Layout): Launch {
  const holder = [entry.transport, entry.command].find(isObject) ?? entry;
  const keys = {
    command: holder === entry.command ? 'path' : (usual.command ?? 'command'),
    env: usual.env ?? 'env',
    url: URL_KEYS.find((key) => holder[key]) ?? usual.url ?? 'url',
    headers: usual.headers ?? 'headers',
  };
  const [command, url] = [holder[keys.command], holder[keys.url]];
  const words = Array.isArray(command) ? command : command ? [command, ...asArray(holder.args)] : [];
  if (words.length > 0) return { holder, keys, words };
  return { holder, keys, words, url: asString(url), bearerVariable: bearer && asString(holder[bearer.key]) };
}

/** Changes the entry in place. */
export function setWords({ holder, keys }: Launch, layout: Layout, words: Json[]): void {
  const [command = '', ...args] = words;
  if (Array.isArray(holder[keys.command]) || (layout.commandList && !holder[keys.command])) {
    holder[keys.command] = words;
    return;
  }
  // Keys are put back in order, so that a new `args` lands beside the command.
  const members = Object.entries({ ...holder, [keys.command]: command });
  for (const key of Object.keys(holder)) delete holder[key];
  for (const [key, value] of members) {
    holder[key] = key === 'args' ? args : value;
    if (key === keys.command) holder.args = args;
  }
}

export interface Wrapping {
  /** The words before `wrap`, such as Node and this product's script. */
  launcher: string[];
  flags: Flag[];
  /** The server's own command and arguments. Empty for a remote server. */
  inner: Json[];
  layers: number;
}

export const OUR_COMMAND = /(?:^|[/\\])(?:mcp-attrib(?:@[\w.-]+|\.cmd)?|cli\.cjs)$/;

/** Unlike the wrapper's own parser this rejects nothing, so that a broken entry can be reported and mended. */
export function wrappingOf(words: Json[]): Wrapping | undefined {
  const at = words.indexOf('wrap');
  const launcher = words.slice(0, at).map(String);
  if (at < 1 || !OUR_COMMAND.test(launcher.at(-1) as string)) return undefined;
  const { flags, command: inner } = splitFlags(words.slice(at + 1));
  if (!flags.some(([flag]) => flag === '--name')) return undefined;
  const nested = wrappingOf(inner);
  return {
    launcher,
    flags: [...(nested?.flags ?? []), ...flags],
    inner: nested?.inner ?? inner,
    layers: 1 + (nested?.layers ?? 0),
  };
}

export const flagValues = (wrapping: Wrapping | undefined, wanted: string) =>
  valuesOf(wrapping?.flags ?? [], wanted);

export const flagValue = (wrapping: Wrapping | undefined, wanted: string) =>
  flagValues(wrapping, wanted).at(-1);

/** The variable that each header comes from. */
export const headerVariables = (wrapping: Wrapping | undefined): Record<string, string> =>
  Object.fromEntries(flagValues(wrapping, '--header-env').map((pair) => [...pair.split('='), '']));

/** A remote wrapper's URL as written: among its flags, or in the variable of `env` that they name. */
export function wrappedUrl(wrapping: Wrapping | undefined, env: JsonObject): string | undefined {
  const variable = flagValue(wrapping, '--url-env');
  if (variable === undefined) return flagValue(wrapping, '--url');
  return asString(env[variable]) ?? process.env[variable] ?? `\${${variable}}`;
}
