// A rule that names a tool stops working, silently, when a prefix renames the tool. No list of the places where
// rules live is complete, so a rename is refused while any file of the client still has only the old name.

import { distinct, groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { listOf } from '../../base/wording.ts';
import { valueAt } from '../../configs/config-file.ts';
import { currentMachine, distinctFiles } from '../../configs/discover.ts';
import { lineAt } from '../../configs/formats/format.ts';
import { masked } from '../../configs/masked.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import { canRun, type Server } from '../../configs/server.ts';
import { entryRules, outerRules, ownName, restricts, rulesIn } from '../../configs/tool-rules.ts';
import type { Tool } from '../../model/catalog.ts';
import type { Client } from '../../model/clients/client.ts';
import { RULE_PLACES } from '../../model/clients/rule-places.ts';
import { shownTools } from '../scan-input.ts';
import { cluesTo, mentionsLeftBehind, type Renaming, type Spelling } from './mentions.ts';
import {
  isSameEntry,
  type Neighbourhood,
  readersOf,
  readNamesakes,
  readNeighbourhood,
} from './neighbours.ts';
import { type RuleFile, readRuleFiles } from './rule-files.ts';
import { type Word, wordsInText, wordsInValue } from './words.ts';

const MAX_LISTED = 20;

export interface Rename {
  server: Server;
  /** Empty for none. */
  prefix: string;
  tools?: Tool[];
}

const placesOf = (server: Server) => readersOf(server).flatMap(({ id }) => RULE_PLACES[id] ?? []);

/** Whether its client may name a tool in a file that is searched, so that the search needs its tools. */
export const isSearchedFor = (server: Server) => placesOf(server).length > 0;

function spellingsOf({ id, naming, layout }: Client, name: string): Spelling[] {
  const stems = [
    ...(layout?.rules?.map(({ stem }) => stem(name)) ?? []),
    ...(RULE_PLACES[id]?.stems?.(name) ?? []),
  ];
  const shown = [naming.toolName, naming.nameInSharedNamespace].flatMap((namer): Spelling[] =>
    namer ? [(tool) => namer({ name }, tool)] : [],
  );
  const inRules = distinct(stems).map(
    (stem): Spelling =>
      (tool) =>
        stem + tool,
  );
  return [...shown, ...inRules].filter((spell) => spell('') !== '');
}

function renamingOf({ server, prefix, tools }: Rename, { byName }: Neighbourhood): Renaming {
  const readers = readersOf(server);
  const spellingsFor = (name: string) => readers.flatMap((client) => spellingsOf(client, name));
  const stemsFor = (name: string) => spellingsFor(name).map((spell) => spell(''));
  const stems = stemsFor(server.name);
  return {
    server: server.name,
    from: server.prefix ?? '',
    to: prefix,
    tools: tools?.map(({ name }) => name),
    spellings: spellingsFor(server.name),
    bareNames: placesOf(server).some(({ bareNames }) => bareNames),
    otherStems: [...byName.keys()]
      .flatMap(stemsFor)
      .filter((other) => stems.some((stem) => other.startsWith(stem) && other !== stem)),
  };
}

function filesToSearch(server: Server, { projects, configs }: Neighbourhood): Iterable<RuleFile> {
  const machine = currentMachine();
  const [readers, places] = [readersOf(server), placesOf(server)];
  const inProject = (folder: string) => [
    ...readers.flatMap(({ layout }) => layout?.ruleFiles?.(machine, folder) ?? []),
    ...places.flatMap(({ project }) => project.map((path) => `${folder}/${path}`)),
  ];
  const patterns = [
    ...configs,
    ...places.flatMap(({ user }) => user(machine)),
    ...projects.flatMap(inProject),
  ];
  return readRuleFiles(
    distinct(patterns),
    places.flatMap(({ skip }) => skip ?? []),
    projects,
  );
}

/** For the file of a renamed entry: its value without the rules that this same change rewrites. */
function withoutCarriedRules({ path, value }: RuleFile, alike: Server[]): JsonObject | undefined {
  const carried = alike.filter(({ source }) => distinctFiles([source, path]).length === 1);
  if (!value || carried.length === 0) return undefined;
  const copy = structuredClone(value);
  for (const { config, entry, name, prefix = '' } of carried) {
    const own = entryRules(valueAt(copy, entry.path) as JsonObject);
    for (const rule of [...own, ...outerRules({ ...config, value: copy }, name)])
      if (ownName(rule, prefix) !== undefined) rule.rewrite('');
  }
  return copy;
}

/** Returns what to say of each mention that a file would be left with. `words` are those of the whole file. */
function mentionFinder(rename: Rename, alike: Server[], selection: ConfigSelection) {
  const { server } = rename;
  const renaming = renamingOf(rename, readNeighbourhood(server, selection));
  const lists = distinct(readersOf(server).flatMap(({ layout }) => layout?.rules ?? []));
  const namesakes = readNamesakes(server, selection).filter(
    (other) => !alike.some((it) => isSameEntry(it, other)),
  );
  return (file: RuleFile, words: Word[]): string[] => {
    const { path, text } = file;
    const rest = withoutCarriedRules(file, alike);
    const rules = [
      ...rulesIn(rest ?? file.value ?? {}, lists, server.name, server.config.entries),
      ...namesakes.flatMap(({ source, entry }) => (source === path ? entryRules(entry.value) : [])),
    ];
    const ruled = rename.tools
      ? []
      : rules.flatMap((rule) => ownName(rule, renaming.from)?.match(/^[\w.-]+/) ?? []);
    return mentionsLeftBehind(rest ? wordsInValue(rest) : words, renaming, ruled).map((mention) => {
      const at = text.indexOf(mention.text);
      const place = at >= 0 && text.includes('\n') ? `${path}:${lineAt(text, at)}` : path;
      // A value that only looks like a tool's name, such as one that starts with `github_`, may be a token.
      const old = masked(mention.text, []);
      const successor = old === mention.text ? mention.successor : old;
      return `"${old}" in ${place} would no longer apply to ${server.name}. Add "${successor}" beside it.`;
    });
  };
}

/** A rule outside the entry also binds another entry of the same key, which would keep the old names. */
function namesakeRefusals({ server, prefix }: Rename, alike: Server[], selection: ConfigSelection): string[] {
  const rule = outerRules(server.config, server.name).find(
    (rule) => restricts(rule) && ownName(rule, server.prefix ?? '') !== undefined,
  );
  const keepsOldNames = (other: Server) =>
    canRun(other) && (other.prefix ?? '') !== prefix && !alike.some((it) => isSameEntry(it, other));
  return (rule ? readNamesakes(server, selection).filter(keepsOldNames) : []).map(
    ({ source }) =>
      `"${rule?.text}" in ${server.source} also applies to the ${server.name} in ${source}, whose tools are not renamed. Give one of the two another key.`,
  );
}

function withheldRefusals({ server, prefix, tools = [] }: Rename): string[] {
  if (!prefix || server.prefix) return [];
  return readersOf(server).flatMap(({ id, title }) => {
    const names = shownTools(tools, server.filter)
      .map(({ name }) => name)
      .filter((name) => RULE_PLACES[id]?.withheld?.includes(name));
    return names.length > 0
      ? `${title} withholds ${listOf(names)} by name when it runs headless, and with a prefix ${server.name} would offer that tool. Leave ${server.name} without a prefix, or exclude the tool in its entry.`
      : [];
  });
}

/** A sentence for each rule, or other mention of a tool, that these renames would leave behind. */
function readRefusals(renames: Rename[], selection: ConfigSelection): string[] {
  const alikeTo = (rename: Rename) =>
    renames.flatMap(({ server, prefix }) =>
      server.name === rename.server.name && prefix === rename.prefix ? server : [],
    );
  const found = renames.flatMap((rename) => [
    ...withheldRefusals(rename),
    ...namesakeRefusals(rename, alikeTo(rename), selection),
  ]);
  for (const [neighbourhood, group] of groupBy(renames, ({ server }) =>
    readNeighbourhood(server, selection),
  )) {
    const finders = group.map((rename) => mentionFinder(rename, alikeTo(rename), selection));
    const clues = distinct(group.flatMap((rename) => cluesTo(renamingOf(rename, neighbourhood))));
    for (const file of filesToSearch(group[0].server, neighbourhood)) {
      const words = [...(file.value ? wordsInValue(file.value) : wordsInText(file.text, clues))];
      for (const refusal of finders.flatMap((find) => find(file, words))) found.push(refusal);
    }
  }
  return distinct(found);
}

/** Throws if a rename would leave something behind. Returns notes on what could not be checked. */
export function checkOrphans(renames: Rename[], selection: ConfigSelection): string[] {
  const refusals = readRefusals(renames, selection);
  if (refusals.length > 0) {
    throw new UserError(
      [
        'nothing was changed, because renaming tools would leave their old names behind in rules or prompts.',
        ...refusals.slice(0, MAX_LISTED),
        ...(refusals.length > MAX_LISTED ? [`There are ${refusals.length - MAX_LISTED} more.`] : []),
        'Then run this again, or leave the server as it is with --skip NAME.',
      ].join('\n'),
    );
  }
  return renames
    .filter(
      ({ server, tools }) => !tools && !server.prefix && placesOf(server).some(({ bareNames }) => bareNames),
    )
    .map(
      ({ server }) =>
        `The tools of ${server.name} are not known, so a rule that names one without its server may have been missed.`,
    );
}
