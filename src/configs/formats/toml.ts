// The library only reads here. Its own patcher drops comments, and writes commas that TOML 1.0 forbids.
import type * as Toml from '@decimalturn/toml-patch';
import type { Span } from '../../base/json-spans.ts';
import { loadVendored } from '../../base/package.ts';
import { type ConfigFormat, type Node, type NodeMember, SyntaxFault } from './format.ts';

const library = () => loadVendored<typeof Toml>('toml');

/** What is used of the library's syntax tree, whose types it does not export. */
interface Syntax {
  type: string;
  loc: Record<'start' | 'end', { line: number; column: number }>;
  key: Syntax;
  item: Syntax;
  items?: Syntax[];
  value: Syntax & string[];
}

const KEY_PART = /"(?:[^"\\]|\\.)*"|'[^']*'|[\w-]+/g;

function locate(text: string): Node {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offsetOf = ({ line, column }: Syntax['loc']['start']) => (lineStarts[line - 1] ?? 0) + column;
  const spanOf = ({ loc }: Syntax): Span => ({ start: offsetOf(loc.start), end: offsetOf(loc.end) });
  const table = (): Node => ({ start: 0, end: 0, layout: 'lines', members: [] });
  const known = new Map<Node, Map<string, NodeMember>>();

  /** The members that a dotted key goes through, made as needed. Each gets `line` as one of its parts. */
  function walk(from: Node, key: Syntax, line: Span): NodeMember[] {
    const { start, end } = spanOf(key);
    const originals = [...text.slice(start, end).matchAll(KEY_PART)];
    let parent = from;
    return key.value.map((name, depth) => {
      const siblings = known.get(parent) ?? new Map<string, NodeMember>();
      const member = siblings.get(name) ?? { ...line, key: name, keySpans: [], parts: [], value: table() };
      if (!siblings.has(name)) parent.members.push(member);
      known.set(parent, siblings.set(name, member));
      const at = start + (originals[depth]?.index ?? 0);
      member.keySpans.push({ start: at, end: at + (originals[depth]?.[0].length ?? 0) });
      member.parts?.push(line);
      parent = member.value;
      return member;
    });
  }

  function assign(parent: Node, pair: Syntax): Span {
    const line = spanOf(pair);
    const member = walk(parent, pair.key, line).at(-1) as NodeMember;
    member.value = nodeOf(pair.value);
    member.lineLead = text.slice(lineStarts[pair.loc.start.line - 1], member.keySpans[0]?.start);
    return line;
  }

  function nodeOf(value: Syntax): Node {
    const node: Node = { ...spanOf(value), layout: value.items && 'brackets', members: [] };
    for (const { item } of value.items?.filter(({ type }) => type === 'InlineItem') ?? []) {
      if (item.type === 'KeyValue') assign(node, item);
      else node.members.push({ ...spanOf(item), keySpans: [], value: nodeOf(item) });
    }
    return node;
  }

  const root = table();
  for (const block of new (library().TomlDocument)(text).cst as unknown as Syntax[]) {
    if (block.type === 'KeyValue') assign(root, block);
    if (block.type !== 'Table') continue;
    const header = spanOf(block.key);
    const path = walk(root, block.key.item, header);
    const { value } = path.at(-1) as NodeMember;
    value.headerEnd = header.end;
    for (const pair of block.items?.filter(({ type }) => type === 'KeyValue') ?? []) {
      const line = assign(value, pair);
      for (const member of path) member.parts?.push(line);
    }
  }
  return root;
}

const quoted = (value: unknown) => JSON.stringify(value).replaceAll('\x7f', '\\u007f');

export const toml: ConfigFormat = {
  name: 'TOML',
  maxBytes: 1 << 20,
  parse(text) {
    try {
      return library().parse(text);
    } catch (error) {
      if (!(error instanceof Error && 'line' in error)) throw error;
      const reason = error.message.includes('already defined')
        ? 'a key or table is defined twice'
        : 'syntax error';
      throw new SyntaxFault(reason, Number(error.line));
    }
  },
  locate,
  key: (key) => (/^[\w-]+$/.test(key) ? key : quoted(key)),
  assign: ' = ',
  scalar: quoted,
};
