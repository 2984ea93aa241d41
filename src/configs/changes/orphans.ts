// A rule that denies a tool by name stops working, silently, when the tool gets another name.
import { findClient } from '../../clients/index.ts';
import { distinct } from '../../collisions/findings/finding.ts';
import type { Tool } from '../../record/catalog.ts';
import { asObject } from '../../record/json.ts';
import { matchesGlob } from '../../rules/glob.ts';
import { UserError } from '../../user-error.ts';
import {
  clientsReading,
  currentMachine,
  discoverConfigs,
  distinctFiles,
  existingFiles,
  projectFolders,
} from '../discover.ts';
import { readDocument } from '../document.ts';
import type { Server } from '../server.ts';
import { renamed, restricts, rulesIn, type ToolRule } from '../tool-rules.ts';

export interface Rename {
  server: Server;
  /** Empty for none. */
  prefix: string;
  tools?: Tool[];
}

/** Whatever `--client` says, the clients that read this path will apply their rules. */
const clientsWithRules = ({ client, source }: Server) =>
  distinct([findClient(client) ?? [], clientsReading(source)].flat()).filter(({ layout }) => layout?.rules);

function filesWithRules(server: Server, cwd: string): string[] {
  const { config, project } = server;
  const readers = clientsWithRules(server);
  const known = Object.keys(asObject(config.value.projects));
  const projects = distinct(
    project ? [project, ...(cwd.startsWith(project) ? [cwd] : [])] : [...projectFolders(cwd), ...known],
  );
  const patterns = readers.flatMap(({ layout }) =>
    projects.flatMap((folder) => layout?.ruleFiles?.(currentMachine(), folder) ?? []),
  );
  return distinctFiles([
    config.path,
    ...discoverConfigs(project ?? cwd, readers),
    ...distinct(patterns).flatMap(existingFiles),
  ]);
}

/** A hook's matcher is a regular expression, of which `|` and `.*` are in common use. */
const alternatives = (rule: ToolRule, server: string): ToolRule[] =>
  rule.text.split('|').map((part) => {
    const text = part.replace(/^[(^]+|\$$/g, '');
    const stem = rule.list.stem(server);
    return { ...rule, text, stem: text.startsWith(stem) ? stem : undefined };
  });

/** What a rule has to say after the rename to go on working. Undefined if it works as it is. */
function successorOf(rule: ToolRule, { server, prefix, tools }: Rename): string | undefined {
  const from = server.prefix ?? '';
  const stem = rule.list.stem(server.name);
  const glob = rule.text.replaceAll('.*', '*').replace(/\)$/, '');
  const applies = (prefix: string, tool: string) => matchesGlob(glob, stem + prefix + tool);
  const lost = (tool: string) => applies(from, tool) && !applies(prefix, tool);
  const names = tools?.map(({ name }) => name);
  // A pattern over many servers, such as `mcp__*__delete`, is tried on its own last word too.
  if (rule.stem === undefined) {
    const tool = [...(names ?? []), glob.replace(/^.*\*_*(?=[^*])/, '').replaceAll('*', '')].find(lost);
    return tool && stem + prefix + tool;
  }
  if (glob.startsWith(`${stem}*`) && !names?.some(lost)) return undefined;
  // A bare name may be any server's, and a rule may already have the new name.
  const isOthers = names && !names.some(lost) && (stem === '' || names.some((tool) => applies(prefix, tool)));
  return isOthers ? undefined : renamed(rule, from, prefix);
}

/** Throws if a rename would disarm a deny or ask rule. Returns a note for each allow rule that it outdates. */
export function checkOrphans(renames: Rename[], cwd: string): string[] {
  const refusals: string[] = [];
  const notes: string[] = [];
  for (const rename of renames) {
    const { server, prefix } = rename;
    const { name, config } = server;
    const lists = distinct(clientsWithRules(server).flatMap(({ layout }) => layout?.rules ?? []));
    for (const file of lists.length > 0 ? filesWithRules(server, cwd) : []) {
      // In a file where this server is being renamed, the rules that name it are rewritten along with it.
      const isCarried = renames.some(
        (other) => other.server.source === file && other.server.name === name && other.prefix === prefix,
      );
      const rules = rulesIn(readDocument(file).value, lists, name, config.entries)
        .flatMap((rule) => alternatives(rule, name))
        .filter(({ stem }) => !isCarried || stem === undefined);
      const successors = rules.map((rule) => successorOf(rule, rename));
      const isThere = (text: string, like: ToolRule) =>
        rules.some((rule) => rule.text === text && restricts(rule) === restricts(like));
      rules.forEach((rule, index) => {
        const successor = successors[index];
        if (!successor || isThere(successor, rule) || successors.includes(rule.text)) return;
        (restricts(rule) ? refusals : notes).push(
          `The rule "${rule.text}" in ${file} would no longer apply to ${name}. Add "${successor}" beside it.`,
        );
      });
    }
  }
  if (refusals.length === 0) return distinct(notes);
  throw new UserError(
    [
      'nothing was changed, because renaming tools would switch off a deny or ask rule.',
      ...distinct(refusals),
    ].join('\n'),
  );
}
