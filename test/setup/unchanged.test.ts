// Wrapping changes nothing but the logging. Where it would, the entry is left, with the reason.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseDocument } from '../../src/configs/document.ts';
import { findClient } from '../../src/model/clients/index.ts';
import { needsCall } from '../../src/setup/install/launcher.ts';
import { readArgsMode } from '../../src/store/settings.ts';
import { cli, sandbox } from '../support/sandbox.ts';
import { connectTo, entry, flag, read, serversIn, withConfig } from './support.ts';

// Nothing listens here, and an entry with a token of its own is not contacted.
const url = 'http://127.0.0.1:9/mcp';
const token = ['CANARY', '41'].join('-');
const headers = { Authorization: `Bearer ${token}` };
const npx = { command: 'npx', args: ['server'] };

const CODEX = '.codex/config.toml';
const OPENCODE = '.config/opencode/opencode.json';
const toml = (lines) => `[mcp_servers.a]\n${lines}\n`;
const codexUrl = toml(`url = "${url}"\nbearer_token_env_var = "TOKEN"`);

const said = ({ stdout, stderr }) => (stdout + stderr).replace(/\s+/g, ' ');
const valueIn = (file) => parseDocument(file, read(file)).value;
const wrappedByHand = (name, ...words) => ({
  command: process.execPath,
  args: [cli, 'wrap', '--name', name, ...words],
});

describe('entries of one key that the client merges', () => {
  test.each([
    [CODEX, codexUrl, `project/${CODEX}`, toml(`url = "${url}"`)],
    [CODEX, codexUrl, '.codex/work.config.toml', toml('http_headers = { X-Team = "a" }')],
    [CODEX, toml('command = "npx"\nargs = ["one"]'), `project/${CODEX}`, toml('args = ["two"]')],
    [CODEX, toml('command = "npx"\nargs = ["one"]'), `project/${CODEX}`, toml('command = "uvx"')],
    [CODEX, toml('command = "npx"'), `project/${CODEX}`, toml('env = { NODE_OPTIONS = "--inspect" }')],
    [
      OPENCODE,
      { mcp: { a: { type: 'remote', url, headers } } },
      'project/opencode.json',
      { mcp: { a: { type: 'remote', url } } },
    ],
  ])(
    'are left in %s where a wrapper would mix with the other file, even when named (%#)',
    (path, content, otherPath, other) => {
      const box = withConfig(typeof content === 'string' ? content : JSON.stringify(content), path);
      const otherFile = box.write(otherPath, other);
      expect(said(box.install('--server', 'a'))).toContain(
        `merges it field by field with the entry in ${otherFile}`,
      );
      expect(read(box.file)).toBe(box.original);
    },
  );

  test.each([
    [codexUrl, 'enabled = false\ntool_timeout_sec = 5'],
    [toml('command = "npx"\nargs = ["one"]'), 'command = "uvx"\nargs = []'],
    [toml('command = "npx"'), 'env = { REGION = "eu" }'],
  ])('are wrapped where they do not mix (%#)', (content, other) => {
    const box = withConfig(content, CODEX);
    box.write(`project/${CODEX}`, toml(other));
    expect(said(box.install())).toContain('Wrapped 1 server');
  });

  test("include a Gemini CLI extension's", () => {
    const box = withConfig({ a: { command: 'uvx' } }, '.gemini/settings.json');
    box.write('.gemini/extensions/kit/gemini-extension.json', {
      name: 'kit',
      version: '1',
      mcpServers: { a: npx },
    });
    expect([said(box.install()), read(box.file)]).toEqual([
      expect.stringContaining('Gemini CLI merges it'),
      box.original,
    ]);
  });

  test('are looked for in each project that Codex trusts', () => {
    const box = withConfig('', CODEX);
    box.write(box.file, `${codexUrl}[projects."${join(box.home, 'other')}"]\ntrust_level = "trusted"\n`);
    expect(said(box.install('--dry-run'))).not.toContain('merges');
    box.write(`other/${CODEX}`, toml(`url = "${url}"`));
    expect(said(box.install())).toContain('Codex merges it');
  });

  test('are reported if a file added after install breaks them', () => {
    const box = withConfig(codexUrl, CODEX);
    box.install();
    box.write(`project/${CODEX}`, toml(`url = "${url}"`));
    expect(said(box.install())).toMatch(/does not work while it is wrapped.*uninstall --server a/);
    expect(box.on('doctor')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('uninstall --server a'),
    });
  });

  test('are not unwrapped one at a time, which would put a URL beside a command', () => {
    const box = withConfig(codexUrl, CODEX);
    box.install();
    const project = box.write(`project/${CODEX}`, read(box.file));
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
    ])
      execFileSync('git', args, { cwd: box.cwd, env: box.env });
    expect(said(box.run(['uninstall', '--yes']))).toContain(`--config ${box.file} --config ${project}`);
    expect(read(box.file)).toBe(read(project));
    box.uninstall('--config', project);
    expect([read(box.file), valueIn(project)]).toEqual([box.original, valueIn(box.file)]);
  });
});

