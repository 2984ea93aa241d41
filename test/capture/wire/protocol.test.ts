import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder, sandbox } from '../../support/sandbox.ts';
import { mock, startWrapper, until, wrappedMock } from '../../support/wrapper.ts';

// A server that says what it is told to: each `say` notification holds the line to send.
const PUPPET = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { method, params } = JSON.parse(line);
  if (method === 'say') console.log(params.line);
})`;

/** Plays both sides of a conversation. Each step is ['client' | 'server', message]. */
async function play(steps, box = sandbox(), flags = []) {
  const wrapper = startWrapper(box, ['--name', 's', ...flags, '--', process.execPath, '-e', PUPPET]);
  for (const [side, message] of steps) {
    const line = typeof message === 'string' ? message : JSON.stringify(message);
    const heard = wrapper.lines.length;
    if (side === 'client') wrapper.child.stdin.write(`${line}\n`);
    else wrapper.send({ method: 'say', params: { line } });
    if (side === 'server') await until(() => wrapper.lines.length > heard);
  }
  await wrapper.close();
  return { box, calls: box.logged(), session: box.logged('sessions').at(-1) };
}

const call = (id, name, more = {}) => [
  'client',
  { id, method: 'tools/call', params: { name, arguments: { q: 1 }, ...more } },
];
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const reply = (id, result) => ['server', { id, result }];
const outcomes = ({ calls }) => calls.map(({ tool_name, outcome }) => `${tool_name} ${outcome}`);

test('ids are told apart by direction, type and every digit', async () => {
  const big = (id, name) => ['client', `{"id":${id},"method":"tools/call","params":{"name":"${name}"}}`];
  const played = await play([
    call(1, 'number'),
    call('1', 'string'),
    big('9007199254740993', 'odd'),
    big('9007199254740992', 'even'),
    ['server', { id: 1, method: 'sampling/createMessage', params: {} }],
    ['client', { id: 1, result: {} }],
    ['server', '{"id":9007199254740992,"result":{"content":[]}}'],
    ['server', { id: '1', error: { code: -32602, message: 'no' } }],
    reply(1, text('fine')),
  ]);
  expect(outcomes(played)).toEqual(['even empty', 'string error', 'number ok', 'odd unanswered']);
});

test('each call of a batch is a record', async () => {
  const played = await play([
    ['client', [call(1, 'a')[1], { method: 'notifications/initialized' }, call(2, 'b')[1]]],
    [
      'server',
      [
        { id: 2, result: { ...text('no'), isError: true } },
        { id: 1, result: text('Error: no such file') },
      ],
    ],
  ]);
  expect(outcomes(played)).toEqual(['b error', 'a soft_error']);
});

test('a cancelled call stays cancelled when its result comes late', async () => {
  const played = await play([
    call(1, 'a'),
    ['client', { method: 'notifications/cancelled', params: { requestId: 1 } }],
    reply(1, text('late')),
  ]);
  expect(outcomes(played)).toEqual(['a cancelled']);
});

test('many calls that are open at once are all logged without waiting for the wrapper to end', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  await Promise.all(Array.from({ length: 333 }, (_, n) => wrapper.call('echo', { n })));
  await until(() => box.logged().length === 333);
  expect(box.logged().filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
});

test('a task is one call, however its outcome arrives', async () => {
  const ask = (id, method, taskId) => ['client', { id, method, params: { taskId } }];
  const played = await play([
    call(1, 'by_result'),
    reply(1, { task: { taskId: 'a', status: 'working' } }),
    ask(2, 'tasks/get', 'a'),
    reply(2, { taskId: 'a', status: 'completed' }),
    ask(3, 'tasks/result', 'a'),
    reply(3, text('done')),
    call(4, 'by_get'),
    reply(4, { resultType: 'task', taskId: 'b', status: 'working' }),
    ask(5, 'tasks/get', 'b'),
    reply(5, {
      resultType: 'complete',
      taskId: 'b',
      status: 'failed',
      error: { code: -1, message: 'broke' },
    }),
    call(6, 'dropped'),
    reply(6, { task: { taskId: 'c', status: 'working' } }),
    ask(7, 'tasks/cancel', 'c'),
    reply(7, {}),
    call(8, 'never_fetched'),
    reply(8, { task: { taskId: 'd', status: 'working' } }),
    [
      'server',
      {
        method: 'notifications/tasks/status',
        params: { taskId: 'd', status: 'failed', statusMessage: 'broke' },
      },
    ],
  ]);
  expect(outcomes(played)).toEqual([
    'by_result ok',
    'by_get error',
    'dropped cancelled',
    'never_fetched error',
  ]);
});

test('a call that is repeated after input_required is one call', async () => {
  const played = await play([
    call(1, 'a'),
    reply(1, { resultType: 'input_required', requestState: 's1' }),
    call(2, 'a', { requestState: 's1', inputResponses: {} }),
    reply(2, { resultType: 'input_required' }),
    call(3, 'a', { inputResponses: {} }),
    reply(3, { resultType: 'complete', ...text('done') }),
    call(4, 'a'),
    reply(4, text('again')),
  ]);
  expect(outcomes(played)).toEqual(['a ok', 'a ok']);
});

test('a paged list is one catalog, an empty cursor included, and list_changed outdates it', async () => {
  const list = (id, cursor) => ['client', { id, method: 'tools/list', params: { cursor } }];
  const { box, session } = await play([
    list(1),
    reply(1, { tools: [{ name: 'b' }], nextCursor: '' }),
    list(2, ''),
    reply(2, { tools: [{ name: 'a' }] }),
    ['server', { method: 'notifications/tools/list_changed' }],
  ]);
  expect(filesUnder(join(box.store, 'catalogs'))).toHaveLength(1);
  expect(box.storeText()).toContain('[{"name":"a"},{"name":"b"}]');
  expect(session.catalog_outdated).toBe(true);
});

test('a stateless client is known without a handshake, and its cached list is recalled from disk', async () => {
  const meta = 'io.modelcontextprotocol/';
  const _meta = {
    [`${meta}protocolVersion`]: '2026-07-28',
    [`${meta}clientInfo`]: { name: 'claude-ai' },
    'claudecode/toolUseId': 'toolu_1',
  };
  const first = await play([
    ['client', { id: 1, method: 'tools/list', params: { _meta } }],
    reply(1, { tools: [{ name: 'a' }] }),
  ]);
  const { calls, session } = await play(
    [
      ['client', { id: 9, method: 'subscriptions/listen', params: { _meta } }],
      call(1, 'a', { _meta }),
      reply(1, { ...text('hi'), _meta: { [`${meta}serverInfo`]: { name: 'notes' } } }),
    ],
    first.box,
  );
  expect(calls).toMatchObject([
    {
      client: 'claude-ai',
      client_id: 'claude-desktop',
      client_call_id: 'toolu_1',
      catalog_hash: first.session.catalog_hash,
    },
  ]);
  expect(session).toMatchObject({
    protocol: '2026-07-28',
    server_info: { name: 'notes' },
    catalog_remembered: true,
  });
});

test("the server's own secrets reach no file, and no file is open to others (B14)", async () => {
  const box = sandbox();
  const tools = [{ name: 'echo', description: 'Uses CANARY-41' }];
  const words = [
    '--name',
    's',
    '--',
    ...mock({ tools, info: { name: 'CANARY-42' } }),
    '-e',
    'KEY=CANARY-42',
    'https://h/?token=CANARY-43',
  ];
  const wrapper = startWrapper(box, words, { env: { API_TOKEN: 'CANARY-41' } });
  await wrapper.connect();
  const { result } = await wrapper.call('echo', { text: 'bad CANARY-41 CANARY-42 CANARY-43', isError: true });
  await wrapper.close();
  expect(result.content[0].text).toContain('CANARY-41');
  expect(box.run(['report']).stdout + box.storeText()).not.toContain('CANARY');
  expect(statSync(box.store).mode & 0o777).toBe(0o700);
  expect(filesUnder(box.store).filter((file) => (statSync(file).mode & 0o777) !== 0o600)).toEqual([]);
});
