import { styleText } from 'node:util';
import Table from 'cli-table3';
import stringWidth from 'string-width';
import { printable } from '../base/printable.ts';

export const WIDTH = 80;
const GAP = 2;
const NARROWEST_COLUMN = 8;
const MAX_LAID_OUT_ROWS = 200;

// `stringWidth` is slow, and plain ASCII does not need it.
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

/** A suggested command is never wrapped, since a paste would then run two. */
export const commandLine = (command: string) => styled('cyan', `  → ${printable(command)}`);

export interface Column {
  title: string;
  align?: 'left' | 'right';
  /** It is never cut, as an id must not be. */
  whole?: boolean;
}

const BORDERS = `top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right
  left left-mid mid mid-mid right right-mid`.split(/\s+/);

/** The library's own truncation can split an emoji in two, so cells are cut before it sees them. */
function cutToWidth(text: string, width: number): string {
  let shown = text;
  for (let end = width - 1; widthOf(shown) > width; end--)
    shown = `${text.slice(0, end).replace(/\p{Cs}$/u, '')}…`;
  return shown;
}

export const cutToLine = (text: string, width = WIDTH) => cutToWidth(printable(text), width);

/** The widest text columns are narrowed until the table fits `maxWidth`. Figures are never cut. */
function fitColumns(columns: Column[], cells: string[][], maxWidth: number): number[] {
  const widths = columns.map((_, at) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[at] ?? '')), 1),
  );
  for (let excess = widths.reduce((sum, width) => sum + width + GAP, -GAP) - maxWidth; excess > 0; excess--) {
    const textWidths = widths.map((width, at) =>
      columns[at]?.align === 'right' || columns[at]?.whole ? 0 : width,
    );
    const widest = Math.max(...textWidths);
    if (widest <= NARROWEST_COLUMN) break;
    widths[textWidths.indexOf(widest)] = widest - 1;
  }
  return widths;
}

function layOut(columns: Column[], cells: string[][]): string[] {
  const layout = new Table({
    chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ''])), middle: ' '.repeat(GAP) },
    style: { border: [], 'padding-left': 0, 'padding-right': 0 },
    colAligns: columns.map(({ align }) => align ?? 'left'),
  });
  layout.push(...cells);
  return layout.toString().split('\n');
}

/** For a long result of `query`, on which the library would take about 20 times as long. */
function padCells(columns: Column[], cells: string[][], widths: number[]): string[] {
  const pad = (cell: string, at: number) => {
    const padding = ' '.repeat((widths[at] ?? 0) - widthOf(cell));
    return columns[at]?.align === 'right' ? padding + cell : cell + padding;
  };
  return cells.map((row) => row.map(pad).join(' '.repeat(GAP)));
}

/** A table without borders. */
export function table(columns: Column[], rows: string[][], maxWidth = WIDTH): string {
  const whole = [columns.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const widths = fitColumns(columns, whole, maxWidth);
  const cells = whole.map((row) => widths.map((width, at) => cutToWidth(row[at] ?? '', width)));
  const lines = rows.length > MAX_LAID_OUT_ROWS ? padCells(columns, cells, widths) : layOut(columns, cells);
  const [head = '', ...body] = lines.map((line) => line.trimEnd());
  return [styled('dim', head), ...body].join('\n');
}
