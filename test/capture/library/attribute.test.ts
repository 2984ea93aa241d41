import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Client, InMemoryTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  assertNoCollisions,
  attribute,
  CollisionError,
  findCollisions,
} from '../../../src/capture/library/index.ts';
import { scripted, sdkHttpServer, sdkServer, text } from '../../mcp/servers.ts';
import { root, sandbox } from '../../support/sandbox.ts';
import { mock, until } from '../../support/wrapper.ts';

const info = { name: 'my-agent', version: '1' };

async function connect(client, transport) {
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

describe.each([
  ['1', () => new ClientV1(info), StdioV1, HttpV1],
  ['2', () => new Client(info), StdioClientTransport, StreamableHTTPClientTransport],
  [
    '2, negotiating',
    () => new Client(info, { versionNegotiation: { mode: 'auto' } }),
    StdioClientTransport,
    StreamableHTTPClientTransport,
  ],
])('SDK %s', (_, newClient, Stdio, Http) => {
  const stdio = (config = {}, env = undefined) =>
    new Stdio({ command: process.execPath, args: mock(config).slice(1), env });
  const attributed = ({ store }, options, transport = stdio()) =>
    connect(newClient(), attribute(transport, { store, ...options }));

  test('a call is logged once, and a handler that was there first still hears each message', async () => {
    const box = sandbox();
    const transport = stdio({}, { API_TOKEN: 'plainwordvalue' });
    const heard = [];
    transport.onmessage = (message) => heard.push(message);
    const client = await attributed(box, { name: 'notes', prefix: 'e' }, transport);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['eecho']);
    expect(await client.callTool({ name: 'eecho', arguments: { text: 'plainwordvalue' } })).toMatchObject(
      text('plainwordvalue'),
    );
    await client.close();
    expect(heard).toHaveLength(3);
    expect(box.logged()).toMatchObject([
      { server_name: 'notes', tool_name: 'echo', client: 'my-agent', outcome: 'ok' },
    ]);
    expect(box.logged('sessions').at(-1)).toMatchObject({
      transport: 'library',
      end_reason: 'client_closed',
    });
    expect(box.storeText()).not.toContain('plainword');
  });

  test('a server that dies leaves its call unanswered', async () => {
    const box = sandbox();
    const client = await attributed(box, { name: 'notes' });
    await expect(client.callTool({ name: 'echo', arguments: { exit: 1 } })).rejects.toThrow(/closed/);
    expect(box.logged()).toMatchObject([{ outcome: 'unanswered' }]);
    expect(box.logged('sessions').at(-1).end_reason).toBe('server_exited');
  });

  test('a call that fails in HTTP is logged as an error, without its header', async () => {
    const box = sandbox();
    const { url } = await scripted(
      ({ tool, headers, response }) => tool && response.writeHead(500).end(headers['x-key']),
    );
    const transport = new Http(new URL(url), { requestInit: { headers: { 'X-Key': 'plainwordvalue' } } });
    const client = await attributed(box, { name: 'far' }, transport);
    await expect(client.callTool({ name: 'echo' })).rejects.toThrow('plainwordvalue');
    expect(box.logged()).toMatchObject([
      { outcome: 'error', error_head: expect.stringContaining('[masked]') },
    ]);
  });

  test('colliding clients fail the boot check, are blocked, and pass with a prefix', async () => {
    const box = sandbox();
    const warnings = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => warnings.mockRestore());
    const github = await attributed(
      box,
      { name: 'github', onCollision: 'block', client: 'flat' },
      stdio({ tools: ['a', 'b', 'create_issue'], pageSize: 1 }),
    );
    const linear = await attributed(box, { name: 'linear' }, stdio({ tools: ['create_issue'] }));
    expect(await findCollisions({ github, linear })).toEqual([
      { name: 'create_issue', servers: ['github', 'linear'], tools: ['create_issue'] },
    ]);
    await expect(assertNoCollisions({ github, linear })).rejects.toThrow(CollisionError);
    expect((await github.callTool({ name: 'create_issue' })).isError).toBe(true);
    expect(box.logged()).toMatchObject([{ outcome: 'blocked' }]);
    const jira = await attributed(box, { name: 'jira', prefix: 'j_' }, stdio({ tools: ['create_issue'] }));
    await assertNoCollisions({ github, jira });
    await expect(attributed(box, { name: 'jenkins', prefix: 'j_' })).rejects.toThrow(
      /jira already has the prefix/,
    );
  });

  test('a client that is not connected does not pass for one without collisions', () =>
    expect(findCollisions({ idle: newClient() })).rejects.toThrow(
      'cannot list the tools of idle: it is not connected',
    ));
});

