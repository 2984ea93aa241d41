import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { startWrapper, until, wrappedMock } from '../../support/wrapper.ts';

// The client is unknown, on purpose: a rule holds whatever the client is.
const BLOCK = ['--on-collision', 'block'];
const ACME = { args: { owner: 'acme' }, server: 'work' };
const SLIP = { rules: [ACME, { tool: 'create_issue', arg: {}, server: 'home' }] };

function withRule() {
  const box = sandbox();
  const file = box.write(join(box.store, 'rules.json'), { rules: [ACME] });
  const start = (name, tools = ['create_issue']) => wrappedMock(box, name, tools, BLOCK);
  const runOnce = async (name, tools) => (await start(name, tools)).close();
  return { box, file, start, runOnce };
}

const isStopped = async (wrapper, tool = 'create_issue') =>
  (await wrapper.call(tool, { owner: 'acme' })).result.content[0].text.includes('belongs on work');

describe('when the server that a rule names is down', () => {
  test('a call of one of its tools is stopped and counted as wrong, and other tools go through', async () => {
    const { box, start, runOnce } = withRule();
    await runOnce('work');
    const home = await start('home', ['create_issue', 'list_pets']);
    expect([await isStopped(home), await isStopped(home, 'list_pets')]).toEqual([true, false]);
    await home.close();
    expect(box.calls()).toMatchObject([
      { outcome: 'blocked', verdict: 'wrong', meant_server: 'work' },
      { outcome: 'ok', verdict: 'uncontested' },
    ]);
  });

  test('the rule holds though the server has never come up', async () => {
    const { box, start } = withRule();
    await startWrapper(box, ['--name', 'work', '--', 'false']).exited;
    expect(await isStopped(await start('home'))).toBe(true);
  });

  test('the rule holds though the server now lists only a tool for signing in', async () => {
    const { start, runOnce } = withRule();
    await runOnce('work');
    await start('work', ['sign_in']);
    expect(await isStopped(await start('home'))).toBe(true);
  });

  test('a wildcard rule for a server that the store has never seen stops nothing', async () => {
    expect(await isStopped(await withRule().start('home'))).toBe(false);
  });
});

describe('after a slip in rules.json', () => {
  test.each([
    ['an unknown key', (box, file) => box.write(file, SLIP)],
    ['broken JSON', (box, file) => box.write(file, '{ "rules": [{ "server" ')],
    ['another encoding', (box, file) => box.write(file, Buffer.from('\uFEFF{"rules":[]}', 'utf16le'))],
    ['a file that cannot be read', (_, file) => [rmSync(file), mkdirSync(file)]],
  ])('a wrapper that starts on %s has the last good rules, and says so', async (_, slip) => {
    const { box, file, start, runOnce } = withRule();
    await runOnce('work');
    slip(box, file);
    const home = await start('home');
    expect(await isStopped(home)).toBe(true);
    await home.close();
    expect(home.stderr()).toMatch(
      /^mcp-attrib: [^\n]*rules\.json[^\n]*last valid version, with 1 rule,[^\n]*\n$/,
    );
  });

  test('rules that only a reading command has seen count as the last good ones', async () => {
    const { box, file, start } = withRule();
    box.write(file, { rules: [{ ...ACME, tool: 'create_issue' }] });
    box.calls();
    box.write(file, SLIP);
    expect(await isStopped(await start('home'))).toBe(true);
  });

  test('a save that empties the file for a moment does not cost the last good rules', async () => {
    const { box, file, start } = withRule();
    await start('work');
    const home = await start('home');
    box.write(file, '');
    await until(async () => !(await isStopped(home)));
    box.write(file, SLIP);
    expect(await isStopped(await start('other'))).toBe(true);
  });

  test('rules that were deleted do not come back', async () => {
    const { box, file, start, runOnce } = withRule();
    await runOnce('work');
    rmSync(file);
    await runOnce('work');
    box.write(file, SLIP);
    const home = await start('home');
    expect(await isStopped(home)).toBe(false);
    await until(() => home.stderr().includes('no rule is in force'));
  });
});
