import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, lstatSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configuredServers } from '../../src/configs/configured.ts';
import { cli, realServer, root, sandbox } from '../support/sandbox.ts';
import { until } from '../support/wrapper.ts';
import { connectTo, entry, flag, read, serversIn, start, withConfig } from './support.ts';

const npx = { command: 'npx', args: ['-y', 'server'] };

/** A copy of the built product, with neither of its SQLite drivers. */
function copyOfProduct(box, folder) {
  const copy = join(box.home, folder);
  const filter = (path) => !path.endsWith('better-sqlite3');
  for (const part of ['dist', 'package.json'])
    cpSync(join(root, part), join(copy, part), { recursive: true, filter });
  const script = join(copy, 'dist/cli.cjs');
  return (...args) =>
    spawnSync(process.execPath, [script, ...args, '--config', box.file], {
      cwd: box.cwd,
      env: box.env,
      encoding: 'utf8',
    });
}

test('real servers collide, one command fixes it, a call arrives under its own name, and the file is restored', async () => {
  const real = (name, args, env) => ({ command: process.execPath, args: [realServer(name), ...args], env });
  const folders = [sandbox().cwd, sandbox().cwd];
  const box = withConfig({
    github: real('github', [], { GITHUB_PERSONAL_ACCESS_TOKEN: 'dummy-token' }),
    gitlab: real('gitlab', [], { GITLAB_PERSONAL_ACCESS_TOKEN: 'dummy-token' }),
    notes: real('filesystem', [folders[0]]),
    work: real('filesystem', [folders[1]]),
  });
  const before = box.scan('--client', 'flat');
  expect(before.status).toBe(1);
  expect(before.of('collision').flatMap(({ tools }) => tools)).toEqual(
    expect.arrayContaining(['create_issue', 'write_file']),
  );

  expect(box.install('--client', 'flat', '--prefix', 'auto').status).toBe(0);
  expect(box.scan('--client', 'flat', '--strict').status).toBe(0);

  const client = await connectTo(box, serversIn(box.file).work);
  await client.callTool({
    name: 'work_write_file',
    arguments: { path: join(folders[1], 'a.txt'), content: 'hello' },
  });
  expect(read(join(folders[1], 'a.txt'))).toBe('hello');
  await client.close();
  expect(box.logged()).toMatchObject([{ server_name: 'work', tool_name: 'write_file', outcome: 'ok' }]);

  expect(box.uninstall().status).toBe(0);
  expect(read(box.file)).toBe(box.original);
});

const SHAPES = {
  'project/.vscode/mcp.json':
    '\ufeff{\r\n\t// mine\r\n\t"servers": {\r\n\t\t// "old": {},\r\n\t\t"a": { "command": "npx", /* why */ "args": ["-y", "s",], },\r\n\t\t"b": {\r\n\t\t\t"command": "b" // bare\r\n\t\t},\r\n\t},\r\n}',
  '.codex/config.toml':
    "# mine\nmodel = 'm'\nwhen = 2026-01-01\n[mcp_servers.a]\ncommand = 'npx' # why\nargs = [\n  '-y', # yes\n  's',\n]\n\n[mcp_servers.b]\ncommand = \"b\"\nenabled = false\n[mcp_servers.b.env]\nA = '1'\n",
  '.config/goose/config.yaml':
    "# mine\nextensions:\n  a:\n    args:\n    - -y # yes\n    - 8080\n    cmd: 'npx'\n  b:\n    cmd: b\n    args: []\n  developer:\n    type: builtin\n",
  '.continue/config.yaml':
    '# mine\nmcpServers:\n  - command: npx\n    name: a\n    args: [-y, s]\n  - name: b\n    command: b\n    args:\n',
  '.config/opencode/opencode.jsonc':
    '{"mcp":{"a":{"type":"local","command":["npx","-y"]},"b":{"type":"local","command":["b"]}}} // mine',
  '.config/zed/settings.json':
    '// mine\n{"context_servers": {"a": {"command": {"path": "npx", "args": []}}, "b": {"command": "b"}}}',
  '.cline/data/settings/cline_mcp_settings.json':
    '{"mcpServers": {"a": {"transport": {"command": "npx"}}, "b": {"command": "b"}}, "x": "mine"}',
  '.claude.json':
    '{"x": "mine", "mcpServers": {"a": {"command": "npx"}}, "projects": {"/p": {"mcpServers": {"b": {"command": "b", "args": []}}}}}',
  'project/.mcp.json': '{"a": {"command": "npx", "note": "mine"}, "b": {"command": "b"}}',
};

