import { lstatSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { guarded, writeRules } from './support.ts';

const readFile = (box) => readFileSync(join(box.store, 'rules.json'), 'utf8');

function configured() {
  const box = sandbox();
  box.write('.claude.json', { mcpServers: { 'db-prod': { command: 'a' }, 'db-staging': { command: 'b' } } });
  return box;
}

/** Six calls about two of acme's repos went to work, and then one write went to home. */
async function withMisroute() {
  const box = sandbox();
  const [work, home] = await Promise.all([guarded(box, 'work'), guarded(box, 'home')]);
  for (let n = 0; n < 6; n++)
    await work.call('create_issue', { owner: 'acme', repo: n % 2 ? 'site' : 'shop', title: `Issue ${n}` });
  await home.call('create_issue', { owner: 'acme', repo: 'site', title: 'astray' });
  await Promise.all([work.close(), home.close()]);
  return { box, astray: box.calls('--server', 'home')[0] };
}

test('a misspelt server is refused with the nearest name, and nothing is written', () => {
  const box = configured();
  for (const words of [
    ['protect', 'db-prd'],
    ['add', '--tool', 'x', '--server', 'db-prd'],
  ]) {
    expect(box.run(['rules', ...words])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean db-prod?'),
    });
  }
  expect(box.run(['rules', '--json']).stdout).toBe('[]\n');
});

test('a linked file with a byte order mark and CRLF stays so, and protecting twice makes one rule', () => {
  const box = configured();
  const original =
    '\uFEFF// Mine.\r\n{\r\n  "rules": [\r\n    { "tool": "a", "server": "db-staging" }\r\n  ]\r\n}\r\n';
  mkdirSync(box.store);
  symlinkSync(box.write('dotfiles/rules.json', original), join(box.store, 'rules.json'));
  box.run(['rules', 'protect', 'db-prod']);
  box.run(['rules', 'protect', 'db-prod', '--block']);
  expect(JSON.parse(box.run(['rules', '--json']).stdout)).toMatchObject([
    {},
    { server: 'db-prod', action: 'block' },
  ]);
  box.run(['rules', 'remove', '2']);
  expect(readFile(box)).toBe(original);
  expect(lstatSync(join(box.store, 'rules.json')).isSymbolicLink()).toBe(true);
});

test('a broken file is left as it is', () => {
  const box = configured();
  box.write('.mcp-attrib/rules.json', '{ "rules": [ oops');
  expect(box.run(['rules', 'protect', 'db-prod']).status).toBe(2);
  expect(readFile(box)).toBe('{ "rules": [ oops');
});

test('suggest gives one general rule with the write that it would have stopped, and adds it only on a yes', async () => {
  const { box, astray } = await withMisroute();
  const { stdout } = box.run(['rules', 'suggest'], { input: '' });
  expect(stdout).toContain(astray.id);
  expect(box.run(['rules', '--json']).stdout).toBe('[]\n');
  box.run(['rules', 'suggest'], { input: 'y\n' });
  expect(JSON.parse(readFile(box)).rules).toEqual([
    { about: 'owner acme', writes: true, server: 'work', action: 'ask' },
  ]);
  expect(box.run(['rules', 'suggest', '--json']).stdout).toBe('[]\n');
  expect(box.calls('--verdict', 'wrong').map(({ id }) => id)).toEqual([astray.id]);
});

test('neither a protection nor a rule for an unknown server makes a call wrong, and doctor names the unknown one', async () => {
  const { box } = await withMisroute();
  writeRules(box, { tool: 'create_issue', server: 'wrok' }, { protect: 'home' });
  expect(box.calls('--verdict', 'wrong')).toEqual([]);
  expect(box.run(['doctor']).stdout).toMatch(/wrok[\s\S]*Did\s+you\s+mean\s+work/);
});

test('the command that a wrong label prints protects the server', async () => {
  const { box, astray } = await withMisroute();
  const [, command] = /^ {2}→ mcp-attrib (.*)$/m.exec(box.run(['label', astray.id, 'wrong']).stdout);
  expect(box.run(command.split(' ')).status).toBe(0);
  expect(JSON.parse(readFile(box)).rules).toEqual([{ protect: 'home', action: 'ask' }]);
});
