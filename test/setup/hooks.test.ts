import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readGuardMode } from '../../src/store/settings.ts';
import { cli, sandbox } from '../support/sandbox.ts';
import { entry, paste, read, serversIn, start } from './support.ts';

const FILES = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
  'copilot-cli': '.copilot/hooks/mcp-attrib.json',
  qwen: '.qwen/settings.json',
  cursor: '.cursor/hooks.json',
  opencode: '.config/opencode/plugins/mcp-attrib.js',
};
const FOLDERS = ['.claude', '.codex', '.gemini', '.copilot', '.qwen', '.cursor', '.config/opencode'];
const CLAUDE = FILES['claude-code'];
const OWN_HOOK = { matcher: 'Bash', hooks: [{ type: 'command', command: 'check.sh' }] };
const HOSTED = { type: 'http', url: 'http://127.0.0.1:9/mcp' };

function machine(files = {}, folders = []) {
  const box = sandbox();
  const at = (path) => join(box.home, path);
  for (const folder of folders) mkdirSync(at(folder), { recursive: true });
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  return {
    ...box,
    at,
    text: (path) => read(at(path)),
    install: (...args) => box.run(['install', '--yes', ...args]),
    uninstall: (...args) => box.run(['uninstall', '--yes', ...args]),
    doctor: (subject) =>
      JSON.parse(box.run(['doctor', '--json']).stdout).checks.find((check) => check.subject === subject),
    /** Every file and folder but the store. */
    tree: () =>
      readdirSync(box.home, { recursive: true, encoding: 'utf8' })
        .filter((path) => !path.startsWith('.mcp-attrib'))
        .sort()
        .map((path) => [path, statSync(at(path)).isFile() && read(at(path))]),
  };
}

const said = ({ stdout, stderr }) => (stdout + stderr).replace(/\s+/g, ' ');

