import { describe, expect, test } from 'vitest';
import { brief, failed, Log, tool } from '../analysis/support.ts';

const sql = { sql: 'SELECT 1' };
const id = { client_call_id: 'toolu_01' };

function databases() {
  const log = new Log();
  return [log, ...log.servers(['orders', 'stock'], ['run_sql'])];
}

const seen = async (log) =>
  (await log.calls()).map((call) => `${call.origin} ${call.server_name} ${brief(call)}`);
const ONE_CALL = ['both orders undecided'];
const MISDELIVERED = ['both orders wrong misdelivered → stock'];
const origins = async (log) => (await log.calls()).map(({ origin }) => origin).sort();

describe('on one server', () => {
  test("the client's id joins, whatever the times and arguments say", async () => {
    const [log, orders] = databases();
    orders.call('run_sql', sql, id);
    log.said('orders', 'run_sql', {}, { ...id, at: 90_000, ts_inferred: true });
    expect(await seen(log)).toEqual(ONE_CALL);
  });

  test('tool, arguments and time join, after a wait for approval too', async () => {
    const [log, orders] = databases();
    log.said('orders', 'run_sql', sql, { at: 10, duration_ms: 600_000 });
    orders.call('run_sql', sql, { at: 605 });
    expect(await seen(log)).toEqual(ONE_CALL);
  });

  test.each([
    ['an inferred time', sql, { ts_inferred: true }],
    ['other arguments', { sql: 'SELECT 2' }, {}],
    ['another time', sql, { at: 500 }],
    ['another id', sql, { client_call_id: 'toolu_02' }],
    ['another client', sql, { client: 'codex' }],
    ['a call that the user declined', sql, { outcome: 'rejected' }],
  ])('%s does not join', async (_, args, how) => {
    const [log, orders] = databases();
    orders.call('run_sql', sql, id);
    log.said('orders', 'run_sql', args, how);
    expect(await origins(log)).toEqual(['transcript', 'wire']);
  });

  test('a name that splits into server and tool in two ways joins with the wrapper that got the call', async () => {
    const log = new Log();
    const [kb] = log.servers(['kb'], ['team__save_note']);
    kb.call('team__save_note', sql);
    log.said('kb__team', 'save_note', sql, { candidates: ['kb', 'kb__team'] });
    expect(await origins(log)).toEqual(['both']);
  });

  test('a call that lost its arguments to a kill still joins', async () => {
    const [log, orders] = databases();
    orders.call('run_sql', {}, { args_hash: undefined, cut: ['…'], outcome: 'unanswered' });
    log.said('orders', 'run_sql', sql, failed('Connection closed'));
    expect(await origins(log)).toEqual(['both']);
  });

  test('like calls join one to one', async () => {
    const [log, orders] = databases();
    for (const at of [10, 11, 12]) orders.call('run_sql', sql, { at });
    for (const at of [10, 11]) log.said('orders', 'run_sql', sql, { at });
    expect(await origins(log)).toEqual(['both', 'both', 'wire']);
  });

  test('a slow call that is logged late takes its own partner back', async () => {
    const [log, orders] = databases();
    for (const at of [10, 20]) log.said('orders', 'run_sql', sql, { at, duration_ms: undefined });
    orders.call('run_sql', sql, { at: 20 });
    await log.calls();
    orders.call('run_sql', sql, { at: 10 });
    expect(await origins(log)).toEqual(['both', 'both']);
    expect(await log.anomalies()).toEqual([]);
  });

  test('a call that the client stopped does not take the wire call of its retry', async () => {
    const [log, orders] = databases();
    log.said('orders', 'run_sql', sql, { ...failed('Permission denied by hook'), at: 10 });
    log.said('orders', 'run_sql', sql, { at: 12 });
    orders.call('run_sql', sql, { at: 12.1 });
    expect(await origins(log)).toEqual(['both', 'transcript']);
    expect(await log.anomalies()).toEqual([]);
  });
});

