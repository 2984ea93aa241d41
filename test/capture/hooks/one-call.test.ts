import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { cli, jsonLines } from '../../support/sandbox.ts';
import { until, wrappedMock } from '../../support/wrapper.ts';
import { claudeRecords, hooked } from './support.ts';

const ALL = ['wire', 'hook', 'transcript'];
const now = (later = 0) => new Date(Date.now() + later).toISOString();
const summaries = (box) =>
  box.calls().map(({ server_name, outcome, sources }) => [server_name, outcome, sources]);

/** What was worked out step by step must equal what a new index gives. */
function expectSameAfterRebuild(box) {
  const before = box.calls();
  rmSync(`${box.store}/attrib.db`);
  expect(box.calls()).toEqual(before);
}

test("a call that three sources saw is one, and so is a subagent's and one in a resumed conversation", async () => {
  const box = hooked('claude-code');
  const wrapper = await wrappedMock(box, 'notes', ['save_note'], ['--client', 'claude-code']);
  const run = async (fields = {}) => {
    const call = box.newCall(fields);
    call.start();
    await wrapper.call(call.tool, call.args, { 'claudecode/toolUseId': call.id });
    call.end();
    return call;
  };
  const [first, ofSubagent] = [await run(), await run()];
  expect(summaries(box)).toEqual(Array(2).fill(['notes', 'ok', ['wire', 'hook']]));
  box.writeLines(claudeRecords(first));
  box.writeLines(
    claudeRecords(ofSubagent, { isSidechain: true }),
    `chats/${box.session}/subagents/agent-1.jsonl`,
  );

  const resumed = { session: 'resumed', transcript: `${box.home}/chats/resumed.jsonl` };
  const later = await run(resumed);
  box.writeLines([...claudeRecords({ ...first, ...resumed }), ...claudeRecords(later)], resumed.transcript);
  box.writeLines(claudeRecords(box.newCall({ session: 'never hooked' })), 'chats/other.jsonl');
  expect(summaries(box)).toEqual(Array(3).fill(['notes', 'ok', ALL]));
  expectSameAfterRebuild(box);
});

test('without ids, identical parallel calls stay two, and one that was declined takes neither', async () => {
  const box = hooked('gemini');
  const wrapper = await wrappedMock(box, 'notes', ['save_note'], ['--client', 'gemini']);
  const timestamp = now();
  const calls = [box.newCall(), box.newCall(), box.newCall()];
  for (const call of calls) call.start();
  await Promise.all(calls.slice(1).map(({ tool, args }) => wrapper.call(tool, args)));
  for (const call of calls.slice(1)) call.end();
  const toolCalls = calls.map(({ args }, at) => ({
    ...{ id: `save_${at}`, name: 'mcp_notes_save_note', args, timestamp: now() },
    status: at === 0 ? 'cancelled' : 'success',
    result: [{ functionResponse: { response: at === 0 ? { error: 'User denied' } : { output: 'saved' } } }],
  }));
  box.writeLines([
    { sessionId: box.session, startTime: timestamp },
    { type: 'gemini', id: 'm1', timestamp, toolCalls: toolCalls.toReversed() },
  ]);
  expect(summaries(box).sort()).toEqual([
    ['notes', 'ok', ALL],
    ['notes', 'ok', ALL],
    ['notes', 'rejected', ['hook', 'transcript']],
  ]);
  expectSameAfterRebuild(box);
});