describe('install and uninstall', () => {
  test('hook every client that has no server, once, and leave no file or folder behind', () => {
    const box = machine({}, FOLDERS);
    const before = box.tree();
    expect(said(box.install('--dry-run'))).toContain(`${box.at(CLAUDE)} (new file)`);
    expect(box.tree()).toEqual(before);

    expect(said(box.install())).toContain('Codex skips the hook until you trust it');
    for (const [client, file] of Object.entries(FILES))
      expect(box.text(file)).toMatch(new RegExp(`hook[ ",]+--client[ ",]+${client}`));
    expect(box.install().stdout).toBe('Nothing to change.\n');
    expect(box.run(['doctor']).status).toBe(0);

    box.uninstall();
    expect(box.tree()).toEqual(before);
  });

  test('leave a client that is not on the machine, unless it is named', () => {
    const box = machine({ 'project/.cursor/mcp.json': { mcpServers: { a: entry(['x']) } } });
    const before = box.tree();
    box.install();
    expect(existsSync(box.at('.cursor'))).toBe(false);
    box.install('--client', 'opencode');
    expect(existsSync(box.at(FILES.opencode))).toBe(true);
    box.uninstall();
    expect(box.tree()).toEqual(before);
  });

  test.each([
    ['an empty file', ''],
    ['only a comment', '// nothing yet'],
    ['an empty object', '{}\n'],
    ['empty lists', '{"hooks":{"PreToolUse":[]}}'],
    ['a BOM, CRLF and comments', '\ufeff{\r\n\t// mine\r\n\t"hooks": {}, /* too */\r\n}\r\n'],
  ])('give back the bytes of settings with %s', (_what, text) => {
    const box = machine({ [CLAUDE]: text, [FILES.cursor]: text }, ['.copilot/hooks']);
    const before = box.tree();
    box.install();
    // Claude Code loads no hook from a file that has a comment.
    expect(box.doctor('hook').status).toBe(text.includes('//') ? 'note' : 'ok');
    box.uninstall();
    expect(box.tree()).toEqual(before);
  });

  test("do not move a hook of the user's in Codex, which would then no longer trust it", () => {
    const box = machine({}, ['.codex']);
    box.install();
    const settings = JSON.parse(box.text(FILES.codex));
    settings.hooks.PreToolUse.push(OWN_HOOK);
    box.write(FILES.codex, settings);
    box.uninstall();
    expect(JSON.parse(box.text(FILES.codex)).hooks).toEqual({
      PreToolUse: [{ matcher: '^mcp__.*', hooks: [] }, OWN_HOOK],
    });
  });

  test("take the hook out of a second profile's settings too", () => {
    const box = machine({ '.claude-work/settings.json': '{}\n' });
    const before = box.tree();
    box.run(['install', '--yes'], { env: { ...box.env, CLAUDE_CONFIG_DIR: box.at('.claude-work') } });
    expect(box.tree()).not.toEqual(before);
    box.uninstall();
    expect(box.tree()).toEqual(before);
  });

  test("leave a second profile's hook when the client is named", () => {
    const box = machine({ '.claude-work/settings.json': '{}\n' }, ['.claude']);
    box.run(['install', '--yes'], { env: { ...box.env, CLAUDE_CONFIG_DIR: box.at('.claude-work') } });
    box.uninstall('--client', 'claude-code');
    expect(box.text('.claude-work/settings.json')).toContain('PreToolUse');
  });

  test("remove the backups from the wrapper's own store", () => {
    const box = machine({ 'c.json': { mcpServers: { a: entry(['x']) } } });
    box.install('--config', box.at('c.json'), '--store', box.at('other'));
    expect(said(box.uninstall('--config', box.at('c.json')))).toContain(box.at('other'));
    expect(readdirSync(box.at('other/private/backups'))).toEqual([]);
  });

  test("keep the user's hooks and later edits, also in a file and a folder that install made", () => {
    const box = machine({ [CLAUDE]: { hooks: { PreToolUse: [OWN_HOOK] } } }, [
      '.cursor',
      '.copilot',
      '.codex',
    ]);
    box.install();
    const claude = JSON.parse(box.text(CLAUDE));
    expect(claude.hooks.PreToolUse[0]).toEqual(OWN_HOOK);
    claude.hooks.PostToolUse[0].hooks.push(OWN_HOOK.hooks[0]);
    claude.hooks.PreToolUse[1].hooks[0].timeout = 5;
    box.write(CLAUDE, { ...claude, model: 'mine' });
    box.write(
      FILES.cursor,
      box.text(FILES.cursor).replace('"hooks": {', '"hooks": { "stop": [{ "command": "x" }],'),
    );
    box.write(FILES.codex, `// mine\n${box.text(FILES.codex)}`);
    box.write('.copilot/hooks/mine.json', {});
    expect(box.install().stdout).toBe('Nothing to change.\n');

    box.uninstall();
    expect(JSON.parse(box.text(CLAUDE))).toEqual({
      hooks: { PreToolUse: [OWN_HOOK], PostToolUse: [{ matcher: '^mcp__.*', hooks: OWN_HOOK.hooks }] },
      model: 'mine',
    });
    expect(JSON.parse(box.text(FILES.cursor))).toEqual({ version: 1, hooks: { stop: [{ command: 'x' }] } });
    expect(box.text(FILES.codex)).toContain('// mine');
    expect(readdirSync(box.at('.copilot/hooks'))).toEqual(['mine.json']);
  });

  test('remove the hook when the store and its backups are gone', () => {
    const box = machine({ [CLAUDE]: '{\n  "model": "mine"\n}\n' }, ['.cursor']);
    const before = box.tree();
    box.install();
    rmSync(box.store, { recursive: true });
    box.uninstall();
    expect(box.tree()).toEqual(before);
  });

  test.each([
    [['--no-hooks'], true, false],
    [['--no-wrap'], false, true],
    [['--server', 'a'], true, false],
    [['--config', '../.gemini/settings.json'], true, false],
    [['--config', '../.gemini/settings.json', '--no-wrap'], false, true],
    [['--client', 'gemini'], true, true],
  ])('with %s change only what was asked for, and the suggested command undoes it', (args, wraps, hooks) => {
    const box = machine({ [FILES.gemini]: { mcpServers: { a: entry(['x']) } } });
    const before = box.tree();
    const { stdout } = box.install(...args);
    const text = box.text(FILES.gemini);
    expect([text.includes('"wrap"'), text.includes('BeforeTool')]).toEqual([wraps, hooks]);
    paste(box, /mcp-attrib uninstall.*/.exec(stdout)[0]);
    expect(box.tree()).toEqual(before);
  });

  test.each([
    ['does not parse', '{"hooks": '],
    ['has a list for its hooks', '{"hooks": []}'],
    ['has its hooks twice', '{"hooks": {}, "hooks": {}}'],
  ])('leave a settings file that %s, name it, and still wrap the servers', (_what, text) => {
    const box = machine({ [CLAUDE]: text, '.claude.json': { mcpServers: { a: entry(['x']) } } });
    expect(box.install('--no-wrap')).toMatchObject({ status: 2, stderr: expect.stringContaining(CLAUDE) });
    expect(said(box.install())).toMatch(/Claude Code gets no hook: .*settings\.json/);
    expect([box.text(CLAUDE), box.text('.claude.json').includes('"wrap"')]).toEqual([text, true]);
    expect(box.doctor('hook').status).toBe('problem');
    expect(box.uninstall().status).toBe(0);
  });

  test('keep a linked settings file a link, with its mode', () => {
    const box = machine({ 'dotfiles/claude.json': '{}' }, ['.claude']);
    chmodSync(box.at('dotfiles/claude.json'), 0o640);
    symlinkSync(box.at('dotfiles/claude.json'), box.at(CLAUDE));
    box.install();
    expect(box.text('dotfiles/claude.json')).toContain('PreToolUse');
    box.uninstall();
    expect([box.text(CLAUDE), statSync(box.at(CLAUDE)).mode & 0o777]).toEqual(['{}', 0o640]);
  });

  test('write a command that logs a call from a shell, whatever is in the path of the store', () => {
    const box = machine({}, ['.claude']);
    const store = box.at("my $tore's `place`");
    box.install('--store', store);
    expect(box.install().stdout).toBe('Nothing to change.\n');
    const [{ command }] = JSON.parse(box.text(CLAUDE)).hooks.PreToolUse[0].hooks;
    const event = { hook_event_name: 'PreToolUse', session_id: 's', tool_use_id: 'toolu_1', cwd: box.cwd };
    const input = JSON.stringify({ ...event, tool_name: 'mcp__db__query', tool_input: {} });
    spawnSync('/bin/sh', ['-c', command], { input, cwd: box.cwd, env: { HOME: box.home } });
    expect(box.calls('--store', store)).toMatchObject([{ server_name: 'db', tool_name: 'query' }]);
  });

  test('do not take our own hook for a rule that a new prefix would lift', () => {
    const servers = {
      mcpServers: { a: entry(['hook', 'client', 'sub-task', 'error', 'text'], { tool_prefix: 'p_' }) },
    };
    const files = ['.claude.json', '.cursor/mcp.json', '.copilot/mcp-config.json', FILES.gemini, FILES.qwen];
    const box = machine(Object.fromEntries(files.map((file) => [file, servers])));
    box.install('--no-wrap');
    expect(box.install()).toMatchObject({ status: 0, stderr: '' });
    expect(box.uninstall()).toMatchObject({ status: 0, stderr: '' });
  });

  test('keep --guard in the store until it is given again, and not in a dry run', () => {
    const box = machine({}, ['.claude']);
    const guardAfter = (...args) => {
      box.install(...args);
      return readGuardMode(box.store);
    };
    const given = [
      ['--guard', 'ask', '--dry-run'],
      ['--guard', 'ask'],
      ['--args', 'keys'],
      ['--guard', 'off'],
    ];
    expect(given.map((args) => guardAfter(...args))).toEqual(['off', 'ask', 'ask', 'off']);
  });

  test('follow wrappers into their own store, for the hook, the settings and the backups', () => {
    const box = machine({ '.cursor/mcp.json': { mcpServers: { a: entry(['x']) } }, [FILES.cursor]: '{ }' });
    const store = join(box.store, 'other');
    const before = box.tree();
    box.install('--no-hooks', '--store', store);
    box.install('--guard', 'ask');
    expect([box.text(FILES.cursor), readGuardMode(store)]).toEqual([expect.stringContaining(store), 'ask']);
    box.uninstall();
    expect(box.tree()).toEqual(before);
  });

  test('do not greet a remote server that a hook covers', async () => {
    let greetings = 0;
    const server = createServer((_request, response) => response.writeHead(401).end(`${++greetings}`));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const web = { type: 'http', url: `http://127.0.0.1:${server.address().port}/mcp` };
    const box = machine({ '.claude.json': { mcpServers: { web } } });
    await start(box, ['install', '--yes', '--no-hooks']).done;
    expect(greetings).toBeGreaterThan(0);

    greetings = 0;
    const { stdout } = await start(box, ['install', '--yes']).done;
    expect([greetings, serversIn(box.at('.claude.json')).web]).toEqual([0, web]);
    expect(stdout).not.toContain('Not wrapped');
  });
});

