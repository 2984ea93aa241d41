import { printable } from '../base/printable.ts';
import type { Note } from './sentences.ts';
import { type Column, commandLine, cutToLine, paragraph, styled, table } from './terminal.ts';

interface Table {
  columns: Column[];
  rows: string[][];
  /** For each row, a text that is too long for a column. */
  notes?: (string | null)[];
  footnote?: string;
}

/** A part of a text for a terminal or for markdown. Every string is plain text, apart from commands in backticks. */
export type Block =
  | { heading: string }
  | { text: string; strong?: boolean }
  | { items: Note[] }
  | { entries: { line: string; details: string[] }[] }
  | Table;

export const section = (heading: string, blocks: Block[]): Block[] =>
  blocks.length > 0 ? [{ heading }, ...blocks] : [];

export const list = (items: Note[]): Block[] => (items.length > 0 ? [{ items }] : []);

/** A table whose first `textColumns` columns hold text, and the rest figures. Without rows it is left out. */
export function grid(
  titles: string[],
  textColumns: number,
  rows: string[][],
  more?: Pick<Table, 'notes' | 'footnote'>,
): Block[] {
  const columns = titles.map(
    (title, at): Column => ({ title, align: at < textColumns || !title ? 'left' : 'right' }),
  );
  return rows.length > 0 ? [{ columns, rows, ...more }] : [];
}

/** Puts a blank line between blocks. With `tight` there is none after a heading, or between two sentences. */
const withBreaks = (blocks: Block[], render: (block: Block) => string, tight: boolean) =>
  blocks
    .map((block, at) => {
      const previous = blocks[at - 1];
      const follows =
        previous &&
        tight &&
        ('heading' in previous ? !('heading' in block) : 'text' in previous && 'text' in block);
      return (previous ? (follows ? '\n' : '\n\n') : '') + render(block);
    })
    .join('');

function tableLines({ columns, rows, notes = [], footnote }: Table): string[] {
  const [head = '', ...body] = table(columns, rows).split('\n');
  const noteLine = (note?: string | null) => (note ? [styled('dim', cutToLine(`  ${note}`))] : []);
  return [
    head,
    ...body.flatMap((line, at) => [line, ...noteLine(notes[at])]),
    ...(footnote ? [styled('dim', paragraph(footnote))] : []),
  ];
}

function terminalLines(block: Block): string[] {
  if ('heading' in block) return [styled('bold', paragraph(block.heading))];
  if ('text' in block) return [block.strong ? styled('bold', paragraph(block.text)) : paragraph(block.text)];
  if ('columns' in block) return tableLines(block);
  if ('entries' in block)
    return block.entries.flatMap(({ line, details }) => [
      printable(`  ${line}`),
      ...details.map((detail) => paragraph(detail, '    ')),
    ]);
  return block.items.flatMap(({ text, command }) => [
    paragraph(text, '  ', '• '),
    ...(command ? [commandLine(command)] : []),
  ]);
}

export const toTerminal = (blocks: Block[]) =>
  withBreaks(blocks, (block) => terminalLines(block).join('\n'), true);

// An underscore inside a word is no emphasis, and tool names are full of them.
const MARKUP = /[\\`*[\]<>|~&#!$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=\/\/)|(?<=www)\.|@/g;
const OWN_COMMAND = /(`mcp-attrib[a-z -]*`)/;

const escaped = (text: string) => printable(text).replace(MARKUP, '\\$&');
const prose = (text: string) =>
  text
    .split(OWN_COMMAND)
    .map((part, at) => (at % 2 ? part : escaped(part)))
    .join('');

export function toMarkdown(blocks: Block[]): string {
  const row = (cells: string[]) => `| ${cells.join(' | ')} |`;
  const command = (text?: string) =>
    !text ? '' : text.includes('`') ? ` ${escaped(text)}` : ` \`${printable(text)}\``;
  const render = (block: Block) => {
    if ('heading' in block) return `${block === blocks[0] ? '#' : '##'} ${escaped(block.heading)}`;
    if ('text' in block) return prose(block.text);
    if ('items' in block)
      return block.items.map((item) => `- ${prose(item.text)}${command(item.command)}`).join('\n');
    if ('entries' in block)
      return block.entries
        .map(({ line, details }) => `- ${escaped([line, ...details].join(' '))}`)
        .join('\n');
    return [
      row(block.columns.map(({ title }) => escaped(title))),
      row(block.columns.map(({ align }) => (align === 'right' ? '--:' : '---'))),
      ...block.rows.map((cells) => row(cells.map(escaped))),
      ...(block.footnote ? ['', prose(block.footnote)] : []),
    ].join('\n');
  };
  return withBreaks(blocks, render, false);
}
