// A rule that names a tool stops working, silently, when a prefix renames the tool. No list of the places where
// rules live is complete, so a rename is refused while any file of the client still has only the old name.

import { distinct, groupBy } from '../../../base/collections.ts';
import { UserError } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import { listOf } from '../../../base/wording.ts';
import { currentMachine, isSameFile } from '../../../configs/discover.ts';
import { valueAt } from '../../../configs/document.ts';
import { lineAt } from '../../../configs/formats/format.ts';
import { masked } from '../../../configs/masked.ts';
import type { ConfigSelection } from '../../../configs/selection.ts';
import { type ConfiguredServer, canRun } from '../../../configs/server.ts';
import { entryRules, outerRules, ownName, restricts, rulesIn } from '../../../configs/tool-rules.ts';
import { filterTools, type Tool } from '../../../model/catalog.ts';
import type { Client } from '../../../model/clients/client.ts';
import { allReadersOf, type EntryScope, isSameEntry, readEntriesOfSameKey, readScope } from '../scope.ts';
import { findStaleReferences, type NameFormat, type Renaming, searchTermsFor } from './references.ts';
import { type RuleFile, readRuleFiles } from './rule-files.ts';
import { type Token, tokenizeSettings, tokenizeText } from './tokens.ts';

const MAX_LISTED = 20;

export interface Rename {
  server: ConfiguredServer;
  /** The prefix that it will have. Empty for none. */
  prefix: string;
  tools?: Tool[];
}

const placesOf = (server: ConfiguredServer) =>
  allReadersOf(server).flatMap(({ layout }) => layout?.ruleSearch ?? []);

/** Whether its client may name a tool in a file that is searched, so that the search needs its tools. */
export const mayHaveToolRules = (server: ConfiguredServer) => placesOf(server).length > 0;

function nameFormatsOf({ naming, layout }: Client, name: string): NameFormat[] {
  const stems = [
    ...(layout?.rules?.map(({ stem }) => stem(name)) ?? []),
    ...(layout?.ruleSearch?.stems?.(name) ?? []),
  ];
  const namers = [naming.toolName, naming.nameInSharedNamespace].filter((namer) => namer !== undefined);
  const shown = namers.map((namer) => (tool: string) => namer({ name }, tool));
  const inRules = distinct(stems).map((stem) => (tool: string) => stem + tool);
  return [...shown, ...inRules].filter((format) => format('') !== '');
}

function renamingOf({ server, prefix, tools }: Rename, { byName }: EntryScope): Renaming {
  const readers = allReadersOf(server);
  const formatsFor = (name: string) => readers.flatMap((client) => nameFormatsOf(client, name));
  const stemsFor = (name: string) => formatsFor(name).map((format) => format(''));
  const stems = stemsFor(server.name);
  return {
    server: server.name,
    from: server.prefix ?? '',
    to: prefix,
    tools: tools?.map(({ name }) => name),
    formats: formatsFor(server.name),
    bareNames: placesOf(server).some(({ bareNames }) => bareNames),
    otherStems: [...byName.keys()]
      .flatMap(stemsFor)
      .filter((other) => stems.some((stem) => other.startsWith(stem) && other !== stem)),
  };
}