describe('doctor and the coverage of report', () => {
  test('advise a hook for a hosted server, and after that nothing', () => {
    const box = machine({ '.claude.json': { mcpServers: { web: HOSTED } } });
    const { fix } = box.doctor('web');
    expect(box.report().coverage.install_steps).toEqual([
      { command: fix.split('run: ')[1], servers: ['web'] },
    ]);
    paste(box, fix);
    expect(box.doctor('web')).toMatchObject({ status: 'ok', seen_by: ['hook'] });
    expect(box.report().coverage).toMatchObject({
      hooked_servers: ['web'],
      unwrapped_servers: [],
      install_steps: [],
    });
  });

  test('do not advise install for a server that it would leave', () => {
    const box = machine({ '.kiro/settings/mcp.json': { mcpServers: { odd: entry(['x'], { jail: true }) } } });
    expect(box.report().coverage).toMatchObject({ unwrapped_servers: ['odd'], install_steps: [] });
  });

  test.each([
    ['a product that has moved', CLAUDE, (text) => text.replaceAll(cli, '/gone/cli.cjs')],
    ['a missing event', CLAUDE, (text) => text.replace('PostToolUseFailure', 'Stop')],
    ['a plugin whose product has moved', FILES.opencode, (text) => text.replace(cli, '/gone/cli.cjs')],
  ])('notice %s, and the fix works', (_what, file, change) => {
    const box = machine({}, [file === CLAUDE ? '.claude' : '.config/opencode']);
    box.install();
    box.write(file, change(box.text(file)));
    const { status, fix } = box.doctor('hook');
    expect(status).toBe('problem');
    paste(box, fix);
    expect(box.doctor('hook').status).toBe('ok');
  });

  test('do not count a hook that the client has been told to skip', () => {
    const box = machine({
      [CLAUDE]: { disableAllHooks: true },
      '.claude.json': { mcpServers: { web: HOSTED } },
    });
    expect(said(box.install())).toContain('runs no hook until you remove "disableAllHooks"');
    expect([box.doctor('hook').status, box.doctor('web').seen_by]).toEqual(['note', []]);
  });

  test('do not count a hook whose matcher the user has narrowed', () => {
    const box = machine({ '.claude.json': { mcpServers: { web: HOSTED } } });
    box.install();
    box.write(CLAUDE, read(join(box.home, CLAUDE)).replaceAll('^mcp__.*', '^mcp__github__.*'));
    expect(box.doctor('hook').message).toContain('only for the tools that match "^mcp__github__.*"');
    expect(box.doctor('web').seen_by).toEqual([]);
    box.write(CLAUDE, box.text(CLAUDE).replaceAll('^mcp__github__.*', 'Bash|mcp__.*__.*'));
    expect(box.doctor('web').seen_by).toEqual(['hook']);
  });

  test.each([
    ['.claude', '.claude/settings.local.json', '{ "disableAllHooks": true }'],
    ['.codex', '.codex/config.toml', '[features]\nhooks = false\n'],
    ['.gemini', '.gemini/settings.json', '{ "hooksConfig": { "enabled": false } }'],
    ['.qwen', 'system.json', '{ "disableAllHooks": true }'],
  ])(
    'name the file of a project or an administrator that turns off the hooks in %s',
    (folder, name, text) => {
      const box = machine({}, [folder]);
      box.env.QWEN_CODE_SYSTEM_SETTINGS_PATH = join(box.cwd, 'system.json');
      box.install();
      const file = box.write(join(box.cwd, name), text);
      expect(box.doctor('hook')).toMatchObject({ status: 'note', fix: expect.stringContaining(file) });
    },
  );

  test.skipIf(process.platform === 'win32')('need no working directory for a report', () => {
    const box = machine({}, ['.claude', 'gone']);
    const script = 'rmdir "$PWD" && exec "$0" "$1" report';
    const options = { cwd: box.at('gone'), env: { ...box.env, PATH: process.env.PATH } };
    expect(spawnSync('sh', ['-c', script, process.execPath, cli], options).status).toBe(0);
  });

  test('do not advise install in an empty report after install --config', () => {
    const box = machine({ 'elsewhere/mcp.json': { mcpServers: { local: entry() } } });
    box.install('--config', box.at('elsewhere/mcp.json'));
    expect(box.run(['report']).stdout).toContain('Logging is set up');
    box.uninstall('--config', box.at('elsewhere/mcp.json'));
    expect(box.run(['report']).stdout).toContain('mcp-attrib install');
  });

  test('say how to trust the hook in Codex, and again once the hook has changed', () => {
    const config = `[mcp_servers.web]\nurl = "${HOSTED.url}"\n`;
    const box = machine({ '.codex/config.toml': config });
    box.write('bin/mcp-attrib', '');
    chmodSync(box.at('bin/mcp-attrib'), 0o755);
    box.env.PATH = box.at('bin');
    box.install('--portable');
    const untrusted = [expect.stringContaining('/hooks'), []];
    expect([box.doctor('hook').fix, box.doctor('web').seen_by]).toEqual(untrusted);

    // Codex 0.177.4 gave these hashes for that hook.
    const notes = Object.entries({
      pre_tool_use: 'b4f49064f0f011ecaf1121e70988355933ee17b3bb96a62620575922ac2df24a',
      post_tool_use: '512ec5b92c6606324cfb9e2896f8391644e28f3590a35f253cae8bc6a29aa0c6',
    }).map(
      ([event, hash]) =>
        `[hooks.state."${box.at(FILES.codex)}:${event}:0:0"]\ntrusted_hash = "sha256:${hash}"\n`,
    );
    box.write('.codex/config.toml', config + notes.join(''));
    expect([box.doctor('hook').status, box.doctor('web').seen_by]).toEqual(['ok', ['hook']]);

    expect(said(box.install())).toContain('until you trust it');
    expect([box.doctor('hook').fix, box.doctor('web').seen_by]).toEqual(untrusted);
  });
});
