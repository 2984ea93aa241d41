// Each fix that `scan` suggests is run as it is printed.
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { entry, paste, read, scanned, withConfig } from './support.ts';

const twins = () => ({ work: entry(['save', 'x']), home: entry(['save', 'y']) });
const scan = (box, ...args) => scanned(box.run(['scan', '--json', '--yes', ...args]));

describe('an assumed naming raises no error', () => {
  test('an unknown client gets a warning, and is told how to settle it', () => {
    const box = withConfig(twins());
    expect(box.scan()).toMatchObject({
      status: 0,
      findings: [{ kind: 'collision', severity: 'warning' }],
      stderr: expect.stringContaining('--client flat'),
    });
    expect([box.scan('--strict').status, box.scan('--client', 'flat').status]).toEqual([1, 1]);
  });

  test('Claude Desktop gets no all-clear on shared names, until the suggested prefixes settle it', () => {
    const box = sandbox();
    box.write('.config/Claude/claude_desktop_config.json', { mcpServers: twins() });
    const { status, findings } = scan(box);
    expect({ status, findings }).toMatchObject({
      status: 0,
      findings: [{ kind: 'collision', severity: 'warning' }],
    });
    expect(box.run(['scan']).stdout).not.toContain('No names collide');
    paste(box, findings[0].fix);
    expect(scan(box, '--strict').status).toBe(0);
  });

  test('a later install does not take back that Claude Desktop was said to be flat', () => {
    const box = sandbox();
    const file = box.write('.config/Claude/claude_desktop_config.json', { mcpServers: twins() });
    box.run(['install', '--yes', '--config', file, '--client', 'flat', '--on-collision', 'block']);
    expect(box.run(['doctor']).stdout).not.toContain('logged as coming from');
    box.run(['install', '--yes']);
    expect(read(file).match(/"--client",\s+"flat"/g)).toHaveLength(2);
  });
});

test('keys that Claude Code makes one collide whatever their tools, and the advice is a rename', () => {
  const box = withConfig({ 'my.kb': entry(['a']), my_kb: entry(['b']) }, '.claude.json');
  box.install();
  const { status, findings } = scan(box);
  expect({ status, findings }).toMatchObject({ status: 1, findings: [{ kind: 'collision' }] });
  expect(findings[0].fix).toMatch(/^Rename my\.kb to "my_kb2"/);
  box.write(box.file, read(box.file).replace('"my.kb": {', '"my_kb2": {'));
  paste(box, findings[0].fix);
  expect([scan(box, '--strict').status, box.run(['doctor']).status]).toEqual([0, 0]);
});

test('keys that would get one automatic prefix are still told apart', () => {
  const box = withConfig({ 'my.kb': entry(['read']), 'my-kb': entry(['read']) }, '.copilot/mcp-config.json');
  paste(box, scan(box).findings[0].fix);
  expect(scan(box, '--strict').status).toBe(0);
});

test("two tools that a client's cut makes equal collide, and the suggested key parts them", () => {
  const tools = ['one', 'two'].map((end) => `${'t'.repeat(50)}_${end}`);
  const { findings } = withConfig({ 'a-rather-long-key': entry(tools) }).scan('--client', 'copilot-cli');
  expect(findings).toMatchObject([
    { kind: 'collision', severity: 'error', servers: ['a-rather-long-key'], tools },
  ]);
  const key = /to "(.+)"/.exec(findings[0].fix)[1];
  expect(withConfig({ [key]: entry(tools) }).scan('--client', 'copilot-cli').findings).toEqual([]);
});

test('a file that git tracks is named, since install leaves it otherwise', () => {
  const box = sandbox();
  const same = { info: { name: 'Boards', version: '1' } };
  box.write('project/.vscode/mcp.json', {
    servers: { east: entry(['get'], {}, same), west: entry(['get'], {}, same) },
  });
  spawnSync('sh', ['-c', 'git init -q . && git add .'], { cwd: box.cwd, env: box.env });
  paste(box, scan(box).of('collision')[0].fix);
  expect(scan(box, '--strict').status).toBe(0);
});

test("another server's bad prefix, or another client's broken file, does not stop the fix", () => {
  const box = withConfig({ ...twins(), odd: entry(['z'], { tool_prefix: '1' }) }, '.continue/config.yaml');
  box.write('.cursor/mcp.json', '{');
  paste(box, scan(box).of('collision')[0].fix);
  expect(scan(box).of('collision')).toEqual([]);
});

test('a server whose tool a rule denies keeps its names, and the other gets the prefix', () => {
  const box = sandbox();
  box.write('.gemini/settings.json', { mcpServers: { a_b: entry(['c', 'wipe']), a: entry(['b_c']) } });
  box.write(
    '.gemini/policies/deny.toml',
    '[[rule]]\nmcpName = "a_b"\ntoolName = "wipe"\ndecision = "deny"\n',
  );
  paste(box, scan(box).of('collision')[0].fix);
  expect(scan(box)).toMatchObject({ status: 0, servers: [{ name: 'a_b' }, { name: 'a', prefix: 'a_' }] });
});

test('one server under two keys is no warning where the client names tools by key', () => {
  const same = entry(['ask']);
  expect(withConfig({ a: same, b: same }).scan('--client', 'claude-code', '--strict').status).toBe(0);
});

test('a long command is printed on one line', () => {
  const box = withConfig(twins(), `${'folder with spaces/'.repeat(5)}agent.json`);
  const command = /mcp-attrib .*/.exec(box.scan().findings[0].fix)[0];
  expect(box.on('scan').stdout).toContain(`${command}\n`);
});

test('the advice to protect a twin works for a name that starts with a dash, and is given only once', () => {
  const box = withConfig({ '-prod': entry(['add']), staging: entry(['add']) }, '.claude.json');
  const advice = () => /rules protect .*/.exec(box.run(['scan']).stdout)?.[0];
  expect(advice()).toBe('rules protect -- -prod');
  expect(box.run(advice().split(' ')).status).toBe(0);
  expect(advice()).toBeUndefined();
});

test.each([['servers'], ['rules', 'protect', 'db']])(
  '%s does not take a broken config for an empty one',
  (...args) => {
    const box = sandbox();
    box.write('.claude.json', '{ "mcpServers" { "db": { "command": "db" } } }');
    expect(box.run(args).stderr).toContain('.claude.json');
  },
);
