// Which words of a file name a server's tools under their old names, and so would stop applying after a rename.
import { distinct, groupBy } from '../../base/collections.ts';
import { matchesGlob } from '../../base/glob.ts';
import type { Word } from './words.ts';

/** One way to write a tool's name, prefix included, such as `(tool) => 'mcp__db__' + tool`. */
export type Spelling = (tool: string) => string;

export interface Renaming {
  server: string;
  /** The prefixes before and after. Empty for none. */
  from: string;
  to: string;
  /** Under their own names. Absent if they are not known. */
  tools?: string[];
  /** Those that include the server's name. */
  spellings: Spelling[];
  /** A rule may name a tool without its server. */
  bareNames: boolean;
  /** The client's other servers. A name that starts with `db_old_` is about `db_old`, and not about `db`. */
  otherStems: string[];
}

export interface Mention {
  text: string;
  /** What it has to say after the rename. */
  successor: string;
}

const BARE: Spelling = (tool) => tool;
// An ordinary word such as `github_token` or `github-actions` does not start like this.
const ONLY_A_TOOL = /^mcp[_:-].+[_:-]$|__$/;

/** A line of a script or prompt that names one of the tools holds one of these. */
export const cluesTo = ({ server, from, tools = [], spellings }: Renaming) =>
  ['mcp', server, from, ...tools, ...spellings.map((spell) => spell(''))].filter(Boolean);

const globOf = (text: string) => text.replaceAll('.*', '*');

/** Whether a word applies to a tool under `name` and not under `other`. A hook's matcher need only match a part. */
function favours(glob: string, stem: string, tool: string, name: string, other: string): boolean {
  if (matchesGlob(glob, name) && !matchesGlob(glob, other)) return true;
  const mayBePart = stem !== '' && (glob.startsWith(stem) || glob.startsWith('mcp') || glob.endsWith(tool));
  return mayBePart && matchesGlob(`*${glob}*`, name) && !matchesGlob(`*${glob}*`, other);
}

/** The tools that the words themselves show the server to have. A stored list may be missing or out of date. */
function toolsImpliedBy(words: Word[], { from, tools, spellings, bareNames }: Renaming): string[] {
  const stems = spellings.map((spell) => spell(''));
  return words.flatMap(({ text, isValue }) => {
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

/**
 * The mentions that have no successor beside them. `ruledTools` are those that the file's known lists of rules name.
 */
export function mentionsLeftBehind(
  allWords: Iterable<Word>,
  renaming: Renaming,
  ruledTools: string[],
): Mention[] {
  const { server, from, to, spellings, otherStems } = renaming;
  const known = new Set(renaming.tools);
  const stems = spellings.map((spell) => spell(''));
  const names = [...known, ...ruledTools]
    .flatMap((tool) => [...spellings, BARE].flatMap((spell) => [spell(from + tool), spell(to + tool)]))
    .join('\n');
  // Most words of a file are not part of any of these names, and are dropped as they come.
  const mayMatter = ({ text, isValue }: Word) =>
    !otherStems.some((stem) => text.startsWith(stem)) &&
    (stems.some((stem) => text.startsWith(stem)) ||
      (isValue && !renaming.tools) ||
      (/[^*.]/.test(text) &&
        globOf(text)
          .split('*')
          .every((part) => names.includes(part))));
  const words: Word[] = [];
  for (const word of allWords) if (mayMatter(word)) words.push(word);

  const implied = new Set([...ruledTools, ...toolsImpliedBy(words, renaming)]);
  // What is only a successor, such as `p_drop` beside `drop`, is no tool of its own.
  const isSuccessor = (tool: string) => {
    const stripped = (from + tool).slice(to.length);
    return (
      to.length > from.length &&
      (from + tool).startsWith(to) &&
      (known.has(stripped) || implied.has(stripped))
    );
  };
  const tools = distinct([...known, ...[...implied].filter((tool) => !isSuccessor(tool))]);

  const spellingFavoured = (word: Word, tool: string, prefix: string, other: string) => {
    const mayBeBare =
      word.isValue && (word.server === undefined ? renaming.bareNames : word.server === server);
    const favoured = [...spellings, ...(mayBeBare ? [BARE] : [])].filter((spell) =>
      favours(globOf(word.text), spell(''), tool, spell(prefix + tool), spell(other + tool)),
    );
    return favoured.find((spell) => word.text.startsWith(spell(''))) ?? favoured[0];
  };
  const copies = [...groupBy(words, (word) => JSON.stringify(word)).values()];
  return [...groupBy(copies, ([{ place }]) => place).values()].flatMap((inPlace) =>
    tools.flatMap((tool) => {
      const lost = inPlace.filter(([word]) => spellingFavoured(word, tool, from, to));
      if (lost.length === 0) return [];
      const gained = inPlace.filter(([word]) => spellingFavoured(word, tool, to, from));
      // One rule may yield several words, as `db:drop` does, so the commonest word gives the number of rules.
      const rulesAmong = (groups: Word[][]) => groups.reduce((most, { length }) => Math.max(most, length), 0);
      if (rulesAmong(gained) >= rulesAmong(lost)) return [];
      return lost.map(([word]) => {
        const spell = spellingFavoured(word, tool, from, to) as Spelling;
        const start = spell('') + from;
        const isPlain = word.text.startsWith(start);
        return {
          text: word.text,
          successor: isPlain ? spell('') + to + word.text.slice(start.length) : spell(to + tool),
        };
      });
    }),
  );
}
