// The package as a consumer gets it: copied alone into a project, with none of its dependencies.
import { spawnSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, sandbox } from '../../support/sandbox.ts';

const tsc = join(root, 'node_modules/typescript/bin/tsc');

function consumer() {
  const box = sandbox();
  const installed = join(box.cwd, 'node_modules/mcp-attrib');
  for (const part of ['package.json', 'dist'])
    cpSync(join(root, part), join(installed, part), { recursive: true });
  const node = (...args) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { ...box, encoding: 'utf8' });
    return { status, output: stdout + stderr };
  };
  return { ...box, node };
}

function typeCheck(box, source, ...flags) {
  box.write('project/agent.mts', source);
  const strict = '--noEmit --strict --exactOptionalPropertyTypes --module nodenext --target es2022'.split(
    ' ',
  );
  return box.node(tsc, ...strict, ...flags, 'agent.mts');
}

test('it loads without SQLite or an SDK, from either kind of module', () => {
  const box = consumer();
  const names = 'CollisionError,assertNoCollisions,attribute,findCollisions\n';
  const show = (load) =>
    `Promise.resolve(${load}('mcp-attrib')).then((it) => console.log(Object.keys(it).join()))`;
  for (const load of ['import', 'require']) {
    expect(box.node('--no-warnings', '-e', show(load))).toEqual({ status: 0, output: names });
  }
});

test("its types need no SDK, nor even Node's own", () => {
  const source = `
    import { attribute, type CallRecord, findCollisions, type Outcome } from 'mcp-attrib';
    export const outcome = (call: CallRecord): Outcome => call.outcome;
    export const servers: string[] = (await findCollisions({ a: ['x'] })).flatMap((found) => found.servers);
    // @ts-expect-error
    attribute({}, { name: 'x' });`;
  expect(typeCheck(consumer(), source)).toEqual({ status: 0, output: '' });
});

test('its types fit both major versions of the SDK, and @openai/agents', () => {
  const box = consumer();
  for (const scope of ['@modelcontextprotocol', '@openai', '@types']) {
    symlinkSync(join(root, 'node_modules', scope), join(box.cwd, 'node_modules', scope));
  }
  const source = `
    import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
    import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
    import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
    import type { MCPServer } from '@openai/agents';
    import { assertNoCollisions, attribute } from 'mcp-attrib';
    declare const one: Client1, two: Client, http: StreamableHTTPClientTransport, stdio: StdioClientTransport;
    declare const servers: MCPServer[];
    await one.connect(attribute(stdio, { name: 'one' }));
    await two.connect(attribute(http, { name: 'two', prefix: process.env.PREFIX }));
    await attribute(http, { name: 'two' }).terminateSession();
    await assertNoCollisions({ one, two, a: await one.listTools(), b: (await two.listTools()).tools });
    await assertNoCollisions(servers);`;
  expect(typeCheck(box, source, '--skipLibCheck', '--types', 'node')).toEqual({ status: 0, output: '' });
});
