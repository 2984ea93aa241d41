import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { catchUpAndRead } from '../../src/cli/catch-up.ts';
import { queryHabits } from '../../src/reports/habits.ts';
import { habitsFile, readHabits } from '../../src/store/habits-file.ts';
import { appendLabel } from '../../src/store/labels.ts';
import { writeArgsMode } from '../../src/store/settings.ts';
import { failed, Log } from './support.ts';

const TOOLS = ['create_issue', 'get_issue'];
const AGAINST = 'suspect habit → work';

/** Two accounts. `file` files an issue of its own each time, in acme/site unless told otherwise. */
function accounts() {
  const log = new Log();
  const [home, work] = log.servers(['home', 'work'], TOOLS);
  const file = (server, args = { owner: 'acme', repo: 'site' }, how = {}) =>
    server.call('create_issue', { ...args, title: `Bug ${log.count}` }, how);
  const fileOften = (count, server, ...rest) => Array.from({ length: count }, () => file(server, ...rest));
  const label = (id, given, meant) => appendLabel(log.box.store, { id, label: given, meant, via: 'choice' });
  return { log, home, work, file, fileOften, label };
}

describe('a habit', () => {
  test('flags a call elsewhere whether or not it failed, and a flagged call does not break it', async () => {
    const { log, home, work, file, fileOften } = accounts();
    fileOften(4, work);
    const astray = [...fileOften(4, home), file(home, undefined, failed('Validation failed'))];
    const back = file(work);
    const calls = await log.calls();
    expect(calls.filter(({ verdict }) => verdict === 'suspect').map(({ id }) => id)).toEqual(astray);
    expect(calls[4].evidence[0].message).toBe('The last 4 calls about acme/site went to work.');
    expect(await log.verdict(back)).toBe('undecided habit');
  });

  test('is what was known at the time, so later calls do not accuse an earlier one', async () => {
    const { log, home, work, file, fileOften } = accounts();
    file(home);
    fileOften(8, work);
    file(home);
    expect((await log.calls()).filter(({ verdict }) => verdict !== 'undecided')).toEqual([]);
  });

  test('is taught by one label, and unlearnt when the label is taken back', async () => {
    const { log, home, file, label } = accounts();
    const [first, second] = [file(home), file(home)];
    label(first, 'wrong', 'work');
    expect(await log.verdict(second)).toBe(AGAINST);
    label(first, 'none');
    expect(await log.verdict(second)).toBe('undecided');
  });

  test('ends with a label that says that the other server is right too', async () => {
    const { log, home, work, fileOften, label } = accounts();
    fileOften(3, work);
    const [first, second] = fileOften(2, home);
    expect(await log.verdict(second)).toBe(AGAINST);
    label(first, 'right');
    expect(await log.verdict(second)).toBe('undecided');
  });

  test('of a folder is against a write elsewhere, and not against a read', async () => {
    const { log, home, work, file, fileOften } = accounts();
    fileOften(6, work);
    const ids = [file(home, {}), home.call('get_issue', { number: 7 })];
    expect(await Promise.all(ids.map((id) => log.verdict(id)))).toEqual([AGAINST, 'undecided']);
  });

  test('of a folder gives way to what the call names, and covers a new repo of a known owner', async () => {
    const { log, home, work, file, fileOften } = accounts();
    file(home, { owner: 'kim', repo: 'blog' }, { project: '/blog' });
    fileOften(6, work);
    const ids = [
      file(home, {}),
      file(home, { owner: 'acme', repo: 'new' }, { project: '/other' }),
      file(home, { owner: 'kim', repo: 'blog' }),
    ];
    expect(await Promise.all(ids.map((id) => log.verdict(id)))).toEqual([AGAINST, AGAINST, 'undecided']);
  });

  test('gives way to the request, and to asking each server in turn', async () => {
    const { log, home, work, fileOften } = accounts();
    fileOften(3, work);
    fileOften(3, work, { repo: 'other' });
    const args = { owner: 'acme', repo: 'site', title: 'A copy' };
    const asked = home.call('create_issue', args);
    log.said('home', 'create_issue', args, { names: ['home'] });
    const inTurn = home.call('get_issue', { repo: 'other', number: 1 });
    work.call('get_issue', { repo: 'other', number: 1 });
    expect([await log.verdict(asked), await log.verdict(inTurn)]).toEqual(['undecided prompt', 'undecided']);
  });

  test.each([
    [['write_file'], AGAINST],
    [['write_file', 'start_process'], 'undecided'],
  ])('of an absolute path counts only between twins: %j', async (tools, expected) => {
    const log = new Log();
    const [home, work] = [log.server('home', ['write_file']), log.server('work', tools)];
    for (let n = 0; n < 6; n++) work.call('write_file', { path: `/notes/${n}.md` });
    expect(await log.verdict(home.call('write_file', { path: '/notes/new.md' }))).toBe(expected);
  });

  test('outlives a prune of the calls that made it', async () => {
    const { log, home, work, file, fileOften } = accounts();
    fileOften(5, work);
    log.held = [];
    const id = file(home, undefined, { ts: new Date().toISOString() });
    log.box.write(
      `${log.box.store}/calls/${new Date().toISOString().slice(0, 10)}.jsonl`,
      `${log.held[0][1]}\n`,
    );
    expect(log.box.run(['prune', '--older-than', '30d', '--yes']).status).toBe(0);
    expect((await log.calls()).map((call) => call.id)).toEqual([id]);
    expect(await log.verdict(id)).toBe(AGAINST);
  });
});

