import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../../src/base/printable.ts';
import { filesUnder, sandbox } from '../../support/sandbox.ts';
import { isRunning, mock, startWrapper, until, wrappedMock } from '../../support/wrapper.ts';

/** A mock that ignores EOF and SIGTERM, as a grandchild behind a shell. */
async function behindShell(box) {
  const pidFile = join(box.home, 'pid');
  const script = `exec 3<&0; ${mock({ stubborn: true }).map(shellWord).join(' ')} <&3 & echo $! > ${pidFile}; wait`;
  const wrapper = startWrapper(box, ['--name', 's', '--', 'sh', '-c', script]);
  await wrapper.connect();
  return { wrapper, pid: Number(readFileSync(pidFile, 'utf8')) };
}

test.each(['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGKILL'])(
  '%s leaves no grandchild behind (B1)',
  async (signal) => {
    const { wrapper, pid } = await behindShell(sandbox());
    expect(isRunning(pid)).toBe(true);
    wrapper.child.kill(signal);
    await until(() => !isRunning(pid), 'the grandchild to end');
    expect(await wrapper.exited).toMatchObject({ code: null });
  },
);

test('a server that ignores EOF and SIGTERM delivers its replies and is then killed (B2)', async () => {
  const box = sandbox();
  const { wrapper, pid } = await behindShell(box);
  const reply = wrapper.call('echo', { delay: 300, text: 'late' });
  await wrapper.close();
  expect((await reply).result.content[0].text).toBe('late');
  await until(() => !isRunning(pid), 'the server to end');
  expect(box.logged('sessions').at(-1)).toMatchObject({ event: 'end', end_reason: 'client_closed' });
});

test('a server that dies during a call ends the wrapper, and the call is unanswered (B3)', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  wrapper.call('echo', { exit: 3 });
  expect(await wrapper.exited).toEqual({ code: 3, signal: null });
  expect(box.logged()).toMatchObject([{ outcome: 'unanswered', args_summary: { exit: 3 } }]);
  expect(box.logged('sessions').at(-1)).toMatchObject({ end_reason: 'server_exited', exit_code: 3 });
  expect([...filesUnder(join(box.store, 'live')), ...filesUnder(join(box.store, 'journals'))]).toEqual([]);
});

test.each([
  ['dies of the signal', ''],
  ['catches it and exits with 1', 'process.on("SIGTERM", () => process.exit(1));'],
])(
  'a client that signals the server before closing it causes no crash, if the server %s',
  async (_, handler) => {
    const box = sandbox();
    const preload = box.write(
      'preload.cjs',
      `${handler} require('fs').writeFileSync('pid', String(process.pid));`,
    );
    const env = { MCP_ATTRIB_SERVER_NODE_OPTIONS: `--require ${preload}` };
    const wrapper = await wrappedMock(box, 's', ['echo'], [], { env });
    await wrapper.call('echo');
    const pid = Number(readFileSync(join(box.cwd, 'pid'), 'utf8'));
    process.kill(pid, 'SIGTERM');
    await until(() => !isRunning(pid));
    // Nothing but the signal tells the first case from a crash.
    await (handler ? wrapper.close() : wrapper.exited);
    expect(box.report().anomalies).toEqual([]);
  },
);

test('a server that dies between calls, while its client stays, has crashed', async () => {
  const box = sandbox();
  const script = 'echo $$ > pid; exec "$@"';
  const wrapper = startWrapper(box, ['--name', 's', '--', 'sh', '-c', script, 'sh', ...mock()]);
  await wrapper.connect();
  process.kill(Number(readFileSync(join(box.cwd, 'pid'), 'utf8')), 'SIGKILL');
  await wrapper.exited;
  expect(box.report().anomalies).toMatchObject([{ kind: 'server_crashed' }]);
});

test("a server's stderr and exit code come through (B4)", () => {
  const result = sandbox().run(['wrap', '--name', 's', '--', 'sh', '-c', 'echo fatal >&2; exit 7']);
  expect(result).toMatchObject({ status: 7, stderr: 'fatal\n', stdout: '' });
});

