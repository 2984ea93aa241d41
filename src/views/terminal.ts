import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { printable } from '../base/printable.ts';

export const WIDTH = 80;
const GAP = 2;
const NARROWEST_COLUMN = 8;

// The library takes microseconds a character.
const widthOf = (text: string) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

/** Colours text for stdout, if that is a terminal that wants it. */
export const styled = (style: Parameters<typeof styleText>[0], text: string) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;

/** Wraps at spaces only, and never inside a `mcp-attrib …` in backticks, so that what is to be copied stays whole. */
export function paragraph(text: string, indent = '', firstIndent = indent): string {
  const lines: string[] = [];
  // `printable` leaves no control character, so one can stand for the spaces that must not break.
  const glued = printable(text).replace(/`mcp-attrib [^`]*`/g, (command) => command.replaceAll(' ', '\0'));
  for (const word of glued.split(' ').map((word) => word.replaceAll('\0', ' '))) {
    const line = lines.at(-1);
    if (line !== undefined && widthOf(`${line} ${word}`) <= WIDTH) lines[lines.length - 1] += ` ${word}`;
    else lines.push((line === undefined ? firstIndent : indent) + word);
  }
  return lines.join('\n');
}

export interface Column {
  title: string;
  align?: 'left' | 'right';
}

function fitted(text: string, width: number, align: Column['align']): string {
  let shown = text;
  for (let end = width - 1; widthOf(shown) > width; end--)
    shown = `${text.slice(0, end).replace(/\p{Cs}$/u, '')}…`;
  const padding = ' '.repeat(width - widthOf(shown));
  return align === 'right' ? padding + shown : shown + padding;
}

/** A borderless table. The widest text columns give way until it fits `maxWidth`. */
export function table(columns: Column[], rows: string[][], maxWidth = WIDTH): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = columns.map(({ title }, index) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), widthOf(title) || 1),
  );
  for (let excess = widths.reduce((sum, width) => sum + width + GAP, -GAP) - maxWidth; excess > 0; excess--) {
    const yielding = widths.map((width, index) => (columns[index]?.align === 'right' ? 0 : width));
    const widest = Math.max(...yielding);
    if (widest <= NARROWEST_COLUMN) break;
    widths[yielding.indexOf(widest)] = widest - 1;
  }

  const line = (row: string[]) =>
    widths
      .map((width, index) => fitted(row[index] ?? '', width, columns[index]?.align))
      .join(' '.repeat(GAP))
      .trimEnd();
  return [styled('dim', line(columns.map(({ title }) => printable(title)))), ...cells.map(line)].join('\n');
}
