import { Option } from 'commander';
import { descriptionOf, queryNames, sqlOf } from '../db/named-queries.ts';
import { readIndex } from '../db/read.ts';
import { resolveStores } from '../db/stores.ts';
import { type Rows, selectRows } from '../db/user-sql.ts';
import { UserError } from '../user-error.ts';
import { rowFormats } from '../views/rows.ts';
import { filtersOf, print, type ReadingOptions, readingCommand, withFilters } from './reading.ts';

interface Options extends ReadingOptions {
  sql?: string;
  format: keyof typeof rowFormats;
}

async function query(name: string | undefined, options: Options): Promise<void> {
  const show = async (rows: Rows) => {
    for (const piece of rowFormats[options.json ? 'json' : options.format](rows)) await print(piece);
  };
  if (name === undefined && options.sql === undefined) {
    return show({
      columns: ['name', 'description'],
      rows: queryNames().map((known) => [known, descriptionOf(known)]),
    });
  }
  if (name !== undefined && options.sql !== undefined)
    throw new UserError("Give a query's name or --sql, not both.");
  if (name !== undefined && !queryNames().includes(name)) {
    throw new UserError(
      `There is no query "${name}". \`mcp-attrib query\` lists them, and --sql runs your own.`,
    );
  }
  const filters = filtersOf(options);
  const sql = options.sql ?? sqlOf(name as string);
  const unused = Object.keys(filters).find(
    (filter) => options.sql !== undefined && !sql.includes(`:${filter}`),
  );
  if (unused)
    throw new UserError(
      `--${unused} would have no effect. Use it in the SQL as :${unused}, or leave it out.`,
    );
  // A user's own SQL sees the views exactly as any other program does.
  const totalsFor = name !== undefined && sql.includes('totals') ? filters : undefined;
  await readIndex(resolveStores(options.store), (index) => show(selectRows(index, sql, filters)), totalsFor);
}

export const command = withFilters(
  readingCommand('query', 'list the named queries, run one, or run your own SQL', [
    'query',
    'query slowest-tools --since 7d --csv',
    `query --sql "SELECT id FROM calls WHERE verdict = 'wrong'"`,
  ]),
)
  .argument('[name]', 'a named query')
  .option('--sql <text>', 'one statement that only reads')
  .addOption(
    new Option('--format <format>', 'how to print it').choices(Object.keys(rowFormats)).default('table'),
  )
  .addOption(
    new Option('--csv', 'print CSV that is safe to open in a spreadsheet').implies({ format: 'csv' }),
  )
  .action(query);
