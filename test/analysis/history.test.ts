// Evidence that rests on other calls. Every case here is between twins, which schemas cannot tell apart.
import { describe, expect, test } from 'vitest';
import { empty, failed, Log } from './support.ts';

const TOOLS = ['search', 'get_issue', 'create_issue', 'update_issue', 'read_file', 'run_sql'];
const repo = (number, name = 'api') => ({ owner: 'acme', repo: name, number });
const question = { query: 'pool leak' };

function twins(fields) {
  const log = new Log();
  return [log, ...log.servers(['home', 'work'], TOOLS, fields)];
}

describe('redone_elsewhere', () => {
  test.each([failed(), empty])('is added when the redo arrives, after $text', async (how) => {
    const [log, home, work] = twins();
    const id = home.call('search', question, how);
    expect(await log.verdict(id)).toBe('undecided');
    const redo = work.call('search', question);
    expect(await log.verdict(id)).toBe('suspect redone_elsewhere → work');
    expect(await log.verdict(redo)).toBe('undecided');
  });

  test('sees through keys that the rival spells otherwise', async () => {
    const [log, home, work] = twins();
    const id = home.call('search', question, empty);
    work.call('search', { q: question.query, count: 5 });
    expect(await log.verdict(id)).toBe('suspect redone_elsewhere → work');
  });

  const long = `${'word '.repeat(60)}`;
  test.each([
    ['another request', question, failed(), { query: 'lunch' }, {}],
    [
      'a request that shares only a setting',
      { repo: 'api', state: 'open' },
      failed(),
      { team: 'ENG', state: 'open' },
      {},
    ],
    ['a redo that fails too', question, failed(), question, failed()],
    ['a redo that is empty too', question, empty, question, empty],
    ['a redo an hour later', question, failed(), question, { at: 3600 }],
    ['a success that is asked again', question, {}, question, {}],
    ['a fallback from an outage', question, failed('API rate limit exceeded'), question, {}],
    ['calls that were sent together', question, { ...empty, duration_ms: 15_000 }, question, {}],
    ['values that are equal only once masked', { token: 'one-secret' }, failed(), { token: 'another' }, {}],
    ['values that are equal only once cut', { query: `${long}a` }, failed(), { query: `${long}b` }, {}],
    ['equal types', question, { ...failed(), keysOnly: true }, { query: 'lunch' }, { keysOnly: true }],
  ])('is not drawn from %s', async (_, args, how, again, howAgain) => {
    const [log, home, work] = twins();
    const id = home.call('search', args, how);
    work.call('search', again, howAgain);
    expect(await log.verdict(id)).toBe('undecided');
  });

  test('is withdrawn when a retry works on the first server', async () => {
    const [log, home, work] = twins();
    const id = home.call('search', question, failed('Internal error'));
    work.call('search', question);
    expect(await log.verdict(id)).toBe('suspect redone_elsewhere → work');
    home.call('search', question);
    expect(await log.verdict(id)).toBe('undecided');
  });

  test('is not drawn from asking each server in turn', async () => {
    const [log, home, work] = twins();
    log.server('club', TOOLS).call('search', question);
    const id = home.call('search', question, empty);
    work.call('search', question);
    expect(await log.verdict(id)).toBe('undecided');
  });

  test('is not drawn from a request that names both servers', async () => {
    const [log, home, work] = twins();
    const id = home.call('search', question, empty);
    log.said('home', 'search', question, { ...empty, names: ['home', 'work'] });
    work.call('search', question);
    expect(await log.verdict(id)).toBe('undecided prompt');
  });

  const insert = { sql: 'INSERT INTO orders (id) VALUES (7)' };
  test.each([
    ['is undone', 'DELETE FROM orders WHERE id = 7', 'suspect redone_elsewhere → work'],
    ['stays, while another table is cleared', 'DELETE FROM sessions', 'undecided'],
    ['stays', 'SELECT 1', 'undecided'],
  ])('a write that answers nothing, is repeated on the twin and %s', async (_, sql, expected) => {
    const [log, home, work] = twins();
    const id = home.call('run_sql', insert, empty);
    home.call('run_sql', { sql });
    work.call('run_sql', insert, empty);
    expect(await log.verdict(id)).toBe(expected);
  });

  test('an issue that is closed and filed again', async () => {
    const [log, home, work] = twins();
    const issue = { owner: 'acme', repo: 'api', title: 'Crash on start' };
    const id = home.call('create_issue', issue);
    home.call('update_issue', { ...repo(1), state: 'closed' });
    work.call('create_issue', issue);
    expect(await log.verdict(id)).toBe('suspect redone_elsewhere → work');
  });
});

