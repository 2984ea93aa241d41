import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, sandbox } from '../support/sandbox.ts';

const page = readFileSync(join(root, 'docs/queries.md'), 'utf8');
const query = (...words) => JSON.parse(sandbox().run(['query', '--json', ...words]).stdout);

test('docs/queries.md misses no view, column or named query', () => {
  const sql =
    "SELECT v.name AS view, c.name FROM sqlite_schema v, pragma_table_info(v.name) c WHERE v.type = 'view'";
  const columns = query('--sql', sql);
  const sectionOf = (view) => page.split(/^#+ /m).find((section) => section.startsWith(`\`${view}\``)) ?? '';
  expect(columns.length).toBeGreaterThan(0);
  expect(columns.filter(({ view, name }) => !sectionOf(view).includes(`\`${name}\``))).toEqual([]);
  expect(query().filter(({ name }) => !page.includes(`\`${name}\``))).toEqual([]);
});
