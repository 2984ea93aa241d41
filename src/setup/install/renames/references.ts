// Finds the tokens of a file that name a server's tools by their old names, and so stop applying after a rename.
import { distinct, groupBy } from '../../../base/collections.ts';
import { matchesGlob } from '../../../base/glob.ts';
import type { Token } from './tokens.ts';

/** One way to write a tool's name, prefix included, such as `(tool) => 'mcp__db__' + tool`. */
export type NameFormat = (tool: string) => string;

export interface Renaming {
  server: string;
  /** The prefixes before and after. Empty for none. */
  from: string;
  to: string;
  /** Under their own names. Absent if they are not known. */
  tools?: string[];
  /** The ways to write a tool's name together with the server's. */
  formats: NameFormat[];
  /** A rule may name a tool without its server. */
  bareNames: boolean;
  /** How the names of other servers' tools start. A name that starts with `db_old_` is about `db_old`, and not about `db`. */
  otherStems: string[];
}

export interface StaleReference {
  text: string;
  /** What it has to say after the rename. */
  replacement: string;
}

const BARE: NameFormat = (tool) => tool;
// An ordinary word such as `github_token` or `github-actions` does not start like this.
const ONLY_A_TOOL = /^mcp[_:-].+[_:-]$|__$/;

/** A line of a script or prompt that names one of the tools holds one of these. */
export const searchTermsFor = ({ server, from, tools = [], formats }: Renaming) =>
  ['mcp', server, from, ...tools, ...formats.map((format) => format(''))].filter(Boolean);

const globOf = (text: string) => text.replaceAll('.*', '*');

/** Whether a pattern applies to a tool under `name` and not under `other`. A hook's matcher need only match a part. */
function matchesOnly(glob: string, stem: string, tool: string, name: string, other: string): boolean {
  if (matchesGlob(glob, name) && !matchesGlob(glob, other)) return true;
  const mayBePart = stem !== '' && (glob.startsWith(stem) || glob.startsWith('mcp') || glob.endsWith(tool));
  return mayBePart && matchesGlob(`*${glob}*`, name) && !matchesGlob(`*${glob}*`, other);
}

/** The tools that the tokens themselves show the server to have. A stored list may be missing or out of date. */
function toolsImpliedBy(tokens: Token[], { from, tools, formats, bareNames }: Renaming): string[] {
  const stems = formats.map((format) => format(''));
  return tokens.flatMap(({ text, isValue }) => {
    const glob = globOf(text);
    const isGuessing = isValue && !tools;
    const starts = [...stems, ...(bareNames && from ? [''] : [])]
      .filter((stem) => isGuessing || ONLY_A_TOOL.test(stem))
      .map((stem) => stem + from);
    const start = starts.find((start) => glob.startsWith(start));
    if (start !== undefined) return glob.slice(start.length).replaceAll('*', '') || [];
    // A pattern over many servers, such as `mcp__*__delete`, is tried on its own last word.
    const last = isGuessing ? glob.match(/\*[_:/-]+([^*]+)\*?$/)?.[1] : undefined;
    return last?.startsWith(from) ? last.slice(from.length) : [];
  });
}

/** The old names that do not have the new name beside them. `ruledTools` are named by the file's known rules. */
export function findStaleReferences(
  allTokens: Iterable<Token>,
  renaming: Renaming,
  ruledTools: string[],
): StaleReference[] {
  const { server, from, to, formats, otherStems } = renaming;
  const known = new Set(renaming.tools);
  const stems = formats.map((format) => format(''));
  const names = [...known, ...ruledTools]
    .flatMap((tool) => [...formats, BARE].flatMap((format) => [format(from + tool), format(to + tool)]))
    .join('\n');
  // Most tokens of a file are not part of any of these names, and are dropped as they come.
  const mayMatter = ({ text, isValue }: Token) =>
    !otherStems.some((stem) => text.startsWith(stem)) &&
    (stems.some((stem) => text.startsWith(stem)) ||
      (isValue && !renaming.tools) ||
      (/[^*.]/.test(text) &&
        globOf(text)
          .split('*')
          .every((part) => names.includes(part))));
  const tokens: Token[] = [];
  for (const token of allTokens) if (mayMatter(token)) tokens.push(token);

  const implied = new Set([...ruledTools, ...toolsImpliedBy(tokens, renaming)]);
  // `p_drop` beside `drop` is that tool's new name, and not another tool.
  const isNewName = (tool: string) => {
    const stripped = (from + tool).slice(to.length);
    return (
      to.length > from.length &&
      (from + tool).startsWith(to) &&
      (known.has(stripped) || implied.has(stripped))
    );
  };
  const tools = distinct([...known, ...[...implied].filter((tool) => !isNewName(tool))]);

  const formatMatched = (token: Token, tool: string, prefix: string, other: string) => {
    const mayBeBare =
      token.isValue && (token.server === undefined ? renaming.bareNames : token.server === server);
    const matching = [...formats, ...(mayBeBare ? [BARE] : [])].filter((format) =>
      matchesOnly(globOf(token.text), format(''), tool, format(prefix + tool), format(other + tool)),
    );
    return matching.find((format) => token.text.startsWith(format(''))) ?? matching[0];
  };
  const copies = [...groupBy(tokens, (token) => JSON.stringify(token)).values()];
  return [...groupBy(copies, ([{ place }]) => place).values()].flatMap((inPlace) =>
    tools.flatMap((tool) => {
      const lost = inPlace.filter(([token]) => formatMatched(token, tool, from, to));
      if (lost.length === 0) return [];
      const gained = inPlace.filter(([token]) => formatMatched(token, tool, to, from));
      // One rule may yield several tokens, as `db:drop` does, so the commonest token gives the number of rules.
      const rulesAmong = (groups: Token[][]) =>
        groups.reduce((most, { length }) => Math.max(most, length), 0);
      if (rulesAmong(gained) >= rulesAmong(lost)) return [];
      return lost.map(([token]) => {
        const format = formatMatched(token, tool, from, to) as NameFormat;
        const start = format('') + from;
        const isPlain = token.text.startsWith(start);
        return {
          text: token.text,
          replacement: isPlain ? format('') + to + token.text.slice(start.length) : format(to + tool),
        };
      });
    }),
  );
}
