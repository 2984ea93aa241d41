import { once } from 'node:events';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asLine, readEvents } from '../../src/mcp/net/bodies.ts';
import { sandbox } from '../support/sandbox.ts';
import { until, wrappedMock } from '../support/wrapper.ts';
import { answer, connected, json, scripted, stream, text, wrapUrl } from './servers.ts';

const notice = (data) =>
  JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params: { data } });

test.each([
  ['JSON', (response, body) => json(response, body)],
  ['SSE', (response, body) => stream(response).end(`: hello\r\nevent: message\r\ndata: ${body}\r\n\r\n`)],
])('bodies pass byte for byte in a %s reply', async (_, reply) => {
  const request =
    '{"id":9007199254740993, "method":"tools/call","params":{"name":"odd","arguments":{"n":1.0}},"x":"\\u00e9é"}';
  const response =
    '{"result":{"z":1e2,"a":12345678901234567890,"t":"é😀"},  "id":9007199254740993,"jsonrpc":"2.0"}';
  const { server, wrapper } = await connected(
    (asked) => asked.tool === 'odd' && reply(asked.response, response),
  );
  wrapper.child.stdin.write(`${request}\r\n`);
  await until(() => wrapper.lines.length === 3);
  expect([`${server.got('odd')[0].body}`, wrapper.lines[2]]).toEqual([request, response]);
  expect(server.got('odd')[0].headers).toMatchObject({
    'mcp-session-id': 's1',
    'mcp-protocol-version': '2025-06-18',
  });
});

test('a reply with a byte order mark and several lines becomes one line', async () => {
  const pretty = (id) =>
    `\ufeff${JSON.stringify({ jsonrpc: '2.0', id, result: text('a\nb') }, null, 2).replaceAll('\n', '\r\n')}\r\n`;
  const { wrapper } = await connected(({ tool, id, response }) => tool && json(response, pretty(id)));
  expect((await wrapper.call('echo')).result).toEqual(text('a\nb'));
});

test('any JSON survives any layout and any cutting of its stream', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.jsonValue({ stringUnit: 'grapheme' })),
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 40 }),
      async (values, eol, size) => {
        const events = values.map(
          (value) => `${JSON.stringify(value, null, 1).replace(/^|(?<=\n)/g, 'data: ')}\n\n`,
        );
        const bytes = Buffer.from(events.join('').replaceAll('\n', eol));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        const lines = [];
        await readEvents(Readable.from(chunks), {}, 1 << 20, (_, data) => void lines.push(`${asLine(data)}`));
        expect(lines.every((line) => /^[^\r\n]*\n$/.test(line))).toBe(true);
        expect(lines.map((line) => JSON.stringify(JSON.parse(line)))).toEqual(
          values.map((value) => JSON.stringify(value)),
        );
      },
    ),
  ));

test('a client that does not wait for the handshake loses nothing, and leaves no session', async () => {
  const server = await scripted();
  const lines = [
    { id: 1, method: 'initialize', params: {} },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'echo' } },
  ].map((message) => JSON.stringify(message));
  const wrapper = wrapUrl(server.url);
  wrapper.child.stdin.end(lines.join('\n'));
  expect([(await wrapper.exited).code, wrapper.lines[1]]).toEqual([0, answer(2, text('ran echo'))]);
  expect(server.got('POST').map(({ headers }) => headers['mcp-session-id'])).toEqual([undefined, 's1', 's1']);
  expect(server.sessions.size).toBe(0);
});

test('a batch is one request, and each of its calls is answered when it fails', async () => {
  const { wrapper, box } = await connected(
    ({ body, response }) => body[0] === 91 && response.writeHead(502).end(),
  );
  const call = (id) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'echo' } });
  wrapper.child.stdin.write(`${JSON.stringify([call(7), call('7')])}\n`);
  await wrapper.close();
  expect(JSON.parse(wrapper.lines[2]).map(({ id }) => id)).toEqual([7, '7']);
  expect(box.logged()).toMatchObject([{ outcome: 'error' }, { outcome: 'error' }]);
});

test('a stream is not buffered, may idle longer than a silent reply, and holds up no other call', async () => {
  const { server, wrapper } = await connected(
    ({ tool, response }) =>
      tool === 'slow'
        ? stream(response).write(`data: ping\n\ndata: ${notice('working')}\n\n`)
        : tool === 'mute' || (tool === 'stalls' && [response.write('{')]),
    { env: { MCP_ATTRIB_HTTP_TIMEOUT: '5' } },
  );
  const slow = wrapper.call('slow');
  await until(() => wrapper.lines.includes(notice('working')));
  for (const { error } of await Promise.all([wrapper.call('mute'), wrapper.call('stalls')])) {
    expect(error.message).toMatch(/timed out.*not sent again/);
  }
  const [{ response, id }] = server.got('slow');
  response.end(`data: ${answer(id, text('done'))}\n\n`);
  expect((await slow).result).toEqual(text('done'));
  expect(wrapper.lines).not.toContain('ping');
});