describe.each(Object.entries(SHAPES))('%s', (path, text) => {
  test('is wrapped once with its comments kept, and restored byte for byte', () => {
    const { file, install, uninstall } = withConfig(text, path);
    expect(install('--prefix', 'none')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Wrapped 2 servers'),
    });
    const installed = read(file);
    expect(configuredServers({ files: [file] }).map(({ wrapped }) => wrapped)).toEqual([true, true]);
    const marks = /^\ufeff|mine|why|yes|bare|"old"/g;
    expect(installed.match(marks).sort()).toEqual(text.match(marks).sort());
    expect(installed).not.toMatch(text.includes('\r\n') ? /(?<!\r)\n/ : /\r/);
    expect(install().stdout).toContain('Nothing to change');
    expect(read(file)).toBe(installed);
    uninstall();
    expect(read(file)).toBe(text);
  });

  test('keeps an edit made after install', () => {
    const { file, install, uninstall, write } = withConfig(text, path);
    install();
    write(file, read(file).replace('mine', 'edited'));
    expect(uninstall().status).toBe(0);
    const loosely = (text) => text.replace(/['"]|(?<=args:) null/g, '');
    expect(loosely(read(file))).toBe(loosely(text.replace('mine', 'edited')));
  });
});

describe('writing', () => {
  test('a link stays a link, the mode stays, and the printed command restores the file', () => {
    const box = withConfig({ a: npx }, 'dotfiles/mcp.json');
    chmodSync(box.file, 0o640);
    const link = join(box.home, '.cursor/mcp.json');
    mkdirSync(join(box.home, '.cursor'));
    symlinkSync(box.file, link);
    const { stdout } = box.run(['install', '--yes']);
    expect([lstatSync(link).isSymbolicLink(), statSync(box.file).mode & 0o777]).toEqual([true, 0o640]);
    expect([flag(serversIn(link).a, '--client'), flag(serversIn(link).a, '--source')]).toEqual([
      'cursor',
      link,
    ]);
    expect(stdout).toMatch(/restart the client.*\n.*mcp-attrib scan/);
    execFileSync('sh', ['-c', /^ {2}(cp .*)/m.exec(stdout)[1]]);
    expect(read(box.file)).toBe(box.original);
  });

  test('nothing is written on a dry run, a no, or no answer, and no server is started', () => {
    const seen = join(sandbox().home, 'seen');
    const box = withConfig({ a: entry(['x'], { tool_prefix: 'a_' }, { seen }) });
    expect(box.install('--dry-run').status).toBe(0);
    expect(box.run(['install', '--config', box.file], { input: 'n\n' }).status).toBe(0);
    expect(box.on('install')).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    expect([read(box.file), existsSync(box.store)]).toEqual([box.original, false]);
    expect([box.install().status, existsSync(seen)]).toEqual([0, false]);
  });

  test('a file that changes while the question is open is left alone', async () => {
    const box = withConfig({ a: npx });
    const { child, output, done } = start(box, ['install', '--config', box.file]);
    await until(() => output.stderr.includes('[y/N]'));
    box.write(box.file, `${box.original}\n`);
    child.stdin.end('y\n');
    expect(await done).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('changed in the meantime'),
    });
    expect(read(box.file)).toBe(`${box.original}\n`);
  });

  test('SIGKILL at any step of writing leaves the old file or the new one', () => {
    const box = withConfig({ a: npx });
    // Kills the process at its nth change to the disk. A write gets half way first.
    const killer = box.write(
      'killer.cjs',
      `const fs = require('node:fs');
      let left = Number(process.env.KILL_AT);
      for (const name of ['writeFileSync', 'chmodSync', 'renameSync', 'rmSync']) {
        const real = fs[name];
        fs[name] = (path, ...rest) => {
          if (--left !== 0) return real(path, ...rest);
          if (name === 'writeFileSync') real(path, rest[0].slice(0, rest[0].length / 2));
          process.kill(process.pid, 'SIGKILL');
        };
      }
      require('node:module').syncBuiltinESMExports();`,
    );
    const survivors = new Set();
    for (let step = 1; ; step++) {
      box.write(box.file, box.original);
      const env = { NODE_OPTIONS: `--require ${JSON.stringify(killer)}`, KILL_AT: `${step}` };
      if (box.run(['install', '--yes', '--config', box.file], { env }).status !== null) break;
      survivors.add(read(box.file));
    }
    expect([...survivors]).toEqual([box.original, read(box.file)]);
    box.uninstall();
    expect(read(box.file)).toBe(box.original);
  });

  test('no secret is shown', () => {
    const args = [
      'run',
      '-e',
      'KEY=CANARY-41',
      '-e',
      'plain=CANARY-42',
      '--token',
      'CANARY-43',
      'https://h/?t=CANARY-44',
      'pg://u:CANARY-45@h',
    ];
    const box = withConfig({ a: { command: 'docker', args, env: { ANY: 'CANARY-46' } } });
    const runs = [box.install(), box.on('doctor'), box.uninstall()];
    expect(runs[0].stdout).toContain('docker run');
    expect(runs.map(({ stdout, stderr }) => stdout + stderr).join('')).not.toContain('CANARY');
  });

  test("wrap's options and the store reach every entry, and outlast a plain install", () => {
    const box = withConfig({ a: npx, b: npx });
    box.install(
      '--on-collision',
      'block',
      '--args',
      'keys',
      '--sqlite',
      '--store',
      'elsewhere',
      '--skip',
      'b',
    );
    box.install('--server', 'a');
    const { a, b } = serversIn(box.file);
    expect(a.args.join(' ')).toContain(
      `--on-collision block --args keys --sqlite --store ${join(box.cwd, 'elsewhere')} -- npx`,
    );
    expect(b).toEqual(npx);
    expect(box.install('--server', 'c')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('a, b'),
    });
  });

  test('entries that a wrapper would break are left, each with its reason', () => {
    const box = withConfig({
      line: { command: 'npx -y server' },
      odd: { command: 'x', args: 'a b' },
      builtin: {},
    });
    expect(box.install().stdout).toMatch(
      /line: .*Move them[\s\S]*odd: .*not a list[\s\S]*builtin: .*neither/,
    );
    expect(read(box.file)).toBe(box.original);
  });
});

