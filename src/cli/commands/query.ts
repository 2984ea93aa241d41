import { Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { resolveStores } from '../../index/stores.ts';
import {
  queryNames,
  type Rows,
  readQueryDescription,
  selectNamedRows,
  selectRows,
} from '../../reports/queries.ts';
import { rowFormats } from '../../views/rows.ts';
import { parseFilters, print, type ReadingOptions, readingCommand, withFilters } from '../filter-options.ts';
import { readFiltered } from '../read-filtered.ts';

interface QueryOptions extends ReadingOptions {
  sql?: string;
  format: keyof typeof rowFormats;
}

async function query(name: string | undefined, options: QueryOptions): Promise<void> {
  const show = async (rows: Rows) => {
    for (const piece of rowFormats[options.json ? 'json' : options.format](rows)) await print(piece);
  };
  if (name === undefined && options.sql === undefined) {
    return show({
      columns: ['name', 'description'],
      rows: queryNames().map((known) => [known, readQueryDescription(known)]),
    });
  }
  if (name !== undefined && options.sql !== undefined)
    throw new UserError("Give a query's name or --sql, not both.");
  if (name !== undefined && !queryNames().includes(name)) {
    throw new UserError(
      `There is no query "${name}".${didYouMean(name, queryNames())} \`mcp-attrib query\` lists them, and --sql runs your own.`,
    );
  }
  const sql = options.sql ?? '';
  const unused = Object.keys(parseFilters(options)).find(
    (filter) => name === undefined && !sql.includes(`:${filter}`),
  );
  if (unused)
    throw new UserError(
      `--${unused} would have no effect. Use it in the SQL as :${unused}, or leave it out.`,
    );
  await readFiltered(resolveStores(options.store), options, (index, filters) =>
    show(name === undefined ? selectRows(index, sql, filters) : selectNamedRows(index, name, filters)),
  );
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
