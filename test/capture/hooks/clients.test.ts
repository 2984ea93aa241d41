import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { readLatestRequests } from '../../../src/capture/hooks/request.ts';
import { claudeCode } from '../../../src/capture/transcripts/formats/claude-code.ts';
import { opencodePlugin } from '../../../src/model/clients/opencode-plugin.ts';
import { cli, filesUnder, sandbox } from '../../support/sandbox.ts';
import { CLIENTS, claudeRecords, hooked } from './support.ts';

describe.each(CLIENTS)('%s', (client) => {
  test('a call is in the log before it runs, and is one call once it has ended', () => {
    const box = hooked(client);
    const call = box.newCall();
    expect(call.start()).toBeUndefined();
    const expected = { server_name: 'notes', tool_name: 'save_note', args_summary: { title: 'plan' } };
    expect(box.logged()[0]).toMatchObject({ ...expected, outcome: 'unanswered', source: 'hook', client });
    expect(call.end()).toBeUndefined();

    const failing = box.newCall({ args: { title: 'other' }, result: 'the disk is full' });
    failing.start();
    if (failing.payloads.failed) failing.end('failed');
    expect(box.calls()).toMatchObject([
      {
        ...expected,
        outcome: 'ok',
        result_bytes: 5,
        sources: ['hook'],
        session: box.session,
        project: box.cwd,
      },
      client === 'codex' ? { outcome: 'unanswered' } : { outcome: 'error', error_head: 'the disk is full' },
    ]);
  });

  test('identical calls that end at the same moment each get their outcome', async () => {
    const box = hooked(client);
    const calls = [box.newCall(), box.newCall(), box.newCall()];
    for (const step of calls[0].payloads.before.keys())
      await box.sendAtOnce(calls.map(({ payloads }) => payloads.before[step]));
    await box.sendAtOnce(calls.map(({ payloads }) => payloads.ok));
    expect(box.calls().map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'ok']);
  });

  test('a protected server is asked about only where the client would ask, and nothing is ever allowed', () => {
    const box = hooked(client);
    box.write('.mcp-attrib/rules.json', { rules: [{ protect: 'db-prod' }] });
    const write = box.newCall({ server: 'db-prod', tool: 'delete_row' });
    const answer = box.send(write.payloads.before[0]);
    const decision =
      answer.hookSpecificOutput?.permissionDecision ??
      answer.permissionDecision ??
      answer.permission ??
      answer.decision;
    const asks = ['claude-code', 'cursor'].includes(client);
    expect(decision).toBe(client === 'opencode' ? undefined : asks ? 'ask' : 'deny');
    expect(JSON.stringify(answer)).toContain('db-prod');
    expect(box.logged()).toMatchObject([
      { server_name: 'db-prod', outcome: asks ? 'unanswered' : 'blocked' },
    ]);
    expect(box.newCall({ server: 'db-prod', tool: 'list_rows' }).start()).toBeUndefined();
  });
});

test('Gemini CLI is never told to ask, since it may run the call or hang', () => {
  const box = hooked('gemini');
  box.write('.mcp-attrib/rules.json', { rules: [{ protect: 'prod' }, { protect: 'live' }] });
  box.write('.gemini/settings.json', {
    mcpServers: { prod: { command: 'a', trust: true }, live: { command: 'b' } },
  });
  expect(['prod', 'live'].map((server) => box.newCall({ server }).start().decision)).toEqual([
    'deny',
    'deny',
  ]);
});

test("Codex's sanitised names are logged as the config's keys, also after the config has changed", () => {
  const box = hooked('codex');
  box.write('.codex/config.toml', '[mcp_servers.db-prod]\ncommand = "a"\n');
  box.makeCall({ server: 'db-prod' });
  box.write('.codex/config.toml', '[mcp_servers."db.prod"]\ncommand = "a"\n');
  box.makeCall({ server: 'db.prod' });
  expect(box.calls().map(({ server_name }) => server_name)).toEqual(['db-prod', 'db.prod']);
});