describe('bad files', () => {
  test.each(
    [
      ['agent.json', '{\n"mcpServers": {\n"a": {"command": "CANARY"}\n}', 'agent.json:4 is not valid JSON'],
      ['agent.toml', '[mcp_servers.a]\ncommand = "CANARY\n', 'agent.toml:2 is not valid TOML'],
      ['agent.yaml', 'mcpServers:\n  a: [CANARY\nb: 1\n', 'is not valid YAML'],
      ['pasted.json', '```json\n{}\n```', 'Markdown code fence'],
      ['deep.json', `{"a":${'['.repeat(15e6)}${']'.repeat(15e6)}}`, 'deeper than 100'],
      ['deep.toml', `a = ${'['.repeat(1e5)}${']'.repeat(1e5)}`, 'deeper than 100'],
      ['deep.yaml', `a: ${'['.repeat(200)}${']'.repeat(200)}`, 'deeper than 100'],
      ['loop.yaml', 'a: &a [*a]', 'deeper than 100'],
      ['big.json', ' '.repeat((32 << 20) + 1), 'over 32 MiB'],
      ['many.json', JSON.stringify({ mcpServers: { ...Array(1001).fill(npx) } }), 'more than 1,000 servers'],
      ['big.toml', ' '.repeat((1 << 20) + 1), 'over 1 MiB'],
      ['big.yaml', ' '.repeat((256 << 10) + 1), 'over 256 KiB'],
    ].map(([name, text, message]) => ({ name, text, message })),
  )('$name is refused under a memory cap, unquoted and untouched', ({ name, text, message }) => {
    const box = withConfig(text, name);
    const { status, stderr } = box.run(['install', '--yes', '--config', box.file], {
      env: { NODE_OPTIONS: '--max-old-space-size=128' },
    });
    expect([status, read(box.file) === text]).toEqual([2, true]);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/CANARY|\n\s+at /);
  });

  test('a long history beside the servers is edited under a memory cap', () => {
    const history = Array.from({ length: 100_000 }, (_, n) => ({ display: `prompt ${n}`, pasted: {} }));
    const box = withConfig(JSON.stringify({ history, mcpServers: { a: npx } }), '.claude.json');
    expect(box.run(['install', '--yes'], { env: { NODE_OPTIONS: '--max-old-space-size=128' } }).status).toBe(
      0,
    );
    expect(serversIn(box.file).a.args).toContain('wrap');
  });

  test('UTF-16 is named as the cause', () => {
    const box = withConfig({});
    box.write(box.file, Buffer.from(`\ufeff${box.original}`, 'utf16le'));
    expect(box.install()).toMatchObject({ status: 2, stderr: expect.stringContaining('Save it as UTF-8') });
  });

  test('one broken config stops install everywhere, but uninstall only there', () => {
    const box = withConfig({ a: npx }, '.cursor/mcp.json');
    box.write('.gemini/settings.json', '{');
    expect([box.run(['install', '--yes']).status, read(box.file)]).toEqual([2, box.original]);
    expect(box.run(['install', '--yes', '--client', 'cursor']).status).toBe(0);
    expect([box.run(['uninstall', '--yes']).status, read(box.file)]).toEqual([2, box.original]);
  });
});

