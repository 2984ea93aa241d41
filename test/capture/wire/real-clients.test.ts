import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, test } from 'vitest';
import { cli, realServer, root, sandbox } from '../../support/sandbox.ts';

const wrapped = (name, ...args) => ({
  command: process.execPath,
  args: [cli, 'wrap', '--name', name, '--', process.execPath, ...args],
});
const bothEras = join(root, 'test/support/both-eras-server.mjs');

test("the Inspector's CLI calls real servers in both eras, and report counts the calls", () => {
  const box = sandbox();
  const config = box.write('config.json', {
    mcpServers: {
      everything: wrapped('everything', realServer('everything')),
      modern: { ...wrapped('modern', bothEras), protocolEra: 'modern' },
    },
  });
  for (const server of ['everything', 'modern']) {
    const args = [
      '--cli',
      '--config',
      config,
      '--server',
      server,
      '--method',
      'tools/call',
      '--tool-name',
      'echo',
      '--tool-arg',
      'message=hi',
    ];
    const inspector = spawnSync(join(root, 'node_modules/.bin/mcp-inspector'), args, {
      cwd: box.cwd,
      env: box.env,
      encoding: 'utf8',
    });
    expect(inspector.stdout + inspector.stderr).toContain('Echo: hi');
  }
  expect(box.logged()).toMatchObject([
    { server_name: 'everything', tool_name: 'echo', args_summary: { message: 'hi' }, outcome: 'ok' },
    { server_name: 'modern', tool_name: 'echo', args_summary: { message: 'hi' }, outcome: 'ok' },
  ]);
  expect(
    box
      .logged('sessions')
      .findLast(({ server_name, catalog_hash }) => server_name === 'modern' && catalog_hash).protocol,
  ).toBe('2026-07-28');
  expect(box.report('--since', '7d')).toMatchObject({ calls: 2, anomalies: [] });
});

test("a probing client's first start is no crash, and a modern client accepts a blocked call's answer", async () => {
  const box = sandbox();
  const connect = async (name) => {
    const client = new Client({ name: 'probing', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    const entry = wrapped(name, bothEras);
    entry.args.splice(2, 0, '--on-collision', 'block', '--client', 'flat');
    await client.connect(
      new StdioClientTransport({ ...entry, env: box.env, cwd: box.cwd, stderr: 'ignore' }),
    );
    await client.listTools();
    return client;
  };
  const first = await connect('first');
  expect(await first.callTool({ name: 'echo', arguments: { message: 'a' } })).toMatchObject({
    content: [{ text: 'Echo: a' }],
  });
  const second = await connect('second');
  expect(await first.callTool({ name: 'echo', arguments: { message: 'b' } })).toMatchObject({
    isError: true,
  });
  await Promise.all([first.close(), second.close()]);
  expect(box.report()).toMatchObject({ calls: 2, anomalies: [], coverage: { unknown_catalogs: [] } });
});
