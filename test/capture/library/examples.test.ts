import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, root, sandbox } from '../../support/sandbox.ts';

const folder = join(root, 'examples/library');
const source = (name) => readFileSync(join(folder, name), 'utf8');

function run(command, args, options = {}) {
  const box = sandbox();
  const shim = box.write('bin/mcp-attrib', `#!/bin/sh\nexec '${process.execPath}' '${cli}' "$@"\n`);
  chmodSync(shim, 0o755);
  box.write('project/docs/guide.md', '');
  box.write('project/src/main.js', '');
  const PATH = [dirname(shim), join(root, 'node_modules/.bin'), box.env.PATH].join(delimiter);
  const env = { ...box.env, PATH, OPENAI_AGENTS_DISABLE_TRACING: '1' };
  return {
    box,
    ...spawnSync(command, args, { cwd: box.cwd, env, encoding: 'utf8', timeout: 100_000, ...options }),
  };
}

test('the manual shows each example as it is', () => {
  const manual = readFileSync(join(root, 'docs/library.md'), 'utf8');
  for (const name of readdirSync(folder)) expect(manual).toContain(source(name));
});

test.for([
  ['log-calls.mjs', 'files', '[DIR] docs'],
  ['openai-agents.mjs', 'docs', '[FILE] guide.md'],
  ['agent.py', 'files', '[DIR] docs'],
])('the call of %s is in the report', ([name, server_name, printed], { skip }) => {
  const { box, status, stdout, error } = run(name.endsWith('.py') ? 'python3' : process.execPath, [
    join(folder, name),
  ]);
  if (error?.code === 'ENOENT') skip('Python is not installed');
  expect([status, stdout]).toEqual([0, expect.stringContaining(printed)]);
  expect(box.logged()).toMatchObject([{ server_name, tool_name: 'list_directory', outcome: 'ok' }]);
  expect(box.report().servers).toContainEqual(expect.objectContaining({ server_name, calls: 1 }));
});

test('the boot check fails the program with the message that the manual shows', () => {
  const { status, stderr } = run(process.execPath, [join(folder, 'boot-check.mjs')]);
  const [shown] = /CollisionError:[^`]*\./.exec(readFileSync(join(root, 'docs/library.md'), 'utf8'));
  expect([status, stderr]).toEqual([1, expect.stringContaining(shown)]);
});

test('without its prefixes, the @openai/agents example stops at the boot check', () => {
  const input = source('openai-agents.mjs')
    .replace(", '--prefix', `${name}_`", '')
    .replace(
      /from '(.*)'/g,
      (_, name) =>
        `from '${name === 'mcp-attrib' ? join(root, 'dist/index.js') : join(root, 'node_modules', name, 'dist/index.mjs')}'`,
    );
  const { status, stderr } = run(process.execPath, ['--input-type=module'], { input });
  expect([status, stderr]).toEqual([1, expect.stringContaining('list_directory is on docs and src')]);
});
