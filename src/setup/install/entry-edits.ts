// Turns changes to servers' entries into edits of their files. The rules that name a renamed tool change with it.
import { distinct } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { asObject, isSameJson, type JsonObject } from '../../base/json.ts';
import { valueAt } from '../../configs/document.ts';
import { duplicateKeyFindings } from '../../configs/findings.ts';
import { type Launch, launchOf, wrappingOf } from '../../configs/launch.ts';
import { maskedCommand } from '../../configs/masked.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { entryRules, outerRules, renamed, type ToolRule } from '../../configs/tool-rules.ts';
import type { ChangeSummary, FileEdit } from './plan.ts';
import { checkRenames, type Rename } from './renames/check.ts';

export interface EntryEdit extends Rename {
  /** Changes a copy of the entry in place. */
  apply(entry: JsonObject): void;
}

type Differences = ChangeSummary['differences'];

/** Of two command lines, the words between their common start and end. A value keeps its flag. */
function differing(from: string[], to: string[]): [string[], string[]] {
  const shorter = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shorter && from[head] === to[head]) head++;
  if (from[head - 1]?.startsWith('--') && !from[head]?.startsWith('--')) head--;
  while (head + tail < shorter && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return [from.slice(head, from.length - tail), to.slice(head, to.length - tail)];
}

/** By name only: the variables of `launch` that `other` lacks. */
function variablesOnlyIn(launch: Launch, other: Launch): string {
  const envOf = ({ holder, keys }: Launch) => asObject(holder[keys.env]);
  const names = Object.keys(envOf(launch)).filter((name) => !(name in envOf(other)));
  return names.length > 0 ? `${names.length > 1 ? 'variables' : 'variable'} ${names.join(', ')}` : '';
}

/** Compares what an entry runs, and not the file's lines, which would show the secrets around it. */
function launchDifferences(
  { config, launch, wrapped, secrets }: ConfiguredServer,
  after: JsonObject,
): Differences {
  const wordsOf = ({ words, url }: Launch) => (url === undefined ? words.map(String) : [url]);
  const next = launchOf(after, config.layout);
  const isUpdate = wrapped && wrappingOf(next.words);
  const [from, to] = isUpdate ? differing(wordsOf(launch), wordsOf(next)) : [wordsOf(launch), wordsOf(next)];
  return [
    [maskedCommand(from, secrets), maskedCommand(to, secrets)],
    [variablesOnlyIn(launch, next), variablesOnlyIn(next, launch)],
  ];
}

function rewriteRules(rules: ToolRule[], from: string, to: string): Differences {
  return rules.flatMap((rule): Differences => {
    const text = renamed(rule, from, to);
    if (text === undefined) return [];
    rule.rewrite(text);
    return [[`rule ${rule.text}`, `rule ${text}`]];
  });
}

const changesPrefix = ({ server, prefix }: Rename) => (server.prefix ?? '') !== prefix;

/** Throws if these entries cannot be changed safely. Returns notes on what could not be checked. */
export function checkEntryEdits(edits: Rename[], selection: ConfigSelection): string[] {
  const [twice] = distinct(edits.map(({ server }) => server.config)).flatMap(duplicateKeyFindings);
  if (twice) throw new UserError(`${twice.message} ${twice.fix} Nothing was changed.`);
  return checkRenames(edits.filter(changesPrefix), selection);
}

export function toFileEdits(edits: EntryEdit[]): FileEdit[] {
  const renames = edits.filter(changesPrefix);
  return edits.map((edit) => {
    const { server, prefix } = edit;
    const { name, config, entry, project } = server;
    // A file can hold one key for several projects. The rules that those entries share are rewritten only once.
    const isFirst =
      renames.find((other) => other.server.config === config && other.server.name === name) === edit;
    const apply = (value: JsonObject): ChangeSummary | undefined => {
      const after = valueAt(value, entry.path) as JsonObject;
      const rules = changesPrefix(edit)
        ? [...entryRules(after), ...(isFirst ? outerRules({ ...config, value }, name) : [])]
        : [];
      const rewritten = rewriteRules(rules, server.prefix ?? '', prefix);
      edit.apply(after);
      if (isSameJson(entry.value, after)) return undefined;
      const title = project === config.project ? name : `${name} (for ${project})`;
      return { server, title, differences: [...launchDifferences(server, after), ...rewritten] };
    };
    return { document: config, apply };
  });
}
