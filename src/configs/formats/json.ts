import { type Node as JsonNode, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { wordsOf } from '../../record/words.ts';
import { type Format, lineAt, type Member, type Node, SyntaxFault } from './format.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

const spanOf = ({ offset, length }: JsonNode) => ({ start: offset, end: offset + length });

function memberOf(child: JsonNode): Member {
  const [key, value] = child.type === 'property' ? (child.children ?? []) : [];
  return {
    ...spanOf(child),
    key: key?.value,
    keySpans: key ? [spanOf(key)] : [],
    value: nodeOf(value ?? child),
  };
}

const nodeOf = (node: JsonNode): Node => ({
  ...spanOf(node),
  layout: node.children && 'brackets',
  members: node.children?.map(memberOf) ?? [],
});

/** With or without comments and trailing commas. */
export const json: Format = {
  name: 'JSON',
  // Claude Code keeps its history in the same file as its servers.
  maxBytes: 32 << 20,
  parse(text) {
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
    const root = parseTree(text, [], LENIENT);
    return root ? nodeOf(root) : { start: 0, end: 0, members: [] };
  },
  key: JSON.stringify,
  assign: ': ',
  scalar: JSON.stringify,
};