describe('where the product is', () => {
  test('after a move there is one layer with the new path, and uninstall needs no SQLite', () => {
    const box = withConfig({ a: npx });
    box.install();
    const moved = copyOfProduct(box, 'moved');
    moved('install', '--yes');
    const { args } = serversIn(box.file).a;
    expect([args[0], args.filter((word) => word === 'wrap').length]).toEqual([
      join(box.home, 'moved/dist/cli.cjs'),
      1,
    ]);
    expect(moved('doctor')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('SQLite cannot load'),
    });
    expect([moved('uninstall', '--yes').status, read(box.file)]).toEqual([0, box.original]);
  });

  test("a copy in a runner's cache refuses to be pointed at", () => {
    const box = withConfig({ a: npx });
    expect(copyOfProduct(box, '.npm/_npx/1a2b')('install', '--yes')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cache'),
    });
  });

  test('a tracked file is left alone unless named, and --portable puts no local path in it', () => {
    const box = withConfig({ a: npx }, 'project/.mcp.json');
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
    ])
      execFileSync('git', args, { cwd: box.cwd, env: box.env });
    expect(box.run(['install', '--yes']).stdout).toContain('git tracks');
    expect(read(box.file)).toBe(box.original);
    box.install('--portable', '--store', 'local');
    expect(serversIn(box.file).a).toEqual({
      command: 'mcp-attrib',
      args: ['wrap', '--name', 'a', '--source', '.mcp.json', '--', 'npx', '-y', 'server'],
    });
  });

  test('uninstall names a wrapped file that it would not have found', () => {
    const box = withConfig({ a: npx });
    box.install();
    expect(box.run(['uninstall', '--yes']).stdout).toContain(box.file);
    expect(serversIn(box.file).a.args[0]).toBe(cli);
  });
});