test("Codex's transcript supplies a failure, the true names, and a stopped call's match", () => {
  const box = hooked('codex');
  box.write('.mcp-attrib/rules.json', { rules: [{ protect: 'prod' }] });
  const failed = box.newCall({ server: 'my-kb', tool: 'get-page' });
  failed.start();
  const worked = box.makeCall({ server: 'my-kb', tool: 'get-page' });
  box.newCall({ server: 'prod' }).start();
  const item = ({ id, server, tool, args }, isError) => ({
    type: 'item_completed',
    item: {
      type: 'McpToolCall',
      id,
      server,
      tool,
      arguments: args,
      result: { content: [{ text: 'a' }], isError },
    },
  });
  const output = [
    'Script failed',
    'Script error:\nTool call blocked by PreToolUse hook: no. Tool: mcp__prod__save_note',
  ];
  const stopped = {
    type: 'custom_tool_call_output',
    call_id: `${failed.id}x`,
    output: output.map((text) => ({ text })),
  };
  box.writeLines([
    { type: 'session_meta', timestamp: now(), payload: { id: box.session, cwd: box.cwd } },
    ...[item(failed, true), item(worked, false)].map((payload) => ({
      type: 'event_msg',
      timestamp: now(),
      payload,
    })),
    { type: 'response_item', timestamp: now(), payload: stopped },
  ]);
  const calls = box
    .calls()
    .map(({ outcome, server_name, tool_name, verdict }) => [outcome, server_name, tool_name, verdict]);
  expect(calls.sort()).toEqual([
    ['blocked', 'prod', 'save_note', 'uncontested'],
    ['error', 'my-kb', 'get-page', 'uncontested'],
    ['ok', 'my-kb', 'get-page', 'uncontested'],
  ]);
  expectSameAfterRebuild(box);
});

test("Cursor's transcript, which has no times, doubles no call and names the server that the hook lacked", () => {
  const box = hooked('cursor');
  const use = {
    type: 'tool_use',
    name: 'CallMcpTool',
    input: { server: 'notes', toolName: 'save_note', arguments: { title: 'plan' } },
  };
  const record = { role: 'assistant', message: { content: [use] } };
  box.makeCall();
  box.writeLines([record]);
  box.calls();
  box.makeCall({ named: { command: 'unknown' } });
  box.writeLines([record, record]);
  expect(summaries(box)).toEqual(Array(2).fill(['notes', 'ok', ['hook', 'transcript']]));
  expectSameAfterRebuild(box);
});

test('a call that waited long for its approval still finds its wrapper, and keeps its account', () => {
  const box = hooked('cursor');
  const line = {
    v: 1,
    server_name: 'notes',
    tool_name: 'save_note',
    args_summary: {},
    args_hash: 'a',
    outcome: 'ok',
  };
  const ofHook = {
    ...line,
    id: 'h',
    source: 'hook',
    account: 'kim@example.com',
    ts: now(-300_000),
    duration_ms: 20,
    waited_ms: 299_000,
  };
  box.writeLines([ofHook, { ...line, id: 'w', ts: now(-1000) }], '.mcp-attrib/calls/log.jsonl');
  expect(box.calls()).toMatchObject([{ sources: ['wire', 'hook'], account: 'kim@example.com' }]);
});

test('a hook and a wrapper that disagree prove a misdelivery, unless they only name one server differently', async () => {
  const box = hooked('claude-code');
  const args = [cli, 'wrap', '--name', 'personal', '--', 'server'];
  box.write('.claude.json', { mcpServers: { mine: { command: process.execPath, args } } });
  const wrapper = await wrappedMock(box, 'personal', ['save_note'], ['--client', 'claude-code']);
  for (const server of ['work', 'mine', 'plugin:kit:personal']) {
    const call = box.newCall({ server });
    call.start();
    await wrapper.call(call.tool, call.args, { 'claudecode/toolUseId': call.id });
    call.end();
  }
  const [misdelivered, ...others] = box.calls();
  expect(misdelivered).toMatchObject({
    verdict: 'wrong',
    meant_server: 'work',
    evidence: [{ kind: 'misdelivered' }],
  });
  expect(others.map(({ verdict }) => verdict === 'wrong')).toEqual([false, false]);
});

