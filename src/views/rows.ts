import { stringifyExact } from '../base/exact-json.ts';
import type { Rows } from '../reports/queries.ts';
import { table } from './terminal.ts';

const ROWS_PER_TABLE = 10_000;

const isNumber = (value: unknown) => typeof value === 'number' || typeof value === 'bigint';
const plain = (value: unknown) => (Buffer.isBuffer(value) ? value.toString('hex') : value);

function csvCell(value: unknown): string {
  if (value === null || isNumber(value)) return `${value ?? ''}`;
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const text = String(plain(value)).replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'");
  // Where the locale splits at semicolons, what follows one starts a cell too.
  const safe = text.replace(/([;\t])(?=[=+@-])/g, "$1'").replace(/[^\P{Cc}\t\r\n]/gu, '\ufffd');
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function tableOf(columns: string[], rows: unknown[][]): string {
  const cell = (value: unknown) =>
    typeof value === 'number' ? `${Number(value.toFixed(4))}` : `${plain(value) ?? ''}`;
  return table(
    columns.map((title, at) => ({ title, align: rows.some((row) => isNumber(row[at])) ? 'right' : 'left' })),
    rows.map((row) => row.map(cell)),
    process.stdout.columns ?? Number.POSITIVE_INFINITY,
  );
}

/** Each format yields its output in pieces, so that a long result is never held whole. */
export const rowFormats = {
  *table({ columns, rows }: Rows) {
    const page: unknown[][] = [];
    for (const row of rows) {
      if (page.length === ROWS_PER_TABLE) yield `${tableOf(columns, page.splice(0))}\n\n`;
      page.push(row);
    }
    yield `${tableOf(columns, page)}\n${page.length === 0 ? '(no rows)\n' : ''}`;
  },
  *json({ columns, rows }: Rows) {
    let opening = '[';
    for (const row of rows) {
      yield `${opening}\n${stringifyExact(Object.fromEntries(columns.map((name, at) => [name, plain(row[at])])))}`;
      opening = ',';
    }
    yield opening === '[' ? '[]\n' : '\n]\n';
  },
  *csv({ columns, rows }: Rows) {
    yield `${columns.map(csvCell).join(',')}\n`;
    for (const row of rows) yield `${row.map(csvCell).join(',')}\n`;
  },
};
