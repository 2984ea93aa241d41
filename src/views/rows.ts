import type { Rows } from '../db/user-sql.ts';
import { stringifyExact } from '../record/exact-json.ts';
import { table } from './terminal.ts';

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

/** Each format yields its output in pieces, so that a long result is never held whole. */
export const rowFormats = {
  *table({ columns, rows }: Rows) {
    const all = [...rows];
    const figures = columns.map((_, at) => all.some((row) => isNumber(row[at])));
    const cell = (value: unknown) =>
      typeof value === 'number' ? `${Number(value.toFixed(4))}` : `${plain(value) ?? ''}`;
    const headed = columns.map((title, at) => ({
      title,
      align: figures[at] ? ('right' as const) : undefined,
    }));
    const width = process.stdout.columns ?? Number.POSITIVE_INFINITY;
    yield `${table(
      headed,
      all.map((row) => row.map(cell)),
      width,
    )}\n${all.length === 0 ? '(no rows)\n' : ''}`;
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