test('stateless HTTP keeps its headers under a prefix, and logs a cancelled call', async () => {
  const box = sandbox();
  const { url, state } = await sdkHttpServer({ legacy: 'reject' });
  const transport = attribute(new StreamableHTTPClientTransport(new URL(url)), {
    name: 'db',
    prefix: 'db_',
    store: box.store,
  });
  const client = await connect(new Client(info, { versionNegotiation: { mode: 'auto' } }), transport);
  await client.listTools();
  expect(await client.callTool({ name: 'db_query', arguments: { region: 'eu', sql: 'x' } })).toMatchObject(
    text('x in eu'),
  );
  const cancel = new AbortController();
  const waiting = client.callTool({ name: 'db_wait' }, { signal: cancel.signal });
  await until(() => state.waiting);
  cancel.abort();
  await expect(waiting).rejects.toThrow();
  expect(box.logged()).toMatchObject([
    { tool_name: 'query', outcome: 'ok' },
    { tool_name: 'wait', outcome: 'cancelled' },
  ]);
});

test('a store that cannot be written fails no call', async () => {
  const warnings = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => warnings.mockRestore());
  const [near, far] = InMemoryTransport.createLinkedPair();
  await sdkServer().connect(far);
  const client = await connect(
    new Client(info),
    attribute(near, { name: 'db', store: sandbox().write('file', '') }),
  );
  expect(await client.callTool({ name: 'query', arguments: { region: 'eu', sql: 'x' } })).toEqual(
    text('x in eu'),
  );
  expect(warnings).toHaveBeenCalledOnce();
});

test.each([
  ['runs out of work', ''],
  ['calls exit', 'process.exit(0)'],
  ['throws', 'throw new Error()'],
  ['is killed', "process.kill(process.pid, 'SIGKILL')"],
])('a process that %s ends, and its open call is logged', (_, ending) => {
  const box = sandbox();
  const program = (last) => `
    import { attribute } from '${join(root, 'dist/index.js')}';
    const idle = async () => {};
    const transport = attribute({ start: idle, send: idle, close: idle }, { name: 'mute' });
    await transport.start();
    ${last}`;
  const run = (input) =>
    spawnSync(process.execPath, ['--input-type=module'], { ...box, input, timeout: 60_000 });
  const call = "await transport.send({ id: 1, method: 'tools/call', params: { name: 'echo' } });";
  expect(run(program(call + ending)).error).toBeUndefined();
  if (ending.includes('kill')) run(program(''));
  expect(box.logged()).toMatchObject([{ server_name: 'mute', outcome: 'unanswered' }]);
});

test('options that would quietly do the wrong thing are refused', () => {
  const [transport] = InMemoryTransport.createLinkedPair();
  expect(() => attribute(transport, {})).toThrow(/name/);
  expect(() => attribute(new Client(info), { name: 'x' })).toThrow(/takes a transport/);
  expect(() => attribute(transport, { name: 'x', args: 'key' })).toThrow(/'summary' or 'keys'/);
  expect(() => attribute(transport, { name: 'x', prefix: '1' })).toThrow(/starts with a digit/);
  expect(attribute(transport, { name: 'x' })).toBe(transport);
  expect(() => attribute(transport, { name: 'x' })).toThrow(/already/);
});
