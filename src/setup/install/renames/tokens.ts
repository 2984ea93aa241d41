// Cuts a client's settings, scripts and prompts into tokens: the words that could be a tool's name or a pattern for one.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';

export interface Token {
  /** As written, with a regular expression's `(a|b)` written out. */
  text: string;
  /** The list or setting that holds it. A tool's new name counts only if it is in the same place. */
  place: string;
  /** It is a whole value or list item, and not a word in a sentence. */
  isValue: boolean;
  /** The server whose own section of the file it is in. */
  server?: string;
}

const MAX_WORD = 300;
const MAX_ALTERNATIVES = 256;

const WORD = /[\p{L}\p{N}_.*:/@-]+/gu;
const WORD_WITH_GROUPS = /[\p{L}\p{N}_.*:/@()|-]+/gu;
const GROUP = /\(([^()]*)\)/;
const ANY_TEXT = /(?:\.|\\{1,2}w|\[[^[\]\s]{1,30}\])[*+]\??/g;
const QUOTE = /["']/;
const FRONT_MATTER = /^\s*---[ \t]*\r?\n([\s\S]{0,20000}?)\n---/;

const SERVER_MAP = /servers$|^mcp$|^extensions$/i;
const TOOL_MAP = /tool|permission/i;
const LAUNCH_KEY = /^(?:command|cmd|args|envs?|environment|(?:http_)?headers|url|uri)$/;
// Claude Code keeps a record of its use beside its settings.
const RECORD_KEY = /^(?:history|(?:cached|last)[A-Z]\w*|\w+(?:Cache|Usage|History))$/;

/** `mcp__db__(drop|wipe)` stands for `mcp__db__drop` and `mcp__db__wipe`. */
function alternativesOf(pattern: string): string[] {
  const texts = [pattern];
  for (const text of texts) {
    const group = GROUP.exec(text);
    if (!group || texts.length > MAX_ALTERNATIVES) continue;
    const [before, after] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
    texts.push(...(group[1] as string).split('|').map((choice) => before + choice + after));
  }
  return texts.filter((text) => !GROUP.test(text)).flatMap((text) => text.match(WORD) ?? []);
}

/** Without the punctuation of a sentence or of Markdown's bold type. */
const trimmed = (word: string) => word.replace(/^\*\*(.+?)\*\*[.:]?$|^(.+?)[.:]$/, '$1$2');

/** The words of one line or value, each with whether it is a value. */
function tokenizeLine(line: string, isSetting: boolean): Map<string, boolean> {
  const text = line
    .replace(ANY_TEXT, (any) => (any === '.*' ? any : '.*'))
    .replace(/\(\?[:=!]/g, '(')
    .replace(/\\(?=[.-])|\\b/g, '');
  const words = new Map<string, boolean>();
  const add = (word: string, isValue: boolean) => {
    if (word.length <= MAX_WORD) words.set(word, isValue || (words.get(word) ?? false));
  };
  // A server's key may hold a space or another character that ends a word.
  if (isSetting && !/[|(^$,]/.test(text)) add(text, true);
  for (const { 0: run, index } of text.matchAll(WORD_WITH_GROUPS)) {
    const isValue =
      isSetting || (QUOTE.test(text[index - 1] ?? '') && QUOTE.test(text[index + run.length] ?? ''));
    const hasGroup = run.length <= MAX_WORD * 10 && /[\w.*:/-]\(|\)[\w.*:/-]/.test(run);
    for (const word of [...(run.match(WORD) ?? []), ...(hasGroup ? alternativesOf(run) : [])]) {
      if (word.length > MAX_WORD) continue;
      add(trimmed(word), isValue);
      if (/[:/]|\.(?!\*)/.test(word)) for (const part of word.split(/[:/]|\.(?!\*)/)) add(part, false);
    }
  }
  words.delete('');
  return words;
}

function* tokensAt(line: string, isSetting: boolean, place: string, server?: string): Generator<Token> {
  for (const [text, isValue] of tokenizeLine(line, isSetting)) yield { text, place, isValue, server };
}

const folded = (text: string) => text.toLowerCase().replace(/[-. ]/g, '_');

/**
 * For a script or a prompt. The front matter of an agent's file is read loosely, as the clients do. Of the rest,
 * which may be megabytes of prose, only the lines that hold one of the `searchTerms` are cut into words.
 */
export function* tokenizeText(text: string, searchTerms: string[]): Generator<Token> {
  const [head = '', frontMatter = ''] = FRONT_MATTER.exec(text) ?? [];
  let key = '';
  for (const line of frontMatter.split('\n')) {
    const [label = '', found = key] = /^([\w-]+):/.exec(line) ?? [];
    key = found;
    yield* tokensAt(line.slice(label.length).trim(), key !== 'name' && key !== 'description', key);
  }
  const body = text.slice(head.length);
  const foldedBody = folded(body);
  const present = searchTerms.map(folded).filter((clue) => foldedBody.includes(clue));
  const foldedLines = foldedBody.split('\n');
  for (const [index, line] of body.split('\n').entries())
    if (present.some((clue) => foldedLines[index]?.includes(clue))) yield* tokensAt(line, false, '');
}

/** The server that an item of a list, such as one of Gemini CLI's policies, says it is about. */
function subjectOf(item: JsonObject, key: string): string | undefined {
  const subject = item.mcpName ?? item.serverName ?? (SERVER_MAP.test(key) ? item.name : undefined);
  return typeof subject === 'string' && subject !== '*' ? subject : undefined;
}

/** For JSON, TOML and YAML. What a server is started with is left out, since no rule is there. */
export function* tokenizeSettings(value: Json, path: string[] = [], server?: string): Generator<Token> {
  const [key = '', place] = [path.at(-1), path.join('.')];
  if (typeof value === 'string') {
    const isSentence = /\w \w/.test(value) && !TOOL_MAP.test(key) && !/list$|matcher/i.test(key);
    for (const line of value.split('\n')) yield* tokensAt(line, !isSentence && key !== 'name', place, server);
  } else if (Array.isArray(value)) {
    for (const item of value) yield* tokenizeSettings(item, path, server);
  } else if (isObject(value)) {
    const subject = subjectOf(value, key) ?? server;
    const holdsServers = subject === undefined && SERVER_MAP.test(key);
    for (const [member, inner] of Object.entries(value)) {
      if (holdsServers && isObject(inner)) {
        // OpenCode 2 has `servers` inside `mcp`.
        yield* tokenizeSettings(inner, [...path, member], member === 'servers' ? undefined : member);
      } else if (!RECORD_KEY.test(member) && (subject === undefined || !LAUNCH_KEY.test(member))) {
        yield* tokensAt(member, TOOL_MAP.test(key), place, subject);
        yield* tokenizeSettings(inner, [...path, member], subject);
      }
    }
  }
}
