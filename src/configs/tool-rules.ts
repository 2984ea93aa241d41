// The places where a client's files name a server's tools. A prefix changes those names.

import { asObject, isObject, type Json, type JsonObject } from '../base/json.ts';
import type { ToolFilter } from '../model/catalog.ts';
import type { RuleList } from '../model/clients/client.ts';
import { HIDING_LISTS, SHOWING_LISTS, TOOL_LISTS } from '../model/clients/entry-keys.ts';
import type { ConfigEntry, ConfigFile } from './config-file.ts';

const ENTRY_LISTS: RuleList[] = TOOL_LISTS.map((at) => ({ at, stem: () => '' }));
const WHOLE_SERVER = /^\.?\*?\)?$/;

export interface ToolRule {
  list: RuleList;
  text: string;
  /** The part of `text` that stands for the server, if it starts with one. */
  stem?: string;
  /** Where the rule is the key of a map, its value. */
  setting?: Json;
  rewrite(text: string): void;
}

function rulesAt(parent: JsonObject, key: string, list: RuleList): Omit<ToolRule, 'stem'>[] {
  const found = parent[key];
  const item = (holder: object, at: string | number, text: Json) =>
    typeof text === 'string'
      ? [{ list, text, rewrite: (next: string) => void Reflect.set(holder, at, next) }]
      : [];
  if (Array.isArray(found)) return found.flatMap((text, index) => item(found, index, text));
  if (!isObject(found)) return item(parent, key, found ?? null);
  // The order of a map's rules can decide which wins, so a renamed key keeps its place.
  const members = Object.entries(found);
  return members.map((member) => ({
    list,
    text: member[0],
    setting: member[1],
    rewrite(next) {
      member[0] = next;
      parent[key] = Object.fromEntries(members);
    },
  }));
}

/** The rules in these lists. A rule such as `db_old_drop` is left out for `db` if `db_old` is among `servers`. */
export function rulesIn(
  root: JsonObject,
  lists: RuleList[] = [],
  server = '',
  servers: ConfigEntry[] = [],
): ToolRule[] {
  return lists.flatMap((list) => {
    const keys = list.at.split('.');
    let parents = [root];
    for (const key of keys.slice(0, -1)) {
      const children = (parent: JsonObject) =>
        key === '*' ? Object.values(parent) : [parent[key === '$server' ? server : key]];
      parents = parents
        .flatMap(children)
        .filter((child) => typeof child === 'object' && child) as JsonObject[];
    }
    const stem = list.stem(server);
    const longerStems = servers
      .map(({ name }) => list.stem(name))
      .filter((other) => other.length > stem.length);
    return parents
      .filter((parent) => list.where?.(parent, server) ?? true)
      .flatMap((parent) => rulesAt(parent, keys.at(-1) as string, list))
      .filter(({ text }) => !longerStems.some((other) => text.startsWith(other)))
      .map((rule) => ({ ...rule, stem: rule.text.startsWith(stem) ? stem : undefined }));
  });
}

export const entryRules = (entry: JsonObject) => rulesIn(entry, ENTRY_LISTS);

/** The tool or pattern that a rule names, without `prefix`. Undefined if it does not name one so. */
export function ownName({ text, stem }: ToolRule, prefix: string): string | undefined {
  const exposed = stem === undefined ? '' : text.slice(stem.length);
  return !WHOLE_SERVER.test(exposed) && exposed.startsWith(prefix) ? exposed.slice(prefix.length) : undefined;
}

/** The rule once the server's prefix has changed, if it names one of its tools. */
export function renamed(rule: ToolRule, from: string, to: string): string | undefined {
  const name = ownName(rule, from);
  return name === undefined ? undefined : `${rule.stem}${to}${name}`;
}

export function restricts({ list, setting }: ToolRule): boolean {
  if (setting === undefined) return list.restricts ?? false;
  return setting !== true && setting !== 'allow' && asObject(setting).default !== 'allow';
}

/** The tools that the client filters out, under the server's own names, as `wrap --hide` and `--only` take them. */
export function filterOf(entry: JsonObject, outer: ToolRule[], prefix: string): ToolFilter {
  const namesIn = (rules: ToolRule[]) =>
    rules.flatMap((rule) =>
      rule.text === `${rule.stem}*` ? '*' : (ownName(rule, prefix)?.split('(')[0] ?? []),
    );
  const listed = (keys: string[]) =>
    entryRules(entry).filter(({ list, setting }) => setting === undefined && keys.includes(list.at));
  const only = namesIn(listed(SHOWING_LISTS));
  // Goose writes an empty `available_tools` for "all of them". The other clients mean "none".
  const showsNone =
    only.length === 0 && SHOWING_LISTS.some((key) => key !== 'available_tools' && Array.isArray(entry[key]));
  const filtering = outer.filter(({ list }) => list.filters);
  // If any rule turns one of the server's tools back on, no tool is known to be hidden.
  const turnedOff = outer.some((rule) => rule.stem !== undefined && rule.setting === true)
    ? []
    : filtering.filter(({ setting }) => setting === false);
  return {
    hide: showsNone ? ['*'] : namesIn([...listed(HIDING_LISTS), ...turnedOff]),
    only: only.includes('*') ? [] : only,
  };
}

/** The rules about a server that its own file holds outside its entry. */
export const outerRules = ({ value, layout, entries }: ConfigFile, server: string) =>
  rulesIn(value, layout.rules, server, entries);
