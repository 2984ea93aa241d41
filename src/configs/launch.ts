// How an entry says what to run, in each of the shapes that clients use.

import { asArray, asString, isObject, type Json, type JsonObject } from '../base/json.ts';
import type { Layout } from '../model/clients/client.ts';
import { URL_KEYS } from '../model/clients/entry-keys.ts';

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
