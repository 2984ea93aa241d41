import { describe, expect, test } from 'vitest';
import { failed, Log } from '../analysis/support.ts';
import { twinAccounts, unwrapped } from './support.ts';

const kinds = (box) => box.report().attention.map(({ kind }) => kind);

describe('a misfiled write', () => {
  test('is shown whole, with what it made', () => {
    const { box, home, page } = twinAccounts();
    const [title, created] = [
      'Totals are off '.repeat(10).trim(),
      `https://example.test/${'long/'.repeat(20)}7`,
    ];
    home.call('create_issue', { owner: 'acme', title }, { created });
    home.call('search', { q: 'x' });
    const text = page('calls', '--writes', '--verdict', 'wrong,suspect');
    for (const part of [title, created, 'Meant for work']) expect(text).toContain(part);
    expect(box.calls('--writes')).toMatchObject([{ created }]);
  });

  test('needs attention until it is labelled or dismissed, and the others stay meanwhile', () => {
    const { box, home } = twinAccounts();
    const ids = [1, 2, 3].map((n) => home.call('create_issue', { owner: 'acme', n }));
    const messages = () => box.report().attention.map(({ message }) => message);
    expect(messages()).toEqual(['3 writes (create_issue) went to home instead of work.']);
    box.run(['label', ids[0], 'wrong']);
    box.run(['dismiss', ids[1]]);
    expect(messages()).toEqual(['1 write (create_issue) went to home instead of work.']);
    expect(JSON.parse(box.run(['dismiss', '--all', '--json']).stdout)).toEqual([ids[2]]);
    expect(box.report()).toMatchObject({ attention: [], wrong_server: { wrong: 3 } });
    box.run(['label', ids[1], 'none']);
    expect(box.report().attention).toMatchObject([{ call_id: ids[1] }]);
  });

  test('outlasts the fix of its collision, while a misled read does not', () => {
    const log = new Log();
    const tools = ['create_issue', 'search'];
    const before = log.servers(['home', 'work'], tools, { client: 'flat' });
    const id = before[0].call('create_issue');
    before[0].call('search', {}, { text: '[]' });
    expect(kinds(log.box)).toEqual(['collision']);
    for (const server of before) server.end();
    log.now += 60;
    for (const name of ['home', 'work'])
      log.server(name, tools, { client: 'flat', prefix: `${name}_`, host: 'next' });
    expect(log.box.report().attention).toMatchObject([{ kind: 'unchecked_write', call_id: id }]);
    log.box.run(['dismiss', id]);
    expect(kinds(log.box)).toEqual([]);
  });
});

test('an anomaly can be dismissed, and comes back when it happens again', () => {
  const log = new Log();
  const db = log.server('db', ['dump']);
  const id = db.call('dump', {}, { result_bytes: 1e6 });
  expect(kinds(log.box)).toEqual(['oversized_result']);
  log.box.run(['dismiss', id]);
  expect(kinds(log.box)).toEqual([]);
  db.call('dump', {}, { result_bytes: 1e6 });
  expect(kinds(log.box)).toEqual(['oversized_result']);
});

test('--writes and --failed also find the calls of a server that has no rival', () => {
  const log = new Log();
  const db = log.server('db', [
    'run_sql',
    'get_row',
    { name: 'vacuum', annotations: { readOnlyHint: false } },
  ]);
  const writes = [db.call('run_sql', { sql: 'DELETE FROM users' }), db.call('vacuum', {}, failed('Locked'))];
  db.call('run_sql', { sql: 'SELECT 1' });
  const miss = db.call('get_row', {}, failed());
  const ids = (...flags) => log.box.calls(...flags).map(({ id }) => id);
  expect([ids('--writes'), ids('--failed'), ids('--writes', '--failed')]).toEqual([
    writes,
    [writes[1], miss],
    [writes[1]],
  ]);
  expect(log.box.run(['calls', '--failed']).stdout).toContain('Locked');
});

test('a collision is a fact on a client that is known to be flat, and a "may" on any other', () => {
  const said = (client) => {
    const { home, page } = twinAccounts({ client });
    home.call('search');
    return unwrapped(page('report'));
  };
  expect(said('flat')).toContain('the client sees only one');
  expect(said('my-own-agent')).toContain('the client may see only one');
});

test('a bad day is said once, and a crash while idle is not counted as a call', () => {
  const log = new Log();
  const db = log.server('db', ['get_row']);
  for (let n = 0; n < 6; n++) db.call('get_row', {}, failed('Connection refused'));
  expect(log.box.report().anomalies.length).toBeGreaterThan(0);
  expect(kinds(log.box)).toHaveLength(1);

  const crashy = log.server('crashy', ['wait']);
  crashy.end({ end_reason: 'server_exited', exit_code: 1 });
  expect(log.box.report('--server', 'crashy').attention[0].message).toContain('(1 time)');
});

test('the report fits 40 lines however much went wrong, and --full has the rest', () => {
  const log = new Log();
  const name = (kind, n) => `${kind}-server-with-a-rather-long-name-${n}`;
  const rules = [];
  for (let n = 0; n < 12; n++) {
    const tools = [0, 1, 2, 3].map((k) => `create_thing_number_${n}_${k}`);
    const [prod] = log.servers([name('prod', n), name('staging', n)], tools);
    for (const tool of tools) prod.call(tool, { n });
    prod.call(tools[0], {}, failed('Something went wrong. '.repeat(20)));
    rules.push(...tools.map((tool) => ({ tool, server: name('staging', n) })));
  }
  log.rules(...rules);
  for (const flags of [[], ['--compare', '--since', '2026-03-02T09:05', '--until', '2026-03-02']]) {
    const page = log.box.run(['report', ...flags]).stdout;
    expect(page.trimEnd().split('\n').length).toBeLessThanOrEqual(40);
    expect(page).toMatch(/Needs attention \(the first \d of \d+\)[\s\S]*mcp-attrib rules protect prod-/);
  }
  expect(log.box.run(['report', '--full']).stdout.match(/mcp-attrib explain/g)).toHaveLength(12);
});