describe('across servers', () => {
  test.each([id, {}])(
    "a call addressed to one twin that the other's wrapper got is wrong, with %j",
    async (how) => {
      const [log, orders] = databases();
      orders.call('run_sql', sql, how);
      log.said('stock', 'run_sql', sql, how);
      expect(await seen(log)).toEqual(MISDELIVERED);
      expect(await log.anomalies()).toEqual([]);
    },
  );

  test('the accusation is withdrawn when the pair turns out not to be unique', async () => {
    const [log, orders] = databases();
    orders.call('run_sql', sql);
    log.said('stock', 'run_sql', sql);
    expect(await seen(log)).toEqual(MISDELIVERED);
    orders.call('run_sql', sql, { at: log.now + 1 });
    expect(await origins(log)).toEqual(['transcript', 'wire', 'wire']);
    expect((await log.report()).wrong_server.wrong).toBe(0);
  });

  test('two claimants accuse no one', async () => {
    const [log, orders] = databases();
    orders.call('run_sql', sql);
    log.said('stock', 'run_sql', sql);
    log.said('stock', 'run_sql', sql);
    expect(await origins(log)).toEqual(['transcript', 'transcript', 'wire']);
  });

  test('of the same question to both twins, the one that was misdelivered is blamed', async () => {
    const [log, orders] = databases();
    for (const [at, addressed] of [
      [10, 'stock'],
      [12, 'orders'],
    ]) {
      orders.call('run_sql', sql, { at });
      log.said(addressed, 'run_sql', sql, { at });
    }
    expect(await seen(log)).toEqual([...MISDELIVERED, ...ONE_CALL]);
  });

  test.each([
    ['had stopped', (log) => log.server('stock', ['run_sql']).end(), {}],
    ['was never wrapped', () => {}, {}],
    ['ran in another window', (log) => log.server('stock', ['run_sql'], { host: 'other' }), {}],
    [
      'belongs to a project of a like name',
      (log) => log.server('stock', ['run_sql'], { source_project: '/work/ap' }),
      {},
    ],
    [
      'is said to have failed, while the wire call worked',
      (log) => log.server('stock', ['run_sql']),
      failed(),
    ],
  ])('nothing is joined if the addressed server %s', async (_, arrange, how) => {
    const log = new Log();
    arrange(log);
    log.server('orders', ['run_sql']).call('run_sql', sql);
    log.said('stock', 'run_sql', sql, how);
    expect(await origins(log)).toEqual(['transcript', 'wire']);
  });

  test('another tool at the same moment is not paired by time alone', async () => {
    const log = new Log();
    log.server('gym', ['steps']);
    log.server('mail', ['send']).call('send');
    log.said('gym', 'steps');
    expect(await seen(log)).toEqual(['transcript gym uncontested', 'wire mail uncontested']);
    expect(await log.anomalies()).toEqual(['undelivered gym 1']);
  });
});

describe('with a hook', () => {
  const query = (log, sql) => JSON.parse(log.box.run(['query', '--json', '--sql', sql]).stdout);

  test.each([id, {}])('three sources make one call, with %j', async (how) => {
    const [log, orders] = databases();
    const wireId = orders.call('run_sql', sql, how);
    log.hooked('orders', 'run_sql', sql, how);
    log.said('orders', 'run_sql', sql, { ...how, names: ['stock'] });
    expect(await log.calls()).toMatchObject([
      {
        id: wireId,
        origin: 'both',
        sources: ['wire', 'hook', 'transcript'],
        duration_ms: 100,
        meant_server: 'stock',
      },
    ]);
  });

  test("a hook's last line replaces its first, and the transcript stands in until it comes", async () => {
    const log = new Log();
    const hookId = log.hooked('mail', 'send', {}, { ...id, outcome: 'unanswered' });
    log.said('mail', 'send', {}, { ...id, ...failed() });
    const both = { origin: 'transcript', sources: ['hook', 'transcript'] };
    expect(await log.calls()).toMatchObject([{ ...both, outcome: 'error', duration_ms: 500 }]);
    log.hooked('mail', 'send', {}, { ...id, ...failed(), id: hookId });
    expect(await log.calls()).toMatchObject([{ ...both, id: hookId, duration_ms: 300 }]);
  });

  test("a hook alone shows a misdelivery, and a label under the hook's id overrules it", async () => {
    const [log, orders] = databases();
    const hookId = log.hooked('stock', 'run_sql', sql, { at: log.now + 9.9 });
    expect(log.box.run(['label', hookId, 'right']).status).toBe(0);
    orders.call('run_sql', sql);
    expect(await seen(log)).toEqual(['both orders right label misdelivered']);
  });

  test("a wire call is in its client's conversation, not in the one that its wrapper started in", () => {
    const [log, orders] = databases();
    const first = { conversation_id: 'first' };
    orders.call('run_sql', { sql: 'SELECT 2' }, { ...first, at: 10 });
    for (const at of [20, 30]) orders.call('run_sql', sql, { ...first, at });
    log.said('orders', 'run_sql', sql, { at: 20, session: 'second', conversation_id: 'its-subagent' });
    log.hooked('orders', 'run_sql', sql, { at: 30, session: 'second' });
    const where = { client: 'claude-code', project: '/work/app' };
    expect(query(log, 'SELECT * FROM conversations ORDER BY started')).toMatchObject([
      { ...where, id: 'first', started: log.time(10), ended: log.time(10) },
      { ...where, id: 'second', started: log.time(20), ended: log.time(30) },
    ]);
    expect(query(log, 'SELECT conversation_id AS id FROM calls ORDER BY ts').map(({ id }) => id)).toEqual([
      'first',
      'its-subagent',
      'second',
    ]);
  });
});

test('a hub is credited with its calls, and no claim is made about what is behind it', async () => {
  const log = new Log();
  const hub = log.server('hub', [tool('run_sql', { sql: 'string', backend: 'string' })]);
  hub.call('run_sql', { ...sql, backend: 'a' }, failed());
  hub.call('run_sql', { ...sql, backend: 'b' });
  expect(await seen(log)).toEqual(['wire hub uncontested', 'wire hub uncontested']);
});
