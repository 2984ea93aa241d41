import { cpSync, existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logCalls, numbered, startDashboard } from '../outlets/dashboard/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { wrappedMock } from '../support/wrapper.ts';

// As docs/teams.md lists them.
const SHARED = ['calls', 'imported', 'sessions', 'catalogs', 'labels.jsonl', 'rules.json'];

/** One person's client, with these servers running at once. The last one gets a call. */
async function person(...servers) {
  const box = sandbox();
  const wrappers = await Promise.all(
    servers.map((name) => wrappedMock(box, name, ['create_issue'], ['--group', 'editor'])),
  );
  await wrappers.at(-1).call('create_issue', { title: 'x' });
  return { ...box, close: () => Promise.all(wrappers.map((wrapper) => wrapper.close())) };
}

function share({ store }, reader, name) {
  for (const part of SHARED.filter((part) => existsSync(join(store, part))))
    cpSync(join(store, part), join(reader.home, name, part), { recursive: true });
  return join(reader.home, name);
}

const stateOf = (dir) =>
  ['.', ...readdirSync(dir, { recursive: true }).sort()].map((name) => [
    name,
    statSync(join(dir, name)).mtimeMs,
  ]);
const flags = (...stores) => stores.flatMap((store) => ['--store', store]);

test('servers of two people are no rivals, even at one time under one host name', async () => {
  const people = await Promise.all([person('github'), person('linear')]);
  await Promise.all(people.map(({ close }) => close()));
  const report = sandbox().report(...flags(...people.map(({ store }) => store)));
  expect(report).toMatchObject({
    calls: 2,
    wrong_server: { contested: 0 },
    collision_hits: [],
    known_collisions: [],
  });
  expect(report.stores.map(({ calls }) => calls)).toEqual([1, 1]);
});

test('the files that the docs say to share give the same verdicts, and reading them changes nothing', async () => {
  const [ana, reader] = [await person('github', 'linear'), sandbox()];
  await ana.close();
  const [{ id }] = ana.calls();
  ana.run(['label', id, 'wrong']);
  const copy = share(ana, reader, 'ana');
  const before = stateOf(copy);
  expect(reader.report('--store', copy).wrong_server).toEqual(ana.report().wrong_server);

  for (const words of [['calls'], ['sync'], ['explain', id], ['query', 'token-cost'], ['label', id, 'right']])
    expect(reader.run([...words, '--store', copy]).status).toBe(0);
  expect(reader.calls('--store', copy)[0].verdict).toBe('right');
  expect(stateOf(copy)).toEqual(before);
});

test('a store given twice, by a link or as a copy counts no call twice', async () => {
  const [ana, reader] = [await person('github', 'linear'), sandbox()];
  await ana.close();
  symlinkSync(ana.store, join(reader.home, 'link'));
  const before = stateOf(ana.store);
  const report = reader.report(
    ...flags(ana.store, ana.store, join(reader.home, 'link'), share(ana, reader, 'copy')),
  );
  expect(report).toMatchObject({ calls: 1, wrong_server: { contested: 1 } });
  expect(report.stores).toMatchObject([{ store: ana.store, calls: 1 }, { calls: 0 }]);
  expect(stateOf(ana.store)).toEqual(before);
});

test('a mistyped store is an error and not an empty one', () => {
  const [ana, reader] = [sandbox(), sandbox()];
  logCalls(ana.store, numbered(1));
  const { status, stderr } = reader.run(['report', ...flags(ana.store, 'typo')]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('typo is no store')]);
  expect(reader.run(['report', '--store', 'typo']).stderr).toContain('typo is no store');
});

test("the dashboard breaks calls down by store, and keeps a label in the reader's own", async () => {
  const [ana, ben, reader] = [sandbox(), sandbox(), sandbox()];
  logCalls(ana.store, numbered(3));
  logCalls(ben.store, [{ id: 'bens' }]);
  const before = stateOf(ben.store);
  const { url, at } = await startDashboard(reader, ...flags(ana.store, ben.store));
  expect(await (await fetch(url)).text()).toContain(`>${ben.store}</td>`);
  expect(await (await fetch(at('/calls', { store: ana.store }))).text()).toContain('<h2>3 calls</h2>');
  await fetch(at('/label', { id: 'bens' }), { method: 'POST', body: 'label=wrong' });
  expect(reader.report(...flags(ana.store, ben.store)).stores).toMatchObject([{ wrong: 0 }, { wrong: 1 }]);
  expect(stateOf(ben.store)).toEqual(before);
});
