import type * as Yaml from 'yaml';
import type { Json } from '../../base/json.ts';
import type { Span } from '../../base/json-spans.ts';
import { loadVendored } from '../../base/package.ts';
import { type ConfigFormat, lineAt, type Node, type NodeMember, SyntaxFault } from './format.ts';

const library = () => loadVendored<typeof Yaml>('yaml');

// A key that is there twice is reported later, with both lines.
const documentOf = (text: string) =>
  library().parseDocument(text, {
    uniqueKeys: false,
    merge: true,
    keepSourceTokens: true,
    logLevel: 'error',
  });

function locate(text: string): Node {
  const { isCollection, isPair } = library();
  const indentAt = (offset: number) => ' '.repeat(offset - text.lastIndexOf('\n', offset - 1) - 1);

  function spanOf({ range: [start, end] }: Yaml.ParsedNode): Span {
    return { start, end: start + text.slice(start, end).trimEnd().length };
  }

  function pairMember({ key, value }: Yaml.Pair<Yaml.ParsedNode, Yaml.ParsedNode | null>): NodeMember {
    const keySpan = spanOf(key);
    const node = value ? nodeOf(value) : { start: keySpan.end, end: keySpan.end, members: [] };
    const isEmpty = node.start === node.end;
    // A block or an absent value cannot be replaced where it stands, so its span takes in the colon.
    if (isEmpty) node.end = keySpan.end + Number(text[keySpan.end] === ':');
    if (isEmpty || node.layout === 'lines') Object.assign(node, { start: keySpan.end, lead: ': ' });
    const { start } = keySpan;
    const lineLead = indentAt(start);
    return { start, end: node.end, key: `${key}`, keySpans: [keySpan], value: node, lineLead };
  }

  function itemMember(item: Yaml.ParsedNode, dash: number | undefined): NodeMember {
    const value = nodeOf(item);
    const start = dash ?? value.start;
    return { start, end: value.end, keySpans: [], value, lineLead: `${indentAt(start)}- ` };
  }

  function nodeOf(node: Yaml.ParsedNode): Node {
    if (!isCollection(node)) return { ...spanOf(node), members: [] };
    const items = node.srcToken?.type === 'block-seq' ? node.srcToken.items : [];
    const dashes = items.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'));
    const members = node.items.map((item, index) =>
      isPair(item) ? pairMember(item) : itemMember(item, dashes[index]?.offset),
    );
    if (node.flow) return { ...spanOf(node), layout: 'brackets', members };
    return { start: node.range[0], end: members.at(-1)?.end ?? node.range[1], layout: 'lines', members };
  }

  const { contents } = documentOf(text);
  return contents ? nodeOf(contents) : { start: 0, end: 0, members: [] };
}

// Words that YAML 1.1 or 1.2 would read as something other than text get quotes.
const PLAIN = /^(?!(?:y|n|yes|no|on|off|true|false|null)$)(?:--?)?[a-z_/][\w./-]*$/i;
const scalar = (value: Json) =>
  typeof value === 'string' && PLAIN.test(value) ? value : JSON.stringify(value);

export const yaml: ConfigFormat = {
  name: 'YAML',
  maxBytes: 256 << 10,
  parse(text) {
    const document = documentOf(text);
    const [first] = document.errors;
    if (first)
      throw new SyntaxFault(first.code.toLowerCase().replaceAll('_', ' '), lineAt(text, first.pos[0]));
    return document.toJS();
  },
  locate,
  key: scalar,
  assign: ': ',
  scalar,
};