function filesToSearch(server: ConfiguredServer, { projects, configs }: EntryScope): Iterable<RuleFile> {
  const machine = currentMachine();
  const [readers, places] = [allReadersOf(server), placesOf(server)];
  const inProject = (folder: string) => [
    ...readers.flatMap(({ layout }) => layout?.settingsFiles?.(machine, folder) ?? []),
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
function withoutRewrittenRules({ path, value }: RuleFile, alike: ConfiguredServer[]): JsonObject | undefined {
  const inFile = alike.filter(({ source }) => isSameFile(source, path));
  if (!value || inFile.length === 0) return undefined;
  const copy = structuredClone(value);
  for (const { config, entry, name, prefix = '' } of inFile) {
    const own = entryRules(valueAt(copy, entry.path) as JsonObject);
    for (const rule of [...own, ...outerRules({ ...config, value: copy }, name)])
      if (ownName(rule, prefix) !== undefined) rule.rewrite('');
  }
  return copy;
}

/** Gives a function that describes each stale reference in a file. `alike` get the same key and prefix. */
function staleReferenceFinder(rename: Rename, alike: ConfiguredServer[], selection: ConfigSelection) {
  const { server } = rename;
  const renaming = renamingOf(rename, readScope(server, selection));
  const lists = distinct(allReadersOf(server).flatMap(({ layout }) => layout?.rules ?? []));
  const sameKey = readEntriesOfSameKey(server, selection).filter(
    (other) => !alike.some((it) => isSameEntry(it, other)),
  );
  return (file: RuleFile, tokens: Token[]): string[] => {
    const { path, text } = file;
    const rest = withoutRewrittenRules(file, alike);
    const rules = [
      ...rulesIn(rest ?? file.value ?? {}, lists, server.name, server.config.entries),
      ...sameKey.flatMap(({ source, entry }) => (source === path ? entryRules(entry.value) : [])),
    ];
    const ruled = rename.tools
      ? []
      : rules.flatMap((rule) => ownName(rule, renaming.from)?.match(/^[\w.-]+/) ?? []);
    return findStaleReferences(rest ? tokenizeSettings(rest) : tokens, renaming, ruled).map((reference) => {
      const at = text.indexOf(reference.text);
      const place = at >= 0 && text.includes('\n') ? `${path}:${lineAt(text, at)}` : path;
      // A value that only looks like a tool's name, such as one that starts with `github_`, may be a token.
      const old = masked(reference.text, []);
      const replacement = old === reference.text ? reference.replacement : old;
      return `"${old}" in ${place} would no longer apply to ${server.name}. Add "${replacement}" beside it.`;
    });
  };
}

/** A rule outside the entry also binds another entry of the same key, which would keep the old names. */
function sharedRuleRefusals(
  { server, prefix }: Rename,
  alike: ConfiguredServer[],
  selection: ConfigSelection,
): string[] {
  const rule = outerRules(server.config, server.name).find(
    (rule) => restricts(rule) && ownName(rule, server.prefix ?? '') !== undefined,
  );
  const keepsOldNames = (other: ConfiguredServer) =>
    canRun(other) && (other.prefix ?? '') !== prefix && !alike.some((it) => isSameEntry(it, other));
  return (rule ? readEntriesOfSameKey(server, selection).filter(keepsOldNames) : []).map(
    ({ source }) =>
      `"${rule?.text}" in ${server.source} also applies to the ${server.name} in ${source}, whose tools are not renamed. Give one of the two another key.`,
  );
}

function withheldRefusals({ server, prefix, tools = [] }: Rename): string[] {
  if (!prefix || server.prefix) return [];
  return allReadersOf(server).flatMap(({ layout, title }) => {
    const names = filterTools(tools, server.filter)
      .tools.map(({ name }) => name)
      .filter((name) => layout?.ruleSearch?.withheld?.includes(name));
    return names.length > 0
      ? `${title} withholds ${listOf(names)} by name when it runs headless, and with a prefix ${server.name} would offer that tool. Leave ${server.name} without a prefix, or exclude the tool in its entry.`
      : [];
  });
}

/** A sentence for each rule, or other reference to a tool, that these renames would leave behind. */
export function readRenameRefusals(renames: Rename[], selection: ConfigSelection): string[] {
  const alikeTo = (rename: Rename) =>
    renames.flatMap(({ server, prefix }) =>
      server.name === rename.server.name && prefix === rename.prefix ? server : [],
    );
  const found = renames.flatMap((rename) => [
    ...withheldRefusals(rename),
    ...sharedRuleRefusals(rename, alikeTo(rename), selection),
  ]);
  for (const [scope, group] of groupBy(renames, ({ server }) => readScope(server, selection))) {
    const finders = group.map((rename) => staleReferenceFinder(rename, alikeTo(rename), selection));
    const terms = distinct(group.flatMap((rename) => searchTermsFor(renamingOf(rename, scope))));
    for (const file of filesToSearch(group[0].server, scope)) {
      const tokens = [...(file.value ? tokenizeSettings(file.value) : tokenizeText(file.text, terms))];
      for (const refusal of finders.flatMap((find) => find(file, tokens))) found.push(refusal);
    }
  }
  const refusals = distinct(found);
  const more = refusals.length - MAX_LISTED;
  return more > 0 ? [...refusals.slice(0, MAX_LISTED), `There are ${more} more.`] : refusals;
}

/** Throws if a rename would leave something behind. Returns notes on what could not be checked. */
export function checkRenames(renames: Rename[], selection: ConfigSelection): string[] {
  const refusals = readRenameRefusals(renames, selection);
  if (refusals.length > 0) {
    throw new UserError(
      [
        'nothing was changed, because renaming tools would leave their old names behind in rules or prompts.',
        ...refusals,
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