test.each([
  ['a wrapper written by hand, in a config that the hook cannot find, is no misdelivery', [], 'uncontested'],
  ['a call that reached a wrapper which install named is one', ['--source', '/elsewhere/mcp.json'], 'wrong'],
])('under two names, %s', async (_, flags, verdict) => {
  const box = hooked('claude-code');
  const wrapper = await wrappedMock(box, 'personal', ['save_note'], ['--client', 'claude-code', ...flags]);
  const call = box.newCall({ server: 'mine' });
  call.start();
  await wrapper.call(call.tool, call.args, { 'claudecode/toolUseId': call.id });
  call.end();
  box.writeLines(claudeRecords(call));
  expect(box.calls()).toMatchObject([{ server_name: 'personal', sources: ALL, verdict }]);
});

test.each([
  ['plugin:kit:notes', 'plugin_kit_notes'],
  ['claude.ai Gmail', 'claude_ai_Gmail'],
])('%s keeps its earlier calls and its rules when the hook learns that name', (server, spelt) => {
  const box = hooked('claude-code');
  const old = box.writeLines(claudeRecords(box.newCall({ server, session: 'old' })), 'old/chat.jsonl');
  box.run(['import', old]);
  rmSync(old);
  expect(box.run(['rules', 'protect', spelt, '--block']).status).toBe(0);
  box.run(['describe', spelt, '--purpose', 'For work.']);
  expect(box.calls()).toMatchObject([{ server_name: spelt }]);

  expect(box.newCall({ server }).start().hookSpecificOutput.permissionDecision).toBe('deny');
  expect(box.calls().map(({ server_name }) => server_name)).toEqual([server, server]);
  expect(box.run(['describe', server]).stdout).toContain('For work.');
  expect(JSON.parse(box.run(['servers', '--json']).stdout)).toMatchObject([
    { server_name: server, calls: 2 },
  ]);
  expectSameAfterRebuild(box);
});

test('a connector that only transcripts have seen is not also listed as never used', () => {
  const box = hooked('claude-code');
  box.write('.claude.json', { claudeAiMcpEverConnected: ['claude.ai Gmail'] });
  box.run(['import', box.writeLines(claudeRecords(box.newCall({ server: 'claude.ai Gmail' })))]);
  expect(JSON.parse(box.run(['servers', '--json']).stdout)).toMatchObject([{ calls: 1, configured: true }]);
});

test('protecting a key holds where its wrapper has another name', () => {
  const box = hooked('claude-code');
  const args = [cli, 'wrap', '--name', 'personal', '--', 'server'];
  box.write('.claude.json', { mcpServers: { mine: { command: process.execPath, args } } });
  box.run(['rules', 'protect', 'mine', '--block']);
  expect(box.run(['rules']).stderr).toBe('');
  expect(box.newCall({ server: 'mine' }).start().hookSpecificOutput.permissionDecision).toBe('deny');
});

test("Cursor's account is not kept under --args keys, and scrub removes an earlier one", () => {
  const box = hooked('cursor');
  box.makeCall();
  box.write('.mcp-attrib/settings.json', { args: 'keys' });
  box.makeCall();
  expect(box.calls().map(({ account }) => account)).toEqual(['kim@example.com', undefined]);
  box.run(['scrub', '--yes']);
  expect(box.storeText()).not.toContain('kim@example.com');
});

test("hook lines alone make rivals and twins, in one project's conversations", () => {
  const box = hooked('claude-code');
  const call = (server, tool, more = {}) =>
    box.newCall({ server, tool, session: `${server} ${tool}`, ...more }).end();
  call('work', 'create_issue');
  call('elsewhere', 'create_issue', { cwd: box.home });
  expect(box.calls().map(({ rivals }) => rivals)).toEqual([[], []]);
  call('personal', 'create_issue');
  expect(box.calls().map(({ rivals, twins }) => [rivals, twins])).toEqual([
    [['personal'], []],
    [[], []],
    [['work'], []],
  ]);
  for (const server of ['work', 'personal'])
    for (const tool of ['get_issue', 'list_issues']) call(server, tool);
  expect(box.calls()[0].twins).toEqual(['personal']);
  expectSameAfterRebuild(box);
});

