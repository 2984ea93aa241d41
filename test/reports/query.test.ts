import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeSyntheticStore } from '../../bench/support/synthetic-store.mjs';
import { openSqlite } from '../../src/base/sqlite.ts';
import { queryNames, readQuery } from '../../src/reports/queries.ts';
import { Log } from '../analysis/support.ts';

const DAY_MS = 86_400_000;

describe('query', () => {
  const log = new Log();
  const { box } = log;
  // The synthetic calls lack twins, an unused server and a new prefix, without which three queries have no rows.
  writeSyntheticStore(box.store, 5000, { spanMs: 5 * DAY_MS });
  const [staging] = log.servers(['db-staging', 'db-prod'], ['create_table', 'delete_rows', 'list_tables']);
  staging.call('delete_rows', { table: 'users' });
  staging.end();
  log.server('db-staging', ['create_table'], { prefix: 'staging_' });

  const since = new Date(Date.now() - 2.4 * DAY_MS).toISOString();
  const indexFile = join(box.store, 'attrib.db');
  const run = (...args) => JSON.parse(box.run(['query', '--json', ...args]).stdout);

  test.each(queryNames())('%s gives from the daily sums what it gives from the plain views', (name) => {
    const narrowings = [{}, { since, server: 'gitlab' }, { session: 'db-staging-1' }];
    const ours = narrowings.map((filters) =>
      run(name, ...Object.entries(filters).flatMap(([key, value]) => [`--${key}`, value])),
    );
    expect(ours[0]).not.toEqual([]);
    const db = openSqlite(indexFile);
    // Datasette passes a filter that is left blank as empty text.
    const blank = { since: '', until: '', server: '', tool: '', client: '', project: '', session: '' };
    expect(ours).toEqual(
      narrowings.map((filters) => db.prepare(readQuery(name)).all({ ...blank, ...filters })),
    );
    const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    expect(readQuery(name)).not.toMatch(new RegExp(`(?:FROM|JOIN) (?:${tables.join('|')})\\b`));
    db.close();
  });

  // Without the shell this shows as skipped, and in CI it fails.
  const hasShell = spawnSync('sqlite3', ['-version']).status === 0;
  test.runIf(hasShell || process.env.CI).each(queryNames())('%s runs in the sqlite3 shell', (name) => {
    const ours = run(name);
    const shell = spawnSync('sqlite3', ['-json', indexFile], {
      input: readQuery(name),
      encoding: 'utf8',
      env: box.env,
    });
    expect(shell.stderr).toBe('');
    // The shell prints fractions with other digits.
    const rounded = (json) =>
      JSON.parse(json, (_, value) => (typeof value === 'number' ? value.toPrecision(10) : value));
    expect(rounded(shell.stdout)).toEqual(rounded(JSON.stringify(ours)));
  });

  test("the report's percentiles are those of slowest-tools", () => {
    const figures = (rows) =>
      rows
        .map(
          ({ server_name, tool_name, p50_ms, p95_ms }) => `${server_name} ${tool_name} ${p50_ms} ${p95_ms}`,
        )
        .sort();
    expect(figures(box.report('--since', since).tools)).toEqual(
      figures(run('slowest-tools', '--since', since)),
    );
  });

  test.each([
    'DELETE FROM call_rows',
    'DELETE FROM call_rows RETURNING id',
    "VACUUM INTO 'copy.db'",
    "ATTACH 'copy.db' AS x",
    'SELECT 1; DROP VIEW calls',
    'SELEC',
    'SELECT * FROM nowhere',
  ])('--sql refuses %s', (sql) => {
    expect(box.run(['query', '--sql', sql])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('The query failed'),
    });
    expect(existsSync(join(box.cwd, 'copy.db'))).toBe(false);
  });

  test('SQL that nests too deeply is refused', () => {
    const deep = box.run(['query', '--sql', `SELECT ${'1 + '.repeat(5000)}1`]);
    expect(deep).toMatchObject({ status: 2, stderr: expect.stringContaining('depth 1000') });
  });

  test('CSV starts no formula, and keeps numbers as numbers', () => {
    const { stdout } = box.run([
      'query',
      '--csv',
      '--sql',
      `SELECT '=1+1' AS a, -3 AS b, '@x,"y"' AS c, NULL AS d, 'a;=1' AS e`,
    ]);
    expect(stdout).toBe(`a,b,c,d,e\n'=1+1,-3,"'@x,""y""",,"a;'=1"\n`);
  });
});
