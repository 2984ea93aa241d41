import type { Json } from '../../base/json.ts';
import type { Span } from '../../base/json-spans.ts';

/** Where a value is in the text. A collection is either between brackets or has its members on lines. */
export interface Node extends Span {
  layout?: 'brackets' | 'lines';
  members: NodeMember[];
  /** What a replacement must start with, where the span reaches back to the key. */
  lead?: string;
  /** The end of a TOML table's header. */
  headerEnd?: number;
}

export interface NodeMember extends Span {
  key?: string;
  /** TOML writes a key once in each header and dotted key that goes through it. */
  keySpans: Span[];
  value: Node;
  /** What a new sibling's line starts with, if one can follow this member. */
  lineLead?: string;
  /** Every line of it, where they may lie apart. */
  parts?: Span[];
}

/** The text does not parse. The reason quotes none of it, since it may hold a secret. */
export class SyntaxFault extends Error {
  constructor(
    reason: string,
    readonly line?: number,
  ) {
    super(reason);
  }
}

export interface ConfigFormat {
  name: string;
  maxBytes: number;
  parse(text: string): unknown;
  /** For a text that parses. */
  locate(text: string): Node;
  key(key: string): string;
  assign: string;
  scalar(value: Json): string;
  /** A value over several lines, where the format allows that between brackets. */
  indented?(value: Json, indent: string): string;
}

export const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;