describe('foreign_resource', () => {
  const denied = failed('Access denied - path outside allowed directories');
  test.each([
    ['a repo', 'get_issue', repo(1), repo(2), failed()],
    ['a path', 'read_file', { path: '/srv/a.md' }, { path: '/srv/a.md' }, failed()],
    ['a folder that is refused', 'read_file', { path: '/srv/a.md' }, { path: '/srv/b.md' }, denied],
    [
      'a table',
      'run_sql',
      { sql: 'SELECT * FROM "Orders"' },
      { sql: 'select id from orders limit 1' },
      empty,
    ],
  ])('%s that has only worked on the twin, until it works here', async (_, name, worked, args, how) => {
    const [log, home, work] = twins();
    work.call(name, worked);
    const id = home.call(name, args, how);
    expect(await log.verdict(id)).toBe('suspect foreign_resource → work');
    log.now += 7200;
    home.call(name, worked);
    expect(await log.verdict(id)).toBe('undecided');
  });

  test('is added when the repo first works on the twin, days later and in another window', async () => {
    const [log, home] = twins();
    const id = home.call('get_issue', repo(1), failed());
    expect(await log.verdict(id)).toBe('undecided');
    log.now += 200_000;
    log.servers(['home', 'work'], TOOLS, { host: 'later' })[1].call('get_issue', repo(2));
    expect(await log.verdict(id)).toBe('suspect foreign_resource → work');
  });

  test.each([
    ['a success', repo(1), repo(2), {}],
    ['another repo', repo(1), repo(1, 'web'), failed()],
    [
      'a file that every repo has',
      { ...repo(1), path: 'README.md' },
      { ...repo(1, 'web'), path: 'README.md' },
      failed(),
    ],
    ['a missing file next to a known one', { path: '/srv/a.md' }, { path: '/srv/b.md' }, failed('ENOENT')],
    ['a call without an answer', repo(1), repo(2), { outcome: 'unanswered' }],
    ['a timeout', repo(1), repo(2), failed('Request timed out')],
    [
      'paths that are equal only once cut',
      { path: `/${'d/'.repeat(600)}a` },
      { path: `/${'d/'.repeat(600)}b` },
      failed(),
    ],
  ])('is not drawn from %s', async (_, worked, args, how) => {
    const [log, home, work] = twins();
    work.call('read_file', worked);
    expect(await log.verdict(home.call('read_file', args, how))).toBe('undecided');
  });

  test('is not drawn from trying the twin after the owner has failed', async () => {
    const [log, home, work] = twins();
    work.call('get_issue', repo(1));
    work.call('get_issue', repo(2), failed());
    expect(await log.verdict(home.call('get_issue', repo(2), failed()))).toBe('undecided');
  });

  test('remembers what worked while the server ran alone', async () => {
    const [log, home, work] = twins();
    log.server('home', TOOLS, { host: 'alone' }).call('get_issue', repo(1));
    work.call('get_issue', repo(2));
    expect(await log.verdict(home.call('get_issue', repo(3), failed()))).toBe('undecided');
  });

  test('keeps apart servers of one name from two configs', async () => {
    const [log, home] = twins();
    log
      .servers(['home', 'work'], TOOLS, { host: 'other', source: '/other/.mcp.json' })[1]
      .call('get_issue', repo(1));
    expect(await log.verdict(home.call('get_issue', repo(2), failed()))).toBe('undecided');
  });
});

describe('shadowed', () => {
  const flat = { client: 'flat' };
  test.each([
    ['empty', empty, 'suspect shadowed → work'],
    ['failed', failed(), 'suspect shadowed → work'],
    ['oversized', { text: 'x'.repeat(124_000) }, 'suspect shadowed → work'],
    ['fine', {}, 'undecided'],
    ['with an outage', failed('503 Service Unavailable'), 'undecided'],
  ])('a collision hit that came back %s', async (_, how, expected) => {
    const [log, home] = twins(flat);
    expect(await log.verdict(home.call('search', question, how))).toBe(expected);
  });

  test('needs a collision, not an overlap', async () => {
    const [log, home] = twins();
    expect(await log.verdict(home.call('search', question, empty))).toBe('undecided');
  });

  test('is withdrawn when the rival gets a call of that tool', async () => {
    const [log, home, work] = twins(flat);
    const id = home.call('search', question, empty);
    work.call('get_issue', repo(1));
    expect(await log.verdict(id)).toBe('suspect shadowed → work');
    log.now += 7200;
    work.call('search', { query: 'lunch' });
    expect(await log.verdict(id)).toBe('undecided');
  });

  test('is not drawn when the server holds the repo, or the user asked for that server', async () => {
    const [log, home] = twins(flat);
    home.call('get_issue', repo(1));
    const missing = home.call('get_issue', repo(2), failed());
    const asked = home.call('search', question, empty);
    log.said('home', 'search', question, { ...empty, names: ['home'] });
    expect([await log.verdict(missing), await log.verdict(asked)]).toEqual(['undecided', 'undecided prompt']);
  });
});

test.each([
  [['work'], 'suspect prompt → work'],
  [['home'], 'undecided prompt'],
  [['home', 'work'], 'undecided prompt'],
  [['slack'], 'undecided'],
])('a prompt that names %j makes a call on home %s', async (names, expected) => {
  const [log, home] = twins();
  const id = home.call('search', question);
  expect(await log.verdict(id)).toBe('undecided');
  log.said('home', 'search', question, { names });
  expect(await log.verdict(id)).toBe(expected);
});

test('the report lists the writes that each twin got, judging SQL by its verb', async () => {
  const [log, home, work] = twins();
  for (const sql of ['SELECT 1', "SELECT 'delete from t'", 'UPDATE t SET a = 1'])
    home.call('run_sql', { sql });
  for (const sql of ['drop table t', 'WITH gone AS (DELETE FROM t RETURNING *) SELECT 1'])
    work.call('run_sql', { sql });
  home.call('create_issue', repo(1));
  home.call('get_issue', repo(1));
  const { twin_writes } = await log.report();
  expect(twin_writes.map((row) => `${row.server_name} ${row.tool_name} ${row.writes}`)).toEqual([
    'work run_sql 2',
    'home create_issue 1',
    'home run_sql 1',
  ]);
});