test('the listening stream comes back after a drop, from where it was', async () => {
  const { server, wrapper } = await connected(({ verb, response }) => verb === 'GET' && stream(response));
  (await until(() => server.got('GET')[0])).response.end(`id: 41\nretry: 1\ndata: ${notice('one')}\n\n`);
  const again = await until(() => server.got('GET')[1]);
  again.response.write(`data: ${notice('two')}\n\n`);
  await until(() => wrapper.lines.length === 4);
  expect([again.headers['last-event-id'], ...wrapper.lines.slice(2)]).toEqual([
    '41',
    notice('one'),
    notice('two'),
  ]);
});

test('a broken reply is resumed, and the call is not sent again', async () => {
  const { server, wrapper } = await connected(({ tool, headers, response }) => {
    if (tool) return stream(response).write('id: e1\ndata:\n\n', () => response.destroy());
    return (
      headers['last-event-id'] === 'e1' && stream(response).write(`data: ${answer(3, text('resumed'))}\n\n`)
    );
  });
  expect((await wrapper.call('write')).result).toEqual(text('resumed'));
  expect(server.got('write')).toHaveLength(1);
});

test('an expired session is renewed once for many calls, with its subscriptions, unseen by the client', async () => {
  const { server, wrapper, box } = await connected();
  await wrapper.request('resources/subscribe', { uri: 'a://b' });
  server.sessions.clear();
  const replies = await Promise.all([1, 2, 3].map(() => wrapper.call('echo')));
  expect(replies.map(({ result }) => result)).toEqual(Array(3).fill(text('ran echo')));
  const renewed = server.got('POST').filter(({ headers }) => headers['mcp-session-id'] === 's2');
  expect(renewed.map(({ method }) => method)).toEqual([
    'notifications/initialized',
    'resources/subscribe',
    ...Array(3).fill('tools/call'),
  ]);
  await wrapper.close();
  expect([server.got('initialize').length, wrapper.lines.length, box.logged().length]).toEqual([2, 6, 3]);
});

test('a session that expires under the listening stream is renewed without a call', async () => {
  const { server } = await connected(({ verb, response }) => verb === 'GET' && stream(response));
  const { response } = await until(() => server.got('GET')[0]);
  server.sessions.clear();
  response.end();
  await until(() => server.got('GET').some(({ headers }) => headers['mcp-session-id'] === 's2'));
  expect(server.got('initialize')).toHaveLength(2);
});

test('a cancelled call gets no answer, and frees its connection', async () => {
  const { server, wrapper, box } = await connected(({ tool, response }) => tool && stream(response));
  wrapper.call('slow');
  const { response, id } = await until(() => server.got('slow')[0]);
  wrapper.send({ method: 'notifications/cancelled', params: { requestId: id } });
  await once(response, 'close');
  await wrapper.close();
  expect([server.got('notifications/cancelled').length, wrapper.lines.length]).toEqual([1, 2]);
  expect(box.logged()).toMatchObject([{ outcome: 'cancelled' }]);
});

test('a large reply reaches a client that has already closed its end', async () => {
  const big = text('x'.repeat(12_000_000));
  const { wrapper } = await connected(({ tool, id, response }) => tool && json(response, answer(id, big)));
  const reply = wrapper.call('big');
  await wrapper.close();
  expect((await reply).result.content[0].text).toHaveLength(12_000_000);
});

test.each([
  ['its input closing', (child) => child.stdin.end(), 'client_closed'],
  ['SIGTERM', (child) => child.kill(), 'signal'],
])('%s ends the session and logs the open call', async (_, end, end_reason) => {
  const { server, wrapper, box } = await connected(({ tool }) => tool);
  wrapper.call('hang');
  await until(() => server.got('hang')[0]);
  end(wrapper.child);
  await wrapper.exited;
  expect(server.sessions.size).toBe(0);
  expect(box.logged()).toMatchObject([{ outcome: 'unanswered' }]);
  expect(box.logged('sessions').at(-1)).toMatchObject({ transport: 'http', end_reason });
});

test('the guard stops a call that collides with a stdio peer', async () => {
  const box = sandbox();
  const { server, wrapper } = await connected(undefined, {
    box,
    flags: ['--on-collision', 'block', '--client', 'flat'],
  });
  await wrappedMock(box, 'local', ['echo']);
  expect((await wrapper.call('echo')).result.isError).toBe(true);
  expect(server.got('echo')).toEqual([]);
});

test('without a login to refresh, the wrapper loads no SDK, SQLite or undici', async () => {
  const box = sandbox();
  const hooks = box.write(
    'hooks.mjs',
    `export const resolve = (name, context, next) => {
    if (/modelcontextprotocol|sqlite|undici|commander/.test(name)) throw new Error(name);
    return next(name, context);
  };`,
  );
  const preload = box.write(
    'preload.mjs',
    `(await import('node:module')).register(${JSON.stringify(`file://${hooks}`)});`,
  );
  const { wrapper } = await connected(undefined, { box, env: { NODE_OPTIONS: `--import ${preload}` } });
  expect((await wrapper.call('echo')).result).toEqual(text('ran echo'));
});
