import { createScanner, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { MAX_DEPTH } from '../../base/json.ts';
import { endOfString, type Span } from '../../base/json-spans.ts';
import { wordsOf } from '../../base/words.ts';
import { type ConfigFormat, lineAt, type Node, type NodeMember, SyntaxFault } from './format.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** The members of the collection that opens at `open`, in a text that parses. */
function membersAt(text: string, open: number): NodeMember[] {
  const scanner = createScanner(text, true);
  scanner.setPosition(open + 1);
  const next = (): Span => {
    scanner.scan();
    return { start: scanner.getTokenOffset(), end: scanner.getPosition() };
  };
  const valueFrom = ({ start, end }: Span): Node => {
    for (let depth = nesting(text[start]); depth > 0; end = scanner.getPosition())
      depth += nesting(text[next().start]);
    return nodeAt(text, { start, end });
  };
  const members: NodeMember[] = [];
  for (let token = next(); nesting(text[token.start]) >= 0; token = next()) {
    if (text[token.start] === ',') continue;
    const key = text[open] === '{' ? scanner.getTokenValue() : undefined;
    if (key !== undefined) next();
    const value = valueFrom(key === undefined ? token : next());
    const keySpans = key === undefined ? [] : [token];
    members.push({ start: token.start, end: value.end, key, keySpans, value });
  }
  return members;
}

const nesting = (char = '}') => Number(char === '{' || char === '[') - Number(char === '}' || char === ']');

/** Members are found only when asked for, since most of a large file has nothing to do with servers. */
function nodeAt(text: string, span: Span): Node {
  if (nesting(text[span.start]) <= 0) return { ...span, members: [] };
  let members: NodeMember[] | undefined;
  return {
    ...span,
    layout: 'brackets',
    get members() {
      members ??= membersAt(text, span.start);
      return members;
    },
  };
}

/** The depth is checked before parsing, since a file of nothing but brackets would take gigabytes to build. */
function checkDepth(text: string): void {
  const token = /["[\]{}]|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
  for (let depth = 0, match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index);
    depth += nesting(match[0]);
    if (depth > MAX_DEPTH) throw new RangeError();
  }
}

/** With or without comments and trailing commas. */
export const json: ConfigFormat = {
  name: 'JSON',
  // Claude Code keeps its history in the same file as its servers.
  maxBytes: 32 << 20,
  parse(text) {
    checkDepth(text);
    try {
      return JSON.parse(text);
    } catch {
      const errors: ParseError[] = [];
      const value = parse(text, errors, LENIENT);
      const [first] = errors;
      if (!first) return value;
      throw new SyntaxFault(wordsOf(printParseErrorCode(first.error)).join(' '), lineAt(text, first.offset));
    }
  },
  locate(text) {
    const scanner = createScanner(text, true);
    scanner.scan();
    return nodeAt(text, { start: scanner.getTokenOffset(), end: text.length });
  },
  key: JSON.stringify,
  assign: ': ',
  scalar: JSON.stringify,
  indented: (value, indent) => JSON.stringify(value, null, indent),
};