describe('what is not understood', () => {
  test.each([
    [{ ...npx, runIn: 'container' }, 'its key "runIn" is not known'],
    [{ url, headers, verifyTls: false }, 'its key "verifyTls" is not known'],
    [{ ...npx, type: 'sdk' }, 'its type "sdk" is not known'],
    [{ ...npx, url }, 'both a command and a URL'],
    [{ ...npx, env_vars: ['NODE_OPTIONS'] }, 'brings in NODE_OPTIONS'],
    [{ ...npx, envFile: '.env' }, 'brings in NODE_OPTIONS'],
  ])('is left until it is named with --server: %j', (server, reason) => {
    const box = withConfig({ a: server });
    box.write('project/.env', '\ufeffNODE_OPTIONS=--inspect\r\n');
    expect([said(box.install()), read(box.file)]).toEqual([expect.stringContaining(reason), box.original]);
    expect(box.on('doctor').status).toBe(0);
    expect(said(box.install('--server', 'a'))).toMatch(/because you named it.*Wrapped 1 server/);
  });

  test('does not include remarks, timeouts and empty settings', () => {
    const box = withConfig({
      a: { ...npx, '// why': 'x', description: 'x', startupTimeoutMs: 5, runIn: null },
    });
    expect(said(box.install())).toContain('Wrapped 1 server');
  });

  test.each(['unix:///run/mcp.sock#/mcp', 'pipe:///pipe/mcp', 'localhost:3000'])(
    'the URL %s is never wrapped',
    (url) => {
      const box = withConfig({ a: { url, headers } });
      expect([said(box.install('--server', 'a')), read(box.file)]).toEqual([
        expect.stringContaining('only http://'),
        box.original,
      ]);
    },
  );
});

describe('in Claude Code', () => {
  test("a plugin's copy of a server stays hidden", () => {
    const box = withConfig({ tickets: npx, other: { command: 'uvx' } }, '.claude.json');
    const plugin = box.write('.claude/plugins/cache/shop/helpdesk/1.0.0/.mcp.json', {
      mcpServers: { desk: npx },
    });
    const installed = [{ scope: 'user', installPath: dirname(plugin) }];
    box.write('.claude/plugins/installed_plugins.json', {
      version: 2,
      plugins: { 'helpdesk@shop': installed },
    });
    box.write('.claude/settings.json', { enabledPlugins: { 'helpdesk@shop': true } });
    for (const result of [box.run(['install', '--yes']), box.install()])
      expect(said(result)).toContain('helpdesk');
    expect(serversIn(box.file)).toMatchObject({
      tickets: npx,
      other: { command: expect.stringContaining('node') },
    });
  });

  test.each(['deniedMcpServers', 'allowedMcpServers'])(
    '%s keeps seeing the command that it lists',
    (list) => {
      const box = withConfig({ a: npx }, '.claude.json');
      box.write('.claude/settings.json', { [list]: [{ serverCommand: ['npx', 'server'] }] });
      expect([said(box.install()), read(box.file)]).toEqual([expect.stringContaining(list), box.original]);
    },
  );
});

test("a file that is linked into two clients' places is not logged as one client's", () => {
  const box = withConfig(
    { a: wrappedByHand('a', '--client', 'claude-desktop', '--', 'npx') },
    'dotfiles/mcp.json',
  );
  for (const link of ['.cursor/mcp.json', '.config/Claude/claude_desktop_config.json']) {
    mkdirSync(dirname(join(box.home, link)), { recursive: true });
    symlinkSync(box.file, join(box.home, link));
  }
  box.run(['install', '--yes']);
  expect(serversIn(box.file).a.args).not.toContain('--client');
});

test("OpenCode's servers under mcp.servers are wrapped and restored", () => {
  const box = withConfig(
    JSON.stringify({ mcp: { servers: { a: { type: 'local', command: ['npx'] } } } }),
    OPENCODE,
  );
  box.install();
  expect(valueIn(box.file).mcp.servers.a.command).toEqual(expect.arrayContaining(['wrap', 'npx']));
  box.uninstall();
  expect(read(box.file)).toBe(box.original);
});

test('a wrapped entry that was copied under another key is reported, and install gives it its own name', () => {
  const box = withConfig({ github: npx });
  box.install();
  const { github } = serversIn(box.file);
  box.write(box.file, { mcpServers: { github, '--work': github } });
  expect(box.on('doctor')).toMatchObject({ status: 1, stdout: expect.stringContaining('logged as github') });
  box.install();
  expect(serversIn(box.file)['--work'].args).toContain('--name=--work');
  expect(box.on('doctor').status).toBe(0);
});

test.each([
  ['a new entry', (server) => server],
  ['one that an earlier release wrapped', ({ command, args }) => wrappedByHand('a', '--', command, ...args)],
])('NODE_OPTIONS in %s reaches the server and not the wrapper', async (_, shape) => {
  const box = withConfig({});
  const preload = box.write(
    'preload.cjs',
    'require("fs").appendFileSync(__dirname + "/ran", process.argv[1] + "\\n")',
  );
  const [server, env] = [entry(['x']), { NODE_OPTIONS: `--require ${preload}` }];
  box.write(box.file, { mcpServers: { a: { ...shape(server), env } } });
  expect(box.on('doctor').status).toBe(1);
  box.install();
  await (await connectTo(box, serversIn(box.file).a)).close();
  expect(read(join(box.home, 'ran'))).toBe(`${server.args[0]}\n`);
  box.uninstall('--store', 'no-backups');
  expect(serversIn(box.file).a).toEqual({ ...server, env });
});

