import { expect, test } from 'vitest';
import { cli } from '../support/sandbox.ts';
import { connectTo, entry, read, serversIn, withConfig } from './support.ts';

function doctor(box, ...args) {
  const { status, stdout } = box.on('doctor', '--json', ...args);
  const { checks } = JSON.parse(stdout);
  const problems = checks.filter((check) => check.status === 'problem');
  expect(status).toBe(problems.length > 0 ? 1 : 0);
  for (const { fix } of problems) expect(fix).toBeTruthy();
  return { problems, about: (subject) => checks.find((check) => check.subject === subject) };
}

test("it follows a server from unwrapped to logging, and shows the store's size", async () => {
  const box = withConfig({ a: entry(['x']), signedIn: { url: 'http://127.0.0.1:9/mcp' } });
  expect(doctor(box).problems).toMatchObject([
    { subject: 'a', fix: expect.stringContaining('mcp-attrib install') },
  ]);
  box.install('--skip', 'signedIn');
  expect(doctor(box).about('a')).toMatchObject({
    status: 'note',
    message: expect.stringContaining('never logged'),
  });

  await (await connectTo(box, serversIn(box.file).a)).close();
  const { problems, about } = doctor(box);
  expect(problems).toEqual([]);
  expect(about('a').last_logged).toBe(box.logged('sessions').at(-1).ts);
  expect(about('signedIn').status).toBe('note');
  expect(about('store').message).toMatch(/writable, \d+ kB in \d+ files/);
});

test.each([
  [
    'a product that has moved',
    (text) => text.replace(cli, '/gone/dist/cli.cjs'),
    '/gone/dist/cli.cjs was not found',
  ],
  [
    'a Node that has gone',
    (text) => text.replace(/"command": "[^"]*"/, '"command": "/gone/node"'),
    '/gone/node was not found',
  ],
  ['a renamed key', (text) => text.replace('"a": {', '"b": {'), 'logged as a'],
  [
    'a new filter',
    (text) => text.replace('"command"', '"disabledTools": ["x"], "command"'),
    'no longer match',
  ],
  ['a new tool_prefix', (text) => text.replace('"command"', '"tool_prefix": "p_", "command"'), 'not applied'],
])('it notices %s, and its fix works', (_what, change, message) => {
  const box = withConfig({ a: entry(['x']) });
  box.install();
  box.write(box.file, change(read(box.file)));
  expect(doctor(box).problems).toMatchObject([
    { message: expect.stringContaining(message), fix: expect.stringContaining('install') },
  ]);
  box.install();
  expect(doctor(box).problems).toEqual([]);
});

test('a missing server, broken rules and an unusable store are problems', () => {
  const box = withConfig({ a: { command: '/gone/server' } });
  box.install();
  box.write('.mcp-attrib/rules.json', '[{');
  expect(doctor(box).problems.map(({ subject }) => subject)).toEqual(['a', 'rules']);
  expect(doctor(box, '--store', `${box.file}/store`).about('store').status).toBe('problem');
});
