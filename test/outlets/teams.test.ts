import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqlite } from '../../src/base/sqlite.ts';
import { filesUnder, root, sandbox } from '../support/sandbox.ts';
import { logCalls, numbered } from './dashboard/support.ts';

/** A folder `team` with a store for each name, which has that many calls. */
function withTeam(members) {
  const box = sandbox();
  const team = join(box.cwd, 'team');
  const add = (name, calls) =>
    logCalls(
      join(team, name),
      numbered(calls, (n) => ({ id: `${name}-${n}` })),
    );
  for (const [name, calls] of Object.entries(members)) add(name, calls);
  return { box, team, add };
}

test('a folder of stores is read as one, as its members come and go, and nothing is written into it', () => {
  const { box, team, add } = withTeam({ laptop: 2 });
  box.write(join(team, 'README.md'), 'Copy your store here.');
  const before = filesUnder(team);
  expect(box.report('--store', 'team').calls).toBe(2);
  expect(box.run(['label', 'laptop-0', 'wrong', '--store', 'team']).status).toBe(0);
  expect(box.run(['prune', '--older-than', '1d', '--yes', '--store', 'team']).stderr).toContain(
    'a folder of stores',
  );
  expect(filesUnder(team)).toEqual(before);

  add('ci', 3);
  const report = box.report('--store', 'team', '--store', 'team/ci');
  expect(report.stores.map(({ store, calls }) => [store, calls])).toEqual([
    [join(team, 'ci'), 3],
    [join(team, 'laptop'), 2],
  ]);
  logCalls(
    join(team, 'ci'),
    numbered(5, () => ({ outcome: 'error', session: 'one' })),
  );
  expect(box.report('--store', 'team').attention[0].next_step).toMatch(new RegExp(`[^/]* --store ${team}$`));
  rmSync(join(team, 'laptop'), { recursive: true });
  expect(box.report('--store', 'team').calls).toBe(8);
});

test("a teammate's bad rules.json costs only that store its rules", () => {
  const { box, team } = withTeam({ laptop: 2, ci: 3 });
  logCalls(join(team, 'ci'), [{ id: 'edit', server_name: 'wiki', tool_name: 'edit' }]);
  box.write(join(team, 'laptop/rules.json'), '{"rules": [');
  box.write(join(team, 'ci/rules.json'), { rules: [{ tool: 'read', server: 'wiki' }] });
  const { status, stdout, stderr } = box.run(['report', '--json', '--store', 'team']);
  expect([status, JSON.parse(stdout).calls, JSON.parse(stdout).wrong_server.wrong]).toEqual([0, 6, 3]);
  expect(stderr.match(/laptop\/rules\.json/g)).toHaveLength(1);
  expect(stderr).toContain('judged without rules');
  expect(JSON.parse(stdout).coverage.stores_without_rules).toEqual([join(team, 'laptop')]);
  expect(box.run(['report', '--format', 'markdown', '--store', 'team']).stdout).toContain('without rules');
});

test.each([
  ['report', 'taem', 'Did you mean team?'],
  ['calls', 'team/lptop', 'Did you mean laptop?'],
  ['sync', 'no/such/place', 'there is no folder there'],
  ['dashboard', 'notes.txt', 'there is no folder there'],
  ['report', 'other', 'it holds other files'],
])('%s --store %s is refused, and creates nothing', (command, store, cause) => {
  const { box } = withTeam({ laptop: 1 });
  for (const file of ['notes.txt', 'other/notes.txt']) box.write(join(box.cwd, file), '');
  const list = () => readdirSync(box.home, { recursive: true });
  const before = list();
  expect(box.run([command, '--store', store])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(list()).toEqual(before);
});

test('sync --output renews a copy that another program has open, and replaces nothing else', () => {
  const { box, team, add } = withTeam({ laptop: 2 });
  const copyTo = (file) => box.run(['sync', '--store', 'team', '--output', file]);
  expect(copyTo('team.db').stdout).toContain('datasette ');
  const reader = openSqlite(join(box.cwd, 'team.db'), { readonly: true });
  const calls = () => reader.prepare('SELECT count(*) FROM calls').pluck().get();
  expect(calls()).toBe(2);
  add('ci', 3);
  expect(copyTo('team.db').status).toBe(0);
  expect(calls()).toBe(5);
  reader.close();

  openSqlite(join(box.cwd, 'other.db')).exec('CREATE TABLE calls (number)').close();
  box.write(join(box.cwd, 'notes.txt'), 'Keep this.');
  const contents = () => filesUnder(box.cwd).map((file) => [file, readFileSync(file, 'hex')]);
  const before = contents();
  for (const file of ['other.db', 'notes.txt', 'team', 'nowhere/team.db', join(team, 'ci/attrib.db')])
    expect(copyTo(file), file).toMatchObject({ status: 2, stderr: expect.stringContaining('Cannot write') });
  expect(contents()).toEqual(before);
});

test("Datasette's metadata hides every table, and has every named query as it is", () => {
  const box = sandbox();
  const { index, datasette_metadata } = JSON.parse(box.run(['sync', '--json']).stdout);
  const { attrib, team } = JSON.parse(readFileSync(datasette_metadata, 'utf8')).databases;
  expect(team).toEqual(attrib);
  const db = openSqlite(index, { readonly: true });
  const tables = db.prepare(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
  );
  expect(Object.keys(attrib.tables).sort()).toEqual(tables.pluck().all().sort());
  db.close();
  const named = JSON.parse(box.run(['query', '--json']).stdout).map(({ name }) => name);
  expect(Object.fromEntries(Object.values(attrib.queries).map(({ title, sql }) => [title, sql]))).toEqual(
    Object.fromEntries(named.map((name) => [name, readFileSync(join(root, `queries/${name}.sql`), 'utf8')])),
  );
  expect(attrib.queries).not.toHaveProperty('anomalies');
});

test("two people's calls of one tool in the same second are both counted", () => {
  const box = sandbox();
  for (const [store, sql] of Object.entries({ one: 'DELETE FROM users', two: 'SELECT 1' })) {
    const call = { ts: '2026-06-01T10:00:00Z', server_name: 'db', tool_name: 'run_sql', args: { sql } };
    box.run(['import', box.write(`${store}.jsonl`, `${JSON.stringify(call)}\n`), '--store', store]);
  }
  expect(box.report('--store', 'one', '--store', 'two').calls).toBe(2);
});