test.each([`/s/${['Zq7', 'k3f9x2m81qd7c'].join('')}/mcp`, `/mcp?key=${token}`, '/${env:KEY}'])(
  'the key in the URL %s stays off the command line, also where an earlier release put it there',
  (path) => {
    const keyed = new URL(url).origin + path;
    const box = withConfig({ a: { url: keyed, headers }, b: wrappedByHand('b', '--url', keyed) });
    expect(said(box.on('doctor')).includes('command line')).toBe(!path.includes('$'));
    box.install();
    for (const { args, env } of Object.values(serversIn(box.file)))
      expect([args.join(' ').includes(path), env[flag({ args }, '--url-env')]]).toEqual([false, keyed]);
    expect(box.install().stdout).toContain('Nothing to change');
    box.uninstall('--store', 'no-backups');
    expect(serversIn(box.file)).toEqual({ a: { url: keyed, headers }, b: { url: keyed } });
  },
);

test("Roo's cmd.exe line does not start with a quote", () => {
  const spaced = () => 'C:\\Program Files\\nodejs\\node.exe';
  expect([
    needsCall([findClient('roo')], spaced, 'win32'),
    needsCall([findClient('roo')], () => 'C:\\node\\node.exe', 'win32'),
    needsCall([findClient('cline')], spaced, 'win32'),
    needsCall([findClient('roo')], spaced, 'darwin'),
  ]).toEqual([true, false, false, false]);
});

describe('uninstall', () => {
  test('leaves Codex no env beside a URL, and names what it drops', () => {
    const box = withConfig(codexUrl, CODEX);
    box.install();
    box.write(box.file, read(box.file).replace('env = {', 'env = { HTTPS_PROXY = "http://127.0.0.1:9",'));
    expect(said(box.uninstall())).toContain('a loses HTTPS_PROXY');
    expect(valueIn(box.file)).toEqual(parseDocument(CODEX, codexUrl).value);
  });

  test('gives a Goose entry no args that it never had', () => {
    const box = withConfig(
      'extensions:\n  a:\n    type: stdio\n    cmd: a # mine\n',
      '.config/goose/config.yaml',
    );
    box.install();
    box.write(box.file, read(box.file).replace('mine', 'edited'));
    box.uninstall();
    expect(read(box.file)).toBe(box.original.replace('mine', 'edited'));
  });

  test('reads a YAML file that its wrappers took past the limit', () => {
    const server = (_, n) => `  s${n}:\n    cmd: s${n}\n    args: []\n    description: ${'x'.repeat(2550)}\n`;
    const box = withConfig(
      `extensions:\n${Array.from({ length: 100 }, server).join('')}`,
      '.config/goose/config.yaml',
    );
    box.install();
    expect(read(box.file).length).toBeGreaterThan(256 << 10);
    expect([box.uninstall().status, read(box.file) === box.original]).toEqual([0, true]);
  });

  test('offers to remove the backups, which hold tokens, once no wrapper is left in their file', () => {
    const box = withConfig({ a: { ...npx, env: { TOKEN: token } }, b: npx, c: npx });
    const answering = (input, ...args) => box.run(['uninstall', '--config', box.file, ...args], { input });
    box.install();
    box.uninstall('--server', 'c');
    expect(answering('y\n')).toMatchObject({ status: 0, stdout: expect.stringContaining('They were kept') });
    box.uninstall('--keep-backups');
    box.uninstall('--dry-run');
    expect(box.storeText()).toContain(token);
    box.install();
    expect(answering('y\ny\n').stdout).toContain('The backups were removed');
    expect([box.storeText().includes(token), read(box.file)]).toEqual([false, box.original]);
  });
});

describe('--args', () => {
  test('is kept by the store, with no config at all, until it is changed', () => {
    const box = sandbox();
    box.run(['install', '--args', 'keys', '--dry-run']);
    expect(existsSync(box.store)).toBe(false);
    box.run(['install', '--args', 'keys']);
    const file = box.write('.cursor/mcp.json', { mcpServers: { a: npx } });
    for (const command of ['install', 'uninstall']) box.run([command, '--yes']);
    expect(readArgsMode(box.store)).toBe('keys');
    for (const mode of ['keys', 'summary']) box.run(['install', '--yes', '--args', mode]);
    expect([readArgsMode(box.store), flag(serversIn(file).a, '--args')]).toEqual(['summary', undefined]);
  });

  test('keys in an entry of an earlier release outlasts uninstall', () => {
    const box = withConfig({ a: wrappedByHand('a', '--args', 'keys', '--', 'npx') });
    box.uninstall();
    expect(readArgsMode(box.store)).toBe('keys');
  });
});
