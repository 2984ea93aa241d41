import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { shellWord } from '../../../src/base/printable.ts';
import { isLauncher } from '../../../src/capture/guard/host.ts';
import { addPrefix, removePrefix } from '../../../src/mcp/splice.ts';
import { cli, filesUnder, sandbox } from '../../support/sandbox.ts';
import { mock, startWrapper, until, wrappedMock } from '../../support/wrapper.ts';

const FLAT = ['--client', 'flat'];
const BLOCK = ['--on-collision', 'block', ...FLAT];
const textOf = ({ result }) => result.content[0].text;

describe('prefixing', () => {
  test('changes tool names and no other byte', () => {
    const space = fc.constantFrom('', ' ', '\t ');
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.string({ unit: 'binary' }), fc.jsonValue())), space, (tools, gap) => {
        const spell = (prefix) =>
          tools.map(
            ([name, other]) =>
              `{"inputSchema":{"name":"x","o":${JSON.stringify(other)}},${gap}"name"${gap}:${gap}${JSON.stringify(prefix + name)}}`,
          );
        // \xff is no UTF-8, and must survive all the same.
        const line = (prefix) =>
          Buffer.concat([
            Buffer.from('{"x":"\xff",', 'latin1'),
            Buffer.from(
              `"result":{"n":1e400,"tools":[${gap}${spell(prefix)}]},"id":12345678901234567890}\r\n`,
            ),
          ]);
        expect(addPrefix(line(''), 'gh_', [0]).toString('hex')).toBe(line('gh_').toString('hex'));
      }),
    );
  });

  test('is taken off a name however that is escaped, and only in the call itself', () => {
    const line = (other, name) =>
      `[7,{"params":{"name":"${other}"}},{"params":{"arguments":{"name":"gh_b"},"n\\u0061me":"${name}"}}]\n`;
    for (const other of ['gh_a', 'a']) {
      const [given, expected] = [line(other, 'g\\u0068_\\u0062'), line(other, '\\u0062')];
      for (const form of [String, Buffer.from])
        expect(`${removePrefix(form(given), 'gh_', [1])}`).toBe(expected);
    }
  });

  test('is taken off the name alone, whatever else in the call looks like it', () => {
    const value = fc.oneof(fc.jsonValue(), fc.constantFrom('gh_x', '"gh_x', { name: 'gh_a' }));
    fc.assert(
      fc.property(value, fc.string({ unit: 'binary' }), (other, name) => {
        const line = (prefix) =>
          `${JSON.stringify({ other, params: { arguments: other, name: prefix + name } })}\n`;
        expect(`${removePrefix(Buffer.from(line('gh_')), 'gh_', [0])}`).toBe(line(''));
      }),
    );
  });

  test('covers every page, restores the name, and still accepts a bare one', async () => {
    const box = sandbox();
    const wrapper = startWrapper(box, [
      '--name',
      's',
      '--prefix',
      'gh_',
      '--',
      ...mock({ tools: ['a', 'b', 'gh_c'], pageSize: 2 }),
    ]);
    expect((await wrapper.connect()).map(({ name }) => name)).toEqual(['gh_a', 'gh_b', 'gh_gh_c']);
    const replies = await Promise.all(['gh_a', 'b', 'gh_gh_c', 'gh_c'].map((name) => wrapper.call(name)));
    await wrapper.close();
    expect(replies.map(textOf)).toEqual(['ran a', 'ran b', 'ran gh_c', 'ran gh_c']);
    expect(box.logged().map(({ tool_name, exposed_name }) => [tool_name, exposed_name])).toEqual([
      ['a', 'gh_a'],
      ['b', undefined],
      ['gh_c', 'gh_gh_c'],
      ['gh_c', undefined],
    ]);
  });

  test('a prefix that a peer holds, in any spelling, keeps the server from starting', async () => {
    const box = sandbox();
    await wrappedMock(box, 'first', ['a'], ['--prefix', 'my_kb']);
    const started = join(box.home, 'started');
    const second = startWrapper(box, ['--name', 'second', '--prefix', 'My KB', '--', 'touch', started]);
    expect(await second.exited).toMatchObject({ code: 2 });
    expect(second.stderr()).toMatch(/second .*first .*"my_kb"/);
    expect(existsSync(started)).toBe(false);
  });
});

