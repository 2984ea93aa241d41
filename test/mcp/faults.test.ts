import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { listRemoteTools, needsSignIn, SignInRequired } from '../../src/mcp/http/list-remote.ts';
import { sandbox } from '../support/sandbox.ts';
import { until } from '../support/wrapper.ts';
import { answer, connected, deadUrl, json, listen, scripted, stream, text, wrapUrl } from './servers.ts';

const cut = (response, start) => response.write(start, () => response.destroy());

test.each([
  ['a dropped connection', (response) => response.destroy(), /connection closed.*not sent again/],
  ['half a JSON reply', (response) => cut(response.writeHead(200), '{"id":'), /connection closed/],
  ['half a stream', (response) => cut(stream(response), 'data: {"id":'), /connection closed/],
  ['a stream that ends with no answer', (response) => stream(response).end(), /connection closed/],
  [
    'a stream that cannot be resumed',
    (response) => stream(response).end('id: 1\ndata:\n\n'),
    /connection closed/,
  ],
  ['a 500', (response) => response.writeHead(500).end('boom'), /HTTP 500: boom.*not sent again/],
  ['a 504', (response) => response.writeHead(504).end('<html>'), /HTTP 504\. /],
  ['a 500 whose body stalls', (response) => response.writeHead(500).write('b'), /HTTP 500\. /],
  [
    'a 404 from the tool',
    (response) => json(response, '{"id":3,"error":{"message":"no repo"}}', 404),
    /no repo/,
  ],
  ['a 429', (response) => response.writeHead(429).end(), /HTTP 429\.$/],
  ['a web page', (response) => response.end('<html>'), /holds no answer/],
  ['a 202 with no stream to answer on', (response) => response.writeHead(202).end(), /holds no answer/],
  ['a 303', (response) => response.writeHead(303, { location: '/mcp' }).end(), /redirects with HTTP 303/],
])('%s answers that call with an error, once, and the wrapper lives on', async (_, fail, message) => {
  const { server, wrapper, box } = await connected(
    ({ tool, response }) => tool === 'write' && [fail(response)],
  );
  expect((await wrapper.call('write')).error.message).toMatch(message);
  expect((await wrapper.call('echo')).result).toEqual(text('ran echo'));
  await wrapper.close();
  expect([server.got('write').length, wrapper.lines.length]).toEqual([1, 4]);
  expect(box.logged()).toMatchObject([
    { outcome: 'error', error_head: expect.stringMatching(message) },
    { outcome: 'ok' },
  ]);
});

test('with a proxy set, streams are read and their faults are survived too', async () => {
  const script = ({ tool, id, response }) => {
    if (tool === 'write') return [cut(stream(response), 'data: {')];
    return tool && [stream(response).write(`data: ${answer(id, text('x'.repeat(1 << 20)))}\n\n`)];
  };
  const { wrapper } = await connected(script, {
    env: { HTTP_PROXY: new URL(await deadUrl()).origin, NO_PROXY: '127.0.0.1' },
  });
  expect((await wrapper.call('write')).error.message).toMatch(/connection closed/);
  expect((await wrapper.call('echo')).result.content[0].text).toHaveLength(1 << 20);
  expect(await wrapper.close()).toEqual({ code: 0, signal: null });
});

test("the server's own error passes unchanged, whatever its status", async () => {
  const body = '{"jsonrpc":"2.0","id":3,"error":{"code":-32099,"message":"over quota","data":{"n":1.0}}}';
  const { wrapper } = await connected(({ tool, response }) => tool && json(response, body, 503));
  await wrapper.call('echo');
  expect(wrapper.lines[2]).toBe(body);
});

test('a server that is down at first is reached once it is up', async () => {
  const url = await deadUrl();
  const wrapper = wrapUrl(url);
  expect((await wrapper.request('initialize', {})).error.message).toMatch(/refused the connection/);
  await listen(
    createServer((_, response) => json(response, answer(2, {}))),
    Number(new URL(url).port),
  );
  expect((await wrapper.request('initialize', {})).result).toEqual({});
});

