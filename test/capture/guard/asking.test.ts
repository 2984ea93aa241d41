import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { attribute } from '../../../src/capture/library/index.ts';
import { cli, root, sandbox } from '../../support/sandbox.ts';
import { mock, until } from '../../support/wrapper.ts';
import { accept, decline, guarded, textOf, writeRules } from './support.ts';

const UPDATE = { sql: 'UPDATE users SET plan = 2' };
const ACME = { owner: 'acme', repo: 'site' };
const results = (box) => box.logged().map(({ outcome, guard }) => `${outcome} ${guard?.result}`);

function protectedBox(action = 'ask') {
  const box = sandbox();
  writeRules(box, { protect: 'prod', action });
  return box;
}

test('a protection holds at once in a running wrapper that has no flag, and leaves reads alone', async () => {
  const box = sandbox();
  const prod = await guarded(box, 'prod', accept);
  await prod.call('execute_sql', UPDATE);
  expect(box.run(['rules', 'protect', 'prod', '--block']).status).toBe(0);
  expect(textOf(await prod.call('execute_sql', UPDATE))).toContain('prod is protected');
  await prod.call('execute_sql', { sql: 'SELECT count(*) AS deleted_users FROM users' });
  await prod.close();
  expect(prod.questions).toEqual([]);
  expect(prod.received()).toHaveLength(2);
  expect(results(box)).toEqual(['ok undefined', 'blocked refused', 'ok undefined']);
});

test('approving one write on a protected server opens it neither to another write nor to another conversation', async () => {
  const box = protectedBox();
  const prod = await guarded(box, 'prod', accept);
  await prod.call('execute_sql', UPDATE, { threadId: 'a' });
  await prod.call('execute_sql', UPDATE, { threadId: 'a' });
  expect(prod.questions).toHaveLength(1);
  await prod.call('execute_sql', { sql: 'DROP TABLE users' }, { threadId: 'a' });
  await prod.call('execute_sql', UPDATE, { threadId: 'b' });
  expect(prod.questions).toHaveLength(3);
  expect(prod.received()).toHaveLength(4);
  expect(JSON.stringify(prod.messages())).not.toContain('mcp-attrib');
});

test.each([
  ['declines', decline],
  [
    'accepts the form with the box unticked',
    () => ({ result: { action: 'accept', content: { send: false } } }),
  ],
  ['cancels, as a headless one does', () => ({ result: { action: 'cancel' } })],
  ['fails', () => ({ error: { code: -32601, message: 'Method not found' } })],
  ['cannot be asked', undefined],
])('a rule stops the call each time when the client %s', async (_, answer) => {
  const prod = await guarded(protectedBox(), 'prod', answer);
  for (let i = 0; i < 2; i++) expect((await prod.call('execute_sql', UPDATE)).result.isError).toBe(true);
  expect(prod.received()).toEqual([]);
});

test('an open question holds no other call, and a yes after the client gave up sends nothing', async () => {
  const box = protectedBox();
  const prod = await guarded(box, 'prod', () => undefined);
  prod.send({ id: 'w', method: 'tools/call', params: { name: 'execute_sql', arguments: UPDATE } });
  const question = await until(() => prod.questions[0]);
  await prod.call('get_issue');
  prod.send({ method: 'notifications/cancelled', params: { requestId: 'w' } });
  prod.send({ id: question.id, ...accept() });
  prod.send({ id: 'left', method: 'tools/call', params: { name: 'create_issue' } });
  await prod.close();
  expect(prod.received().map(({ params }) => params.name)).toEqual(['get_issue']);
  expect(results(box)).toEqual(['ok undefined', 'blocked refused', 'blocked refused']);
});

test('a rule holds only in its project, for writes, and for what it is about', async () => {
  const box = sandbox();
  const rule = { writes: true, server: 'github-work', action: 'block' };
  const home = await guarded(box, 'github-home');
  const isStopped = async (tool, args) => (await home.call(tool, args)).result.isError === true;
  const stoppedUnder = async (conditions) => {
    writeRules(box, { ...rule, ...conditions });
    await sleep(30);
    return [await isStopped('create_issue', ACME), await isStopped('get_issue', ACME)];
  };
  expect(await stoppedUnder({ project: '~' })).toEqual([true, false]);
  expect(await stoppedUnder({ project: '~/proj' })).toEqual([false, false]);
  expect(await stoppedUnder({ about: 'owner acme' })).toEqual([true, false]);
  expect(await stoppedUnder({ about: 'repo acme/si' })).toEqual([false, false]);
  symlinkSync(box.cwd, join(box.home, 'link'));
  expect(await stoppedUnder({ project: '~/link' })).toEqual([true, false]);
  expect(await isStopped('execute_sql', { sql: 'SELECT wipe_everything()' })).toBe(true);
});

test('an earlier rule without an action does not disarm a later one that blocks', async () => {
  const box = sandbox();
  const rule = { tool: 'create_issue', server: 'github-work' };
  writeRules(box, rule, { ...rule, args: { owner: 'acme' }, action: 'block' });
  const home = await guarded(box, 'github-home');
  expect((await home.call('create_issue', ACME)).result.isError).toBe(true);
});

describe.each([
  ['2025', {}],
  ['2026', { versionNegotiation: { mode: 'auto' } }],
])('a real client of %s', (era, options) => {
  test('is asked, and only the approved call is made', async () => {
    const box = protectedBox();
    const client = new Client(
      { name: 'agent', version: '1' },
      { ...options, capabilities: { elicitation: { form: {} } } },
    );
    const answers = [decline(), accept()];
    client.setRequestHandler('elicitation/create', () => answers.shift().result);
    const server = [process.execPath, join(root, 'test/support/both-eras-server.mjs')];
    const args = [cli, 'wrap', '--name', 'prod', '--prefix', 'p_', '--', ...server];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: box.env, cwd: box.cwd }),
    );
    const echo = () => client.callTool({ name: 'p_echo', arguments: { message: 'hi' } });
    expect((await echo()).isError).toBe(true);
    expect((await echo()).content[0].text).toBe('Echo: hi');
    await client.close();
    expect(results(box)).toEqual(['blocked declined', 'ok approved']);
    expect(box.logged('sessions').at(-1).protocol).toContain(era);
  });
});

test.each([
  ['no callback', undefined, true],
  ['a callback that says no', async () => false, true],
  ['a callback that throws', () => JSON.parse('{'), true],
  [
    'a callback that says yes',
    async ({ server, args }) => server === 'prod' && args.sql === UPDATE.sql,
    false,
  ],
])('the library with %s', async (_, ask, isStopped) => {
  const { store } = protectedBox();
  const transport = new StdioClientTransport({ command: process.execPath, args: mock().slice(1) });
  const client = new Client({ name: 'agent', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(attribute(transport, { name: 'prod', store, ask }));
  expect((await client.callTool({ name: 'echo', arguments: UPDATE })).isError === true).toBe(isStopped);
});