test.each([
  ['no-such-command', 127, /was not found/],
  ['/dev/null', 126, /cannot be run/],
  ['/dev/null/server', 126, /cannot be run/],
])('the command %s is one clear line (B4)', (command, status, cause) => {
  const result = sandbox().run(['wrap', '--name', 'notes', '--', command]);
  expect(result).toMatchObject({
    status,
    stdout: '',
    stderr: expect.stringMatching(/^mcp-attrib: cannot start notes: [^\n]+\n$/),
  });
  expect(result.stderr).toMatch(cause);
});

test.each([
  [['--', 'cat']],
  [['--name', 's']],
  [['--name', 's', '--nope', '--', 'cat']],
  [['--name', 's', '--args', 'all', '--', 'cat']],
  [['--name', 's', '--prefix', '1x', '--', 'cat']],
])('bad usage %j exits 2 before anything starts', (words) => {
  const box = sandbox();
  expect(box.run(['wrap', ...words])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^mcp-attrib: [^\n]+\n$/),
  });
  expect(existsSync(box.store)).toBe(false);
});

test('it starts under a PATH that has nothing on it (B8)', async () => {
  const wrapper = await wrappedMock(sandbox(), 's', ['echo'], [], { env: { PATH: '/nowhere' } });
  expect((await wrapper.call('echo')).result.content[0].text).toBe('ran echo');
});

test("a killed wrapper's open calls are logged once by the next wrapper, and its finished ones not again", async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  wrapper.call('echo', { hang: true, password: 'hunter2Zq9' });
  await wrapper.call('echo', { text: 'done' });
  await until(() => box.logged().length === 1);
  wrapper.child.kill('SIGKILL');
  await wrapper.exited;
  expect(box.storeText()).not.toContain('hunter2Zq9');

  const later = await Promise.all(['a', 'b', 'c'].map((name) => wrappedMock(box, name, [name])));
  await Promise.all(later.map((other) => other.close()));
  expect(box.logged().map(({ outcome }) => outcome)).toEqual(['ok', 'unanswered']);
  expect(box.logged('sessions').filter(({ end_reason }) => end_reason === 'wrapper_killed')).toHaveLength(1);
});

test.each([
  ['plain', { hang: true, repo: '社内/api', page: 2 }],
  ['masked and cut', { hang: true, password: 'hunter2Zq9', body: 'word '.repeat(99) }],
])('a killed call with %s arguments lacks nothing that an unanswered one has', async (_, args) => {
  const box = sandbox();
  const rules = [{ tool: 'echo', args: { hang: 'true' }, server: 's' }];
  mkdirSync(box.store, { recursive: true });
  writeFileSync(join(box.store, 'rules.json'), JSON.stringify({ rules }));
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    const wrapper = await wrappedMock(box, 's', ['echo'], ['--prefix', 'p_']);
    wrapper.call('p_echo', args, { callId: 'call "1"', threadId: 'thread-1', traceparent });
    await wrapper.request('tools/list');
    wrapper.child.kill(signal);
    await wrapper.exited;
  }
  await (await wrappedMock(box, 'later', ['other'])).close();

  const [ended, killed] = box.logged().map(({ ts, id, session, ...rest }) => rest);
  expect(ended).toMatchObject({ args_hash: expect.any(String), rules: [expect.any(String)], traceparent });
  expect(killed).toEqual(ended);
});

test('a call is not lost, nor given a false hash, when its wrapper is killed as the server gets it', async () => {
  const box = sandbox();
  const wrapper = startWrapper(box, ['--name', 's', '--', 'sh', '-c', 'read -r call; kill -KILL $PPID']);
  wrapper.call('echo', { text: 'last words' });
  await wrapper.exited;
  await (await wrappedMock(box, 'later', ['other'])).close();
  const [call] = box.logged();
  expect(call).toMatchObject({ tool_name: 'echo', outcome: 'unanswered' });
  // The summary and the kill race each other.
  expect([
    [{}, ['…'], false],
    [{ text: 'last words' }, undefined, true],
  ]).toContainEqual([call.args_summary, call.cut, 'args_hash' in call]);
});

test("a running wrapper's open call is not taken for lost", async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  wrapper.call('echo', { hang: true });
  await wrapper.call('echo');
  await until(() => box.logged().length === 1);
  expect(box.calls().map(({ outcome }) => outcome)).toEqual(['ok']);
});
