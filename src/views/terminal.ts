import { styleText } from 'node:util';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import { printable } from '../record/printable.ts';

export const WIDTH = 80;
const GAP = 2;
const NARROWEST_COLUMN = 8;

/** Colours text for stdout, if that is a terminal that wants it. */
export const styled = (style: Parameters<typeof styleText>[0], text: string) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;

/** Wraps at spaces only, so that a path or an id stays whole to be copied. */
export function paragraph(text: string, indent = '', firstIndent = indent): string {
  const lines: string[] = [];
  for (const word of printable(text).split(' ')) {
    const line = lines.at(-1);
    if (line !== undefined && stringWidth(`${line} ${word}`) <= WIDTH) lines[lines.length - 1] += ` ${word}`;
    else lines.push((line === undefined ? firstIndent : indent) + word);
  }
  return lines.join('\n');
}

export interface Column {
  title: string;
  align?: 'left' | 'right';
}

/** A borderless table. The widest text columns give way until it fits `maxWidth`. */
export function table(columns: Column[], rows: string[][], maxWidth = WIDTH): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = columns.map(({ title }, index) =>
    cells.reduce((widest, row) => Math.max(widest, stringWidth(row[index] ?? '')), stringWidth(title) || 1),
  );
  for (let excess = widths.reduce((sum, width) => sum + width + GAP, -GAP) - maxWidth; excess > 0; excess--) {
    const yielding = widths.map((width, index) => (columns[index]?.align === 'right' ? 0 : width));
    const widest = Math.max(...yielding);
    if (widest <= NARROWEST_COLUMN) break;
    widths[yielding.indexOf(widest)] = widest - 1;
  }

  const borders =
    'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle';
  const draw = (part: string[][]) => {
    const drawn = new Table({
      chars: Object.fromEntries(borders.split(' ').map((name) => [name, ''])),
      style: { 'padding-left': 0, 'padding-right': GAP, head: [], border: [] },
      colWidths: widths.map((width) => width + GAP),
      colAligns: columns.map(({ align }) => align ?? 'left'),
    });
    drawn.push(...part);
    return drawn.toString().replace(/ +$/gm, '');
  };
  const parts = [styled('dim', draw([columns.map(({ title }) => printable(title))]))];
  // The library's layout takes quadratic time in the rows of one table.
  for (let at = 0; at < cells.length; at += 50) parts.push(draw(cells.slice(at, at + 50)));
  return parts.join('\n');
}

export function warn(message: string): void {
  process.stderr.write(`mcp-attrib: ${message.split('\n').map(printable).join('\n')}\n`);
}