test('a server whose tools were once listed is a rival before it is ever called', async () => {
  const box = hooked('claude-code');
  const source = box.write('.claude.json', {
    mcpServers: { work: { command: 'a' }, personal: { command: 'b' } },
  });
  for (const name of ['work', 'personal'])
    await (
      await wrappedMock(box, name, ['save_note'], ['--client', 'claude-code', '--source', source])
    ).close();
  box.makeCall({ server: 'work' });
  expect(box.calls()).toMatchObject([{ rivals: ['personal'], twins: ['personal'] }]);
});

test('a hooked server has anomalies', () => {
  const box = hooked('claude-code');
  for (let page = 0; page < 10; page++) box.newCall({ args: { page } }).end();
  box.makeCall({ took: 5000 });
  for (let page = 0; page < 5; page++) box.newCall({ args: { page } }).end('failed');
  const kinds = box.run([
    'query',
    '--sql',
    'SELECT DISTINCT kind FROM anomalies ORDER BY 1',
    '--json',
  ]).stdout;
  expect(kinds.match(/error.burst|slow/g)).toHaveLength(2);
});

test('`calls --follow` shows a call once, with its outcome', async () => {
  const box = hooked('claude-code');
  box.makeCall({ tool: 'first' });
  const [early, late] = [box.newCall({ tool: 'early' }), box.newCall({ tool: 'late' })];
  early.start();
  const follower = spawn(process.execPath, [cli, 'calls', '--follow', '--json'], {
    env: box.env,
    cwd: box.cwd,
  });
  onTestFinished(() => follower.kill());
  let output = '';
  follower.stdout.on('data', (chunk) => {
    output += chunk;
  });
  const shows = (tool) => until(() => output.includes(`"tool_name":"${tool}"`));
  await shows('first');
  late.start();
  box.makeCall({ tool: 'between' });
  await shows('between');
  early.end('failed');
  late.end();
  await shows('late');
  expect(jsonLines(output).map(({ tool_name, outcome }) => `${tool_name} ${outcome}`)).toEqual([
    'first ok',
    'between ok',
    'early error',
    'late ok',
  ]);
});

test('`export` sends a call once, and only when it has ended', async () => {
  const box = hooked('claude-code');
  const spans = [];
  const collector = createServer(async (request, response) => {
    const { resourceSpans } = await json(request);
    spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
    response.end('{}');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => collector.close());
  await once(collector, 'listening');
  const command = [cli, 'export', '--otlp', `http://127.0.0.1:${collector.address().port}`];
  const sendNew = () => promisify(execFile)(process.execPath, command, { env: box.env, cwd: box.cwd });

  const call = box.newCall();
  call.start();
  await sendNew();
  expect(spans).toEqual([]);
  call.end('failed');
  await sendNew();
  box.writeLines(claudeRecords(call));
  await sendNew();
  expect(spans).toMatchObject([{ status: { code: 2 } }]);
});

test('scrub changes both lines of a call, and prune counts them as one', () => {
  const box = hooked('claude-code');
  box.makeCall({ args: { title: 'zanzibar' } });
  box.write('.mcp-attrib/settings.json', { args: 'keys' });
  expect(box.run(['scrub', '--yes']).status).toBe(0);
  expect(box.storeText()).not.toContain('zanzibar');
  expect(summaries(box)).toEqual([['notes', 'ok', ['hook']]]);

  const today = `${box.store}/calls/${now().slice(0, 10)}.jsonl`;
  box.write(
    '.mcp-attrib/calls/2020-01-01.jsonl',
    readFileSync(today, 'utf8').replaceAll(now().slice(0, 10), '2020-01-01'),
  );
  rmSync(today);
  expect(box.run(['prune', '--older-than', '2021-01-01', '--yes']).stdout).toMatch(/\b1 call\b/);
  expect(box.calls()).toEqual([]);
});