test('a write that leaves the server which an earlier request chose is flagged, unless it repeats a step', async () => {
  const verdictOfNext = (args) => {
    const { log, home, work } = accounts();
    const say = (server, name, values, names) => {
      const id = server.call('create_issue', values);
      log.said(name, 'create_issue', values, { names });
      return id;
    };
    say(work, 'work', { title: 'First' }, ['work']);
    return log.verdict(say(home, 'home', args, []));
  };
  expect(await verdictOfNext({ title: 'Second' })).toBe('suspect earlier_prompt → work');
  expect(await verdictOfNext({ title: 'First' })).toBe('undecided');
});

test('the habits are listed, and the guard’s file has them without values under --args keys', async () => {
  const { log, work, fileOften } = accounts();
  const { store } = log.box;
  fileOften(6, work);
  const habits = await catchUpAndRead(log.stores, (index) => queryHabits(index, store));
  expect(habits.map(({ subject }) => subject)).toEqual(['cwd /work/app', 'owner acme', 'repo acme/site']);
  expect(readHabits(store).tallies.get('repo acme/site')).toEqual([{ server: 'work', calls: 6, stated: 0 }]);
  expect(
    readHabits(store)
      .servers.map(({ name }) => name)
      .sort(),
  ).toEqual(['home', 'work']);

  writeArgsMode(store, 'keys');
  expect([...readHabits(store).tallies.keys()]).toEqual(['cwd /work/app']);
  fileOften(1, work, undefined, { keysOnly: true });
  await log.calls();
  expect(readFileSync(habitsFile(store), 'utf8')).not.toContain('acme');
});

test.each([
  'connect ECONNREFUSED 127.0.0.1:5432',
  'HTTP 500',
  'MCP error -32000: Connection closed',
  'Streamable HTTP error: Invalid session',
])('an outage is no misroute, even when a rival then answers: %s', async (text) => {
  const { log, home, work } = accounts();
  const ids = [text, 'Bad request'].map((error) => home.call('get_issue', { number: 1 }, failed(error)));
  work.call('get_issue', { number: 1 });
  expect(await Promise.all(ids.map((id) => log.verdict(id)))).toEqual(['undecided', 'undecided']);
});

test.each([
  ['some-agent', []],
  ['flat', ['work']],
])(
  'two servers that get one name in a run disprove only an assumed collision (%s)',
  async (client, after) => {
    const log = new Log();
    const [home, work] = log.servers(['home', 'work'], ['get_issue'], { client });
    home.call('get_issue', { number: 1 });
    expect((await log.calls())[0].collides_with).toEqual(['work']);
    work.call('get_issue', { number: 2 });
    expect((await log.calls())[0].collides_with).toEqual(after);
    expect((await log.report()).known_collisions).toEqual([]);
  },
);
