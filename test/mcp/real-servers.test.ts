import { createServer } from 'node:http';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { McpServer as ServerV1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { listRemoteTools } from '../../src/mcp/http/list-remote.ts';
import { cli, sandbox } from '../support/sandbox.ts';
import { until } from '../support/wrapper.ts';
import { everything, listen, sdkHttpServer, text, wrapUrl } from './servers.ts';

const info = { name: 'test-client', version: '1' };
const auto = { versionNegotiation: { mode: 'auto' } };

const throughWrapper = ({ env, cwd }, url, flags = [], Transport = StdioClientTransport) =>
  new Transport({
    command: process.execPath,
    args: [cli, 'wrap', '--name', 'remote', '--url', url, ...flags],
    env,
    cwd,
  });

async function connect(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

async function tour(transport) {
  const client = new Client(info, {
    capabilities: { sampling: {} },
    ...(transport instanceof SSEClientTransport ? {} : auto),
  });
  client.setRequestHandler('sampling/createMessage', () => ({
    model: 'none',
    role: 'assistant',
    content: { type: 'text', text: 'sampled' },
  }));
  await connect(client, transport);
  const call = (name, args = {}, options = {}) => client.callTool({ name, arguments: args }, options);
  const progress = [];
  const answers = [
    client.getServerVersion(),
    await call('echo', { message: 'größe 😀' }),
    await client.listTools(),
    await client.listPrompts(),
    await client.listResources(),
    await call('get-sum', { a: 'one' }),
    await call('get-tiny-image'),
    await call('get-structured-content', { location: 'Chicago' }),
    await call('trigger-sampling-request', { prompt: 'hi' }),
    await call(
      'trigger-long-running-operation',
      { duration: 0.4, steps: 2 },
      { onprogress: (step) => progress.push(step) },
    ),
    progress[0],
  ];
  await client.close();
  return answers;
}

test.each([
  ['streamableHttp', StreamableHTTPClientTransport],
  ['sse', SSEClientTransport],
])(
  'server-everything over %s answers as it does directly, and the calls are in the report',
  async (kind, Direct) => {
    const box = sandbox();
    const { url } = await everything(kind);
    const direct = await tour(new Direct(new URL(url)));
    expect(direct.at(-1)).toEqual({ progress: 1, total: 2 });
    expect(await tour(throughWrapper(box, url))).toEqual(direct);
    expect(box.logged().map(({ outcome }) => outcome)).toEqual(['ok', 'error', 'ok', 'ok', 'ok', 'ok']);
    expect(box.report().servers).toMatchObject([{ server_name: 'remote', calls: 6, errors: 1 }]);
  },
);

test.each(['streamableHttp', 'sse'])(
  'a restart of server-everything over %s does not end the connection',
  async (kind) => {
    const server = await everything(kind);
    const wrapper = wrapUrl(server.url);
    await wrapper.connect();
    await server.stop();
    expect((await wrapper.call('echo', { message: 'lost' })).error.message).toMatch(/remote .* failed/);
    await everything(kind, server.port);
    expect((await wrapper.call('echo', { message: 'back' })).result).toEqual(text('Echo: back'));
    expect(wrapper.lines.filter((line) => line.includes('serverInfo'))).toHaveLength(1);
  },
);

test.each([
  ['stateless', { legacy: 'reject' }, () => new Client(info, auto), StdioClientTransport],
  ['older', {}, () => new ClientV1(info), StdioV1],
])(
  "the SDK's second server answers a client of the %s era as it does directly",
  async (era, options, newClient, Stdio) => {
    const box = sandbox();
    const { url } = await sdkHttpServer(options);
    const ask = async (client) => [
      await client.listTools(),
      await client.callTool({ name: 'query', arguments: { region: 'münchen ', sql: 'select 1' } }),
      await client.readResource({ uri: 'note://gr%C3%B6%C3%9Fe' }).catch(({ code }) => code),
      await client.callTool({ name: 'missing' }).catch(({ code }) => code),
    ];
    const direct = new Client(info, era === 'stateless' ? auto : {});
    const expected = await ask(await connect(direct, new StreamableHTTPClientTransport(new URL(url))));
    expect(expected[1]).toMatchObject(text('select 1 in münchen '));
    const client = await connect(newClient(), throughWrapper(box, url, [], Stdio));
    expect(await ask(client)).toEqual(expected);
    await client.close();
    expect(box.report().servers).toMatchObject([{ server_name: 'remote', calls: 2, errors: 1 }]);
  },
);

test.each([true, false])(
  "the SDK's first server works with enableJsonResponse %s",
  async (enableJsonResponse) => {
    const server = new ServerV1({ name: 'v1', version: '1' });
    server.registerTool('hello', {}, () => text('hi'));
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => 'one',
      enableJsonResponse,
    });
    await server.connect(transport);
    const origin = await listen(
      createServer((request, response) => transport.handleRequest(request, response)),
    );
    const client = await connect(new ClientV1(info), throughWrapper(sandbox(), origin, [], StdioV1));
    expect(await client.callTool({ name: 'hello' })).toEqual(text('hi'));
    await client.close();
    expect(server.isConnected()).toBe(false);
  },
);