test('an older Cursor, which names no server, is understood from the URL or command, and keeps its account', () => {
  const box = hooked('cursor');
  const mcpServers = {
    web: { url: 'http://127.0.0.1:9/mcp' },
    local: { command: 'node', args: ['notes.js'] },
  };
  box.write('.cursor/mcp.json', { mcpServers });
  for (const named of [{ url: mcpServers.web.url }, { command: 'node notes.js' }, { command: 'other' }])
    box.makeCall({ named });
  expect(box.calls().map(({ server_name, outcome, account }) => [server_name, outcome, account])).toEqual(
    ['web', 'local', '(unresolved)'].map((server) => [server, 'ok', 'kim@example.com']),
  );
});

test("a wrapper's name with a space is not taken for the server that has its first word", () => {
  const box = hooked('cursor');
  const wrapped = (name) => ({ command: 'mcp-attrib', args: ['wrap', '--name', name, '--', 'pg'] });
  box.write('.cursor/mcp.json', {
    mcpServers: { Postgres: wrapped('Postgres'), 'Postgres Prod': wrapped('Postgres Prod') },
  });
  box.makeCall({ named: { command: 'mcp-attrib wrap --name Postgres Prod -- pg' } });
  expect(box.calls()).toMatchObject([{ server_name: 'Postgres Prod' }]);
});

test('a call without an id is still one call when another hook has changed its arguments', () => {
  const box = hooked('gemini');
  box.newCall({ args: { path: '~/a' } }).start();
  box.newCall({ args: { path: '/home/kim/a' } }).end();
  expect(box.calls()).toMatchObject([{ outcome: 'ok', args_summary: { path: '/home/kim/a' } }]);
});

test('a name that Copilot CLI cut and numbered is still one call', () => {
  const box = hooked('copilot-cli');
  const { payloads, server, tool } = box.newCall({
    server: 'a-very-long-key',
    tool: 'save_a_note'.repeat(6),
  });
  const toolName = `${`${server}-${tool}`.slice(0, 63)}2`;
  for (const payload of [
    { ...payloads.before[0], toolName },
    payloads.before[1],
    { ...payloads.ok, toolName },
  ])
    box.send(payload);
  expect(box.calls()).toMatchObject([{ server_name: server, tool_name: tool, outcome: 'ok' }]);
});

test("the guard is given the user's latest request, and the one that it only agrees to", () => {
  const box = hooked('claude-code');
  const said = (content) => ({ type: 'user', message: { content } });
  const call = claudeRecords(box.newCall());
  box.writeLines([
    said('Start with production'),
    ...call,
    said('Now do it on staging'),
    ...call,
    said('yes'),
    ...call,
  ]);
  expect(readLatestRequests(box.transcript, claudeCode)).toEqual(['Now do it on staging', 'yes']);
  expect(readLatestRequests(box.home, claudeCode)).toEqual([]);
});

test('a hook that is registered twice, or that missed the start, still logs one call', () => {
  const box = hooked('claude-code');
  const twice = box.newCall();
  for (const step of [twice.start, twice.start, twice.end, twice.end]) step();
  box.newCall({ tool: 'late' }).end();
  expect(box.calls().map(({ tool_name, outcome }) => [tool_name, outcome])).toEqual([
    ['save_note', 'ok'],
    ['late', 'ok'],
  ]);
});