describe('the guard', () => {
  test('warns once of a collision, and lets calls through', async () => {
    const box = sandbox();
    await wrappedMock(box, 'github', ['create_issue', 'fork']);
    const linear = await wrappedMock(box, 'linear', ['create_issue'], FLAT);
    await linear.request('tools/list');
    expect(textOf(await linear.call('create_issue'))).toBe('ran create_issue');
    await linear.close();
    expect(linear.stderr()).toMatch(
      /^mcp-attrib: collision: linear and github share create_issue, [^\n]*install --prefix auto[^\n]*\n$/,
    );
  });

  test('blocks a colliding name even when the rival lists its tools later, and keeps the order', async () => {
    const box = sandbox();
    const seen = box.write('seen', '');
    const linear = startWrapper(box, [
      '--name',
      'linear',
      ...BLOCK,
      '--',
      ...mock({ tools: ['create_issue', 'own'], seen }),
    ]);
    await linear.connect();
    const github = startWrapper(box, [
      '--name',
      'github',
      '--',
      ...mock({ tools: ['create_issue'], listDelay: 500 }),
    ]);
    await github.request('initialize', {});
    github.request('tools/list');
    const [blocked, passed] = await Promise.all([linear.call('create_issue'), linear.call('own')]);
    await linear.close();
    expect(blocked.result.isError).toBe(true);
    expect(textOf(blocked)).toMatch(/linear and github .*create_issue.*install --prefix auto/);
    expect(textOf(passed)).toBe('ran own');
    expect(readFileSync(seen, 'utf8')).not.toContain('create_issue');
    expect(box.logged().map(({ outcome }) => outcome)).toEqual(['blocked', 'ok']);
    expect(box.report().attention[0].message).toMatch(/1 write went to linear.* It was stopped on the way/);
  });

  test('names the configs of the colliding servers in its advice, which install may not find alone', async () => {
    const box = sandbox();
    await wrappedMock(box, 'github', ['shared'], ['--source', '/srv/my agent.json']);
    await wrappedMock(box, 'bystander', ['own'], ['--source', '/srv/other.json']);
    const linear = await wrappedMock(box, 'linear', ['shared'], [...BLOCK, '--source', '/srv/tools.json']);
    expect(textOf(await linear.call('shared'))).toContain(
      "install --prefix auto --config /srv/tools.json --config '/srv/my agent.json'`",
    );
  });

  test('takes only the colliding call out of a batch', async () => {
    const box = sandbox();
    await wrappedMock(box, 'github', ['shared']);
    const linear = await wrappedMock(box, 'linear', ['shared', 'own'], BLOCK);
    const batch = ['shared', 'own'].map((name) => ({
      jsonrpc: '2.0',
      id: name,
      method: 'tools/call',
      params: { name },
    }));
    linear.child.stdin.write(`${JSON.stringify(batch)}\n`);
    await linear.close();
    expect(linear.lines.slice(2).map((line) => JSON.parse(line))).toMatchObject([
      [{ id: 'shared', result: { isError: true } }],
      { id: 'own', result: {} },
    ]);
  });

  test('waits only a bounded time for a peer that never lists', async () => {
    const box = sandbox();
    await startWrapper(box, ['--name', 'silent', '--', ...mock()]).request('initialize', {});
    const wrapper = await wrappedMock(box, 's', ['echo'], BLOCK);
    expect(textOf(await wrapper.call('echo'))).toBe('ran echo');
  });

  test.each([
    ['another host', 'other', ['--group', 'window-2'], []],
    ['a second copy of the same entry', 'own', [], []],
    ['a prefixed server', 'other', ['--prefix', 'o_'], []],
    ['a tool that the config filters out', 'other', ['--hide', 'sea*'], []],
    ['a client that tells servers apart', 'other', [], ['--client', 'claude-code']],
    [
      "another project's config",
      'other',
      ['--source', '/srv/a/.cursor/mcp.json'],
      ['--source', '/srv/b/.cursor/mcp.json'],
    ],
  ])('is quiet about %s', async (_, name, theirs, ours) => {
    const box = sandbox();
    await wrappedMock(box, name, ['search'], theirs);
    const wrapper = await wrappedMock(box, 'own', ['search'], [...BLOCK, ...ours]);
    expect(textOf(await wrapper.call('search'))).toBe('ran search');
    expect(wrapper.stderr()).toBe('');
  });

  test.each([
    ['an unknown client', 'my-agent'],
    ['a client whose naming is a guess', 'kiro'],
  ])('blocks no collision on %s, and says how to settle it', async (_, client) => {
    const box = sandbox();
    const flags = ['--on-collision', 'block', '--client', client];
    await wrappedMock(box, 'my-kb', ['search'], flags);
    const wrapper = await wrappedMock(box, 'my_kb', ['search'], flags);
    expect(textOf(await wrapper.call('search'))).toBe('ran search');
    await wrapper.close();
    expect(wrapper.stderr()).toMatch(/^mcp-attrib: possible collision: .*Nothing is blocked.*--client flat/);
  });

  test('stops blocking for all peers once one name has reached two servers', async () => {
    const box = sandbox();
    const [a, b, c] = await Promise.all(
      ['a', 'b', 'c'].map((name) => wrappedMock(box, name, ['read', 'write'], BLOCK)),
    );
    const blocked = async (wrapper, tool) => (await wrapper.call(tool)).result.isError === true;
    expect([await blocked(a, 'read'), await blocked(a, 'read'), await blocked(b, 'write')]).not.toContain(
      false,
    );
    expect([await blocked(b, 'read'), await blocked(a, 'read'), await blocked(c, 'write')]).not.toContain(
      true,
    );
  });

  test('keeps blocking when a restarted server takes a name over', async () => {
    const box = sandbox();
    const rival = await wrappedMock(box, 'rival', ['search'], BLOCK);
    const wrapper = await wrappedMock(box, 'own', ['search'], BLOCK);
    await wrapper.call('search');
    await rival.close();
    const restarted = await wrappedMock(box, 'rival', ['search'], BLOCK);
    expect((await restarted.call('search')).result.isError).toBe(true);
  });

  test('stops blocking once the rival is dead, and starts when a new one comes', async () => {
    const box = sandbox();
    const rival = await wrappedMock(box, 'rival', ['search']);
    const wrapper = await wrappedMock(box, 'own', ['search'], BLOCK);
    expect((await wrapper.call('search')).result.isError).toBe(true);
    rival.child.kill('SIGKILL');
    await rival.exited;
    expect(textOf(await wrapper.call('search'))).toBe('ran search');
    await wrappedMock(box, 'rival', ['search']);
    expect((await wrapper.call('search')).result.isError).toBe(true);
  });

  test('finds the same host behind a shell', async () => {
    const box = sandbox();
    await wrappedMock(box, 'direct', ['a']);
    const command = [process.execPath, cli, 'wrap', '--name', 'behind', '--', 'cat'].map(shellWord).join(' ');
    const shell = spawn('sh', ['-c', `${command}; true`], { cwd: box.cwd, env: box.env });
    await until(
      () =>
        filesUnder(join(box.store, 'live')).length === 2 &&
        box.logged('sessions').some(({ server_name }) => server_name === 'behind'),
    );
    shell.stdin.end();
    expect(new Set(box.logged('sessions').map(({ host }) => host)).size).toBe(1);
  });

  test.each([
    [['npm exec server'], true],
    [['/usr/bin/node', '/usr/lib/node_modules/npm/bin/npx-cli.js'], true],
    [['-zsh'], true],
    [['node', 'agent.js'], false],
    [['/opt/Code Editor/code'], false],
  ])('%j is a launcher: %s', (argv, expected) => expect(isLauncher(argv)).toBe(expected));
});
