// Edits the text of a valid `rules.json`, and keeps every comment. jsonc-parser's own `modify` drops the comments
// beside an item that it removes.
import { createScanner, type Node, parseTree, visit } from 'jsonc-parser';
import { stringifyExact } from '../base/exact-json.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';

const endOf = ({ offset, length }: Node) => offset + length;
const newlineOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');
const splice = (text: string, from: number, to: number, added = '') =>
  text.slice(0, from) + added + text.slice(to);
const lineStart = (text: string, at: number) => text.lastIndexOf('\n', at - 1) + 1;
const indentAt = (text: string, at: number) => /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';

/** On one line, spaced as people write it. */
function formatRule(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(formatRule).join(', ')}]`;
  if (!isObject(value)) return stringifyExact(value);
  const given = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{ ${given.map(([key, inner]) => `${JSON.stringify(key)}: ${formatRule(inner)}`).join(', ')} }`;
}

/** Undefined for a file that is empty or holds only comments. */
function findList(text: string): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root?.children?.findLast(({ children }) => children?.[0]?.value === 'rules')?.children?.[1];
}

/** Where the comma after an item is, if it has one. */
function findComma(text: string, item: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(item));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** The comments inside an item, each on a line of its own, to stand where the item stood. */
function commentsIn(text: string, item: Node): string {
  const source = text.slice(item.offset, endOf(item));
  let kept = '';
  visit(source, {
    onComment(offset, length) {
      kept += source.slice(offset, offset + length) + newlineOf(text) + indentAt(text, item.offset);
    },
  });
  return kept;
}

export function appendRule(text: string, rule: JsonObject): string {
  const newline = newlineOf(text);
  const list = findList(text);
  if (!list) {
    const comments = text.trim() && text.trimEnd() + newline;
    return appendRule(comments + ['{', '  "rules": []', '}', ''].join(newline), rule);
  }
  const last = list.children?.at(-1);
  const outer = indentAt(text, list.offset);
  const hasOwnLine = last && lineStart(text, last.offset) > list.offset;
  const indent = hasOwnLine ? indentAt(text, last.offset) : `${outer}  `;
  // The rule goes after any comment at the end of the list, which is about the rules before it.
  const bracket = endOf(list) - 1;
  const at = text.slice(0, bracket).trimEnd().length;
  const closing = text.slice(at, bracket).includes('\n') ? '' : newline + outer;
  const added = splice(text, at, at, newline + indent + formatRule(rule) + closing);
  return last && findComma(text, last) === undefined ? splice(added, endOf(last), endOf(last), ',') : added;
}

/** `index` counts from 0. */
export function replaceRule(text: string, index: number, rule: JsonObject): string {
  const item = findList(text)?.children?.[index] as Node;
  return splice(text, item.offset, endOf(item), commentsIn(text, item) + formatRule(rule));
}

export function removeRule(text: string, index: number): string {
  const items = findList(text)?.children ?? [];
  const [item, previous] = [items[index] as Node, items[index - 1]];
  const comma = findComma(text, item);
  const comments = commentsIn(text, item);
  // The edits go from the end of the text to its start, so that each leaves the offsets of the next as they are.
  let edited = comma === undefined ? text : splice(text, comma, comma + 1);
  edited = splice(edited, item.offset, endOf(item), comments);
  const start = lineStart(edited, item.offset + comments.length);
  edited = edited.slice(0, start) + edited.slice(start).replace(/^[ \t]*\r?\n/, '');
  const commaBefore = comma === undefined && previous ? findComma(text, previous) : undefined;
  return commaBefore === undefined ? edited : splice(edited, commaBefore, commaBefore + 1);
}
