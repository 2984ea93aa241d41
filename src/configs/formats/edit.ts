// Changes a config's text so that it holds another value, leaving every other byte alone.
import { groupBy } from '../../base/collections.ts';
import { isObject, isSameJson, type Json } from '../../base/json.ts';
import type { Span } from '../../base/json-spans.ts';
import { type Addition, alignLists, alignMaps } from './align.ts';
import type { ConfigFormat, Node, NodeMember } from './format.ts';

interface TextEdit extends Span {
  text: string;
}

const BLANK_OR_COMMENT = /(?:\s+|\/\/.*|#.*|\/\*[\s\S]*?\*\/)*/y;
const BLANK = /\s*/y;
const REST_OF_LINE = /[^\r\n]*/y;

const insertion = (at: number, text: string): TextEdit => ({ start: at, end: at, text });
const deletion = (start: number, end: number): TextEdit => ({ start, end, text: '' });

const holdsObject = (value: Json) => [value].flat().some(isObject);

class Editor {
  private readonly newline: string;

  constructor(
    private readonly text: string,
    private readonly format: ConfigFormat,
  ) {
    this.newline = text.includes('\r\n') ? '\r\n' : '\n';
  }

  edits(node: Node, before: Json, after: Json): TextEdit[] {
    if (isSameJson(before, after)) return [];
    const alignment =
      Array.isArray(before) && Array.isArray(after)
        ? alignLists(node.members, before, after)
        : isObject(before) && isObject(after) && alignMaps(node.members, before, after);
    // A YAML block cannot be left without members, even for a moment.
    if (!node.layout || !alignment || (alignment.kept.length === 0 && node.lead)) {
      return [{ start: node.start, end: node.end, text: (node.lead ?? '') + this.render(after) }];
    }
    const kept = new Set(alignment.kept.map(({ member }) => member));
    const inner = alignment.kept.flatMap(({ member, key, before, after }) => [
      ...(key === undefined ? [] : member.keySpans.map((span) => ({ ...span, text: this.format.key(key) }))),
      ...this.edits(member.value, before, after),
    ]);
    const inBrackets = node.layout === 'brackets';
    const additions = [...groupBy(alignment.added, ({ follows }) => follows)].map(([follows, added]) => {
      if (inBrackets) return this.addInBrackets(node, kept, follows, added);
      const items = added.map((addition) => this.renderMember(addition));
      return this.addLines(node, kept, follows, items);
    });
    const removals = inBrackets ? this.removeInBrackets(node, kept) : this.removeLines(node, kept);
    return [...inner, ...additions, ...removals];
  }

  private render(value: Json): string {
    if (Array.isArray(value)) return `[${value.map((item) => this.render(item)).join(', ')}]`;
    if (!isObject(value)) return this.format.scalar(value);
    const members = Object.entries(value).map(([key, value]) => this.renderMember({ key, value }));
    return members.length > 0 ? `{ ${members.join(', ')} }` : '{}';
  }

  private renderMember({ key, value }: Addition): string {
    return (key === undefined ? '' : this.format.key(key) + this.format.assign) + this.render(value);
  }

  /** A member that starts a line and has objects within it, as a hook does, is too long for that one line. */
  private renderAfter(separator: string, addition: Addition): string {
    const { key, value } = addition;
    const isNested = typeof value === 'object' && Object.values(value ?? {}).some(holdsObject);
    if (!this.format.indented || !separator.includes('\n') || !isNested) return this.renderMember(addition);
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
    const lines = this.format.indented(value, indent).replaceAll('\n', separator.slice(1));
    return (key === undefined ? '' : this.format.key(key) + this.format.assign) + lines;
  }

  private skip(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    pattern.test(this.text);
    return pattern.lastIndex;
  }

  private blankBefore(offset: number): string {
    let start = offset;
    while (/\s/.test(this.text[start - 1] ?? '')) start--;
    return this.text.slice(start, offset);
  }

  /** What separates a new member from its neighbour: a new line if the neighbour has one of its own. */
  private separator({ start }: NodeMember): string {
    const blank = this.blankBefore(start);
    return blank.includes('\n') ? `,${this.newline}${blank.slice(blank.lastIndexOf('\n') + 1)}` : ', ';
  }

  private addInBrackets(
    node: Node,
    kept: Set<NodeMember>,
    follows: NodeMember | undefined,
    added: Addition[],
  ): TextEdit {
    const next = [...kept].find(({ start }) => start > (follows?.start ?? -1));
    const neighbour = next ?? follows;
    const isWholeFile = !neighbour && this.format.indented && node.end === this.text.length;
    const separator = neighbour ? this.separator(neighbour) : isWholeFile ? `,${this.newline}  ` : ', ';
    const items = added.map((addition) => this.renderAfter(separator, addition));
    if (next) return insertion(next.start, items.map((item) => item + separator).join(''));
    if (follows) return insertion(follows.end, items.map((item) => separator + item).join(''));
    const members = items.join(separator);
    return insertion(node.start + 1, isWholeFile ? separator.slice(1) + members + this.newline : members);
  }

  /** The exact inverse of adding. A member takes the comma after it along, or at the end the one before. */
  private removeInBrackets({ members }: Node, kept: Set<NodeMember>): TextEdit[] {
    const lastKept = members.findLastIndex((member) => kept.has(member));
    return members.flatMap((member, index) => {
      if (kept.has(member)) return [];
      const previous = lastKept >= 0 && index > lastKept ? members[index - 1] : undefined;
      const comma = this.skip(BLANK_OR_COMMENT, (previous ?? member).end);
      const own = deletion(member.start, member.end);
      if (this.text[comma] !== ',') return [own];
      const blankEnd = this.skip(BLANK, comma + 1);
      // A line break stays if it ends a comment.
      const takesBlank = previous ? blankEnd === member.start : comma === member.end;
      return [own, deletion(comma, takesBlank ? blankEnd : comma + 1)];
    });
  }

  private addLines(
    node: Node,
    kept: Set<NodeMember>,
    follows: NodeMember | undefined,
    items: string[],
  ): TextEdit {
    const anchors = [...kept].filter(({ lineLead }) => lineLead !== undefined);
    const anchor = follows?.lineLead === undefined ? anchors[0] : follows;
    const lead = anchor?.lineLead ?? '';
    if (!follows && anchor) {
      const indent = lead.slice(0, lead.length - lead.trimStart().length);
      return insertion(
        anchor.start,
        items.map((item) => lead.trimStart() + item + this.newline + indent).join(''),
      );
    }
    const lineEnd = this.skip(REST_OF_LINE, anchor?.end ?? node.headerEnd ?? 0);
    return insertion(lineEnd, items.map((item) => this.newline + lead + item).join(''));
  }

  private removeLines({ members }: Node, kept: Set<NodeMember>): TextEdit[] {
    const gone = members.filter((member) => !kept.has(member)).flatMap((member) => member.parts ?? member);
    return gone.map(({ start, end }) => {
      const lineBreak = /\r?\n[ \t]*$/.exec(this.blankBefore(start))?.[0];
      const hasComment = this.text.slice(end, this.skip(REST_OF_LINE, end)).trim() !== '';
      if (hasComment || !lineBreak) return deletion(start, this.skip(BLANK, end));
      return deletion(start - lineBreak.length, this.skip(REST_OF_LINE, end));
    });
  }
}

/** `before` is what `text` parses to. Undefined if the new text would not parse to exactly `after`. */
export function editText(text: string, format: ConfigFormat, before: Json, after: Json): string | undefined {
  if (isSameJson(before, after)) return text;
  const root = format.locate(text);
  // JSON that is blank or all comments has no brackets to add members to.
  if (format.indented && root.start === text.length) {
    const newline = text.includes('\r\n') ? '\r\n' : '\n';
    return editText(`${text}${/[^\n]$/.test(text) ? newline : ''}{}${newline}`, format, before, after);
  }
  const edits = new Editor(text, format).edits(root, before, after);
  let edited = '';
  let copied = 0;
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    edited += text.slice(copied, edit.start) + edit.text;
    copied = Math.max(copied, edit.end);
  }
  edited += text.slice(copied);
  try {
    return isSameJson(format.parse(edited) as Json, after) ? edited : undefined;
  } catch {
    return undefined;
  }
}
