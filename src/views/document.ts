import { printable } from '../base/printable.ts';
import type { Note } from './sentences.ts';
import { type Column, paragraph, styled, table } from './terminal.ts';

/** A part of a text that can be rendered for a terminal or as markdown. Every string is plain text, apart from `commands` in backticks in `text`. */
export type Block =
  { heading: string } | { text: string } | { items: Note[] } | { columns: Column[]; rows: string[][] };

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

export function toTerminal(blocks: Block[]): string {
  const render = (block: Block) => {
    if ('heading' in block) return styled('bold', paragraph(block.heading));
    if ('text' in block) return paragraph(block.text);
    if ('columns' in block) return table(block.columns, block.rows);
    const command = (text?: string) => (text ? `\n${styled('cyan', paragraph(text, '    ', '  → '))}` : '');
    return block.items.map((item) => paragraph(item.text, '  ', '• ') + command(item.command)).join('\n');
  };
  return withBreaks(blocks, render, true);
}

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
    return [
      row(block.columns.map(({ title }) => escaped(title))),
      row(block.columns.map(({ align }) => (align === 'right' ? '--:' : '---'))),
      ...block.rows.map((cells) => row(cells.map(escaped))),
    ].join('\n');
  };
  return withBreaks(blocks, render, false);
}