test("a server's own secrets reach no file of the store, wherever they are written", () => {
  const box = hooked('claude-code');
  const secrets = ['marigold', 'tangerine', 'say "walnut"', 'periwinkle', 'larkspur'];
  const env = { API_TOKEN: secrets[0], DB_PASSWORD: '${ELSEWHERE}' };
  box.write('.claude.json', {
    mcpServers: { notes: { command: 'a', env }, escaped: { command: 'b', env: { PASSWORD: secrets[2] } } },
  });
  box.write('.claude/settings.json', { enabledPlugins: { 'kit@shop': true } });
  box.write('kit/.mcp.json', { mcpServers: { extra: { command: 'c', env: { API_KEY: secrets[3] } } } });
  box.write('.claude/plugins/installed_plugins.json', {
    plugins: { 'kit@shop': [{ installPath: `${box.home}/kit` }] },
  });
  const options = { env: { ELSEWHERE: secrets[1], GITHUB_TOKEN: secrets[4] } };
  const uses = [
    ['notes', secrets[0]],
    ['notes', secrets[1]],
    ['escaped', secrets[2]],
    ['plugin:kit:extra', secrets[3]],
    ['notes', secrets[4]],
  ];
  const calls = uses.map(([server, secret]) =>
    box.makeCall({ server, args: { title: `about ${secret}` }, result: `Error: bad ${secret}` }, options),
  );
  box.writeLines(calls.flatMap((call) => claudeRecords(call)));
  box.run(['sync'], options);

  expect(
    box.calls().map(({ server_name, args_summary, sources }) => [server_name, args_summary.title, sources]),
  ).toEqual(uses.map(([server]) => [server, 'about [masked]', ['hook', 'transcript']]));
  const stored = box.storeText();
  expect(
    ['marigold', 'tangerine', 'walnut', 'periwinkle', 'larkspur'].filter((word) => stored.includes(word)),
  ).toEqual([]);
  expect(filesUnder(`${box.store}/private/hooks`).filter((file) => statSync(file).mode & 0o077)).toEqual([]);
});

test('a store that keeps only keys gets no value from a hook', () => {
  const box = hooked('gemini');
  box.write('.mcp-attrib/settings.json', { args: 'keys' });
  box.newCall({ args: { title: 'zanzibar' } }).start();
  expect(box.logged()).toMatchObject([{ args_summary: { title: '[string]' } }]);
  expect(box.storeText()).not.toContain('zanzibar');
});

describe("OpenCode's plugin", () => {
  async function loadPlugin(
    box,
    command = [process.execPath, cli, 'hook', '--client', 'opencode', '--store', box.store],
  ) {
    vi.stubEnv('HOME', box.home);
    const { McpAttrib } = await import(pathToFileURL(box.write('plugin.mjs', opencodePlugin(command))).href);
    const plugin = await McpAttrib({ directory: box.cwd });
    await plugin.config({ mcp: { 'my.notes': {} } });
    return plugin;
  }
  const input = (callID, tool = 'my_notes_save_note') => ({ tool, sessionID: 'child', callID });

  test("logs successes, failures and subagents' calls, and no tool of OpenCode's own", async () => {
    const box = sandbox();
    const plugin = await loadPlugin(box);
    await plugin.event({
      event: { type: 'session.created', properties: { info: { id: 'child', parentID: 'main' } } },
    });
    for (const call of [input('a'), input('b'), input('c', 'apply_patch')])
      await plugin['tool.execute.before'](call, { args: {} });
    await plugin['tool.execute.after'](input('a'), { content: [{ type: 'text', text: 'saved' }] });
    const part = { ...input('b'), state: { status: 'error', error: 'no room' } };
    await plugin.event({ event: { type: 'message.part.updated', properties: { part } } });
    expect(box.calls()).toMatchObject([
      { server_name: 'my.notes', tool_name: 'save_note', outcome: 'ok', session: 'main' },
      { outcome: 'error', error_head: 'no room' },
    ]);
  });

  test('throws a refusal, and nothing once the package is gone', async () => {
    const box = sandbox();
    box.write('.mcp-attrib/rules.json', { rules: [{ protect: 'my.notes' }] });
    const start = (plugin) => plugin['tool.execute.before'](input('a'), { args: {} });
    await expect(start(await loadPlugin(box))).rejects.toThrow('my.notes');
    await expect(start(await loadPlugin(sandbox(), ['/gone/node']))).resolves.toBeUndefined();
  });
});