test('a renewal that fails is tried again by the next call', async () => {
  let down = false;
  const { server, wrapper } = await connected(({ response }) => down && response.writeHead(503).end());
  server.sessions.clear();
  down = true;
  expect((await wrapper.call('echo')).error.message).toMatch(/HTTP 503/);
  down = false;
  expect((await wrapper.call('echo')).result).toEqual(text('ran echo'));
  expect(server.got('echo').at(-1).headers['mcp-session-id']).toBe('s2');
});

test('a call that is open when an HTTP+SSE stream drops is answered, not repeated', async () => {
  let events;
  const server = await scripted(({ verb, url, id, tool, response }) => {
    if (verb === 'GET') events = stream(response);
    if (verb === 'GET') return events.write('event: endpoint\ndata: /post?session=1\n\n');
    if (url === '/mcp') return response.writeHead(405).end();
    if (tool === 'write') events.destroy();
    else if (id) events.write(`data: ${answer(id, { tools: [] })}\n\n`);
    return response.writeHead(202).end();
  });
  const wrapper = wrapUrl(server.url);
  await wrapper.connect();
  expect((await wrapper.call('write')).error.message).toMatch(/connection closed/);
  expect((await wrapper.call('echo')).result).toBeDefined();
  expect(server.got('write')).toHaveLength(1);
});

test.each([
  ['JSON', (response) => response.writeHead(200)],
  ['SSE', (response) => stream(response).write('data: ') && response],
])('an endless %s reply is cut off in bounded memory', async (_, begin) => {
  const chunk = Buffer.alloc(1 << 20, 'x');
  const endless = () =>
    new Readable({
      read() {
        this.push(chunk);
      },
    });
  const { wrapper } = await connected(
    ({ tool, response }) => tool === 'flood' && endless().pipe(begin(response)),
    {
      env: { NODE_OPTIONS: '--max-old-space-size=400' },
    },
  );
  expect((await wrapper.call('flood')).error.message).toMatch(/over 256 MiB/);
  expect((await wrapper.call('echo')).result).toEqual(text('ran echo'));
});

const list = (url, more = {}) =>
  listRemoteTools({ name: 'x', url, store: sandbox().store, timeoutMs: 60_000, ...more });

test('a list has every page, and leaves no session', async () => {
  const page = (cursor) =>
    cursor === undefined ? { tools: [{ name: 'a' }], nextCursor: '' } : { tools: [{ name: 'b' }] };
  const server = await scripted(
    ({ method, id, params, response }) =>
      method === 'tools/list' && json(response, answer(id, page(params.cursor))),
  );
  expect((await list(server.url)).tools).toEqual([{ name: 'a' }, { name: 'b' }]);
  expect(server.sessions.size).toBe(0);
});

test('a list that fails says why, and is never taken for an empty one', async () => {
  const server = (fail) =>
    scripted((asked) => asked.method === 'tools/list' && fail(asked)).then(({ url }) => url);
  await expect(list(await deadUrl())).rejects.toThrow(/refused the connection/);
  await expect(list(await server(({ response }) => response.writeHead(401).end()))).rejects.toThrow(
    SignInRequired,
  );
  await expect(
    list(await server(({ id, response }) => json(response, answer(id, { nextCursor: 'a' })))),
  ).rejects.toThrow(/never ends/);
});

test('a list that times out hangs up', async () => {
  const server = await scripted(() => true);
  await expect(list(server.url, { timeoutMs: 300 })).rejects.toThrow(/no answer within 0.3 s/);
  await until(() => server.seen.every(({ response }) => response.closed));
});

test('a sign-in is needed where the server refuses or advertises one', async () => {
  const open = await scripted();
  const refusing = await scripted(({ response }) => response.writeHead(401).end());
  const advertising = await scripted(
    ({ url, response }) =>
      url === '/.well-known/oauth-protected-resource/mcp' && json(response, '{"resource":"x"}'),
  );
  const urls = [open.url, refusing.url, advertising.url, await deadUrl(), 'not a url'];
  expect(await Promise.all(urls.map((url) => needsSignIn(url, {})))).toEqual([
    false,
    true,
    true,
    undefined,
    undefined,
  ]);
  expect(await needsSignIn(advertising.url, { Authorization: 'Bearer accepted' })).toBe(false);
  expect(open.sessions.size + advertising.sessions.size).toBe(0);
});