test('a prefix leaves the stateless headers true to the body', async () => {
  const box = sandbox();
  const { url } = await sdkHttpServer({ legacy: 'reject' });
  const client = await connect(new Client(info, auto), throughWrapper(box, url, ['--prefix', 'db_']));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['db_query', 'db_wait']);
  const result = await client.callTool({ name: 'db_query', arguments: { region: 'eu', sql: 'x' } });
  expect(result).toMatchObject(text('x in eu'));
});

const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': info,
  'io.modelcontextprotocol/clientCapabilities': {},
};

test('a stateless call from a cached list still gets its parameter headers', async () => {
  const wrapper = wrapUrl((await sdkHttpServer()).url);
  expect((await wrapper.call('query', { region: 'eu', sql: 'x' }, _meta)).result).toMatchObject(
    text('x in eu'),
  );
  expect(wrapper.lines).toHaveLength(1);
});

test('cancelling a stateless call reaches the server', async () => {
  const { url, state } = await sdkHttpServer();
  const wrapper = wrapUrl(url);
  wrapper.call('wait', {}, _meta);
  await until(() => state.waiting);
  wrapper.send({ method: 'notifications/cancelled', params: { requestId: 1 } });
  await until(() => state.aborted);
  await wrapper.close();
  expect([wrapper.lines, wrapper.stderr()]).toEqual([[], '']);
  expect(wrapper.box.logged()).toMatchObject([{ outcome: 'cancelled' }]);
});

test('a stateless subscription streams its notifications', async () => {
  const { url, handler } = await sdkHttpServer();
  const wrapper = wrapUrl(url);
  wrapper.request('subscriptions/listen', { _meta, notifications: { toolsListChanged: true } });
  await until(() => wrapper.lines.length > 0);
  handler.notify.toolsChanged();
  await until(() => wrapper.lines.length > 1);
  expect(JSON.parse(wrapper.lines[1]).method).toBe('notifications/tools/list_changed');
  expect(await wrapper.close()).toEqual({ code: 0, signal: null });
});

test.each([
  ['Streamable HTTP', () => everything('streamableHttp'), 'echo', 'mcp-servers/everything'],
  ['HTTP+SSE', () => everything('sse'), 'echo', 'mcp-servers/everything'],
  ['the stateless revision', () => sdkHttpServer({ legacy: 'reject' }), 'query', 'sdk'],
])('tools are listed over %s, and nothing is logged', async (_, start, tool, name) => {
  const box = sandbox();
  const { url } = await start();
  const { tools, serverInfo } = await listRemoteTools({
    name: 'x',
    url,
    store: box.store,
    timeoutMs: 60_000,
  });
  expect([tools[0].name, serverInfo.name, box.storeText()]).toEqual([tool, name, '']);
});
