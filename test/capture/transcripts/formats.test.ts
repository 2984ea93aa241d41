import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqlite } from '../../../src/base/sqlite.ts';
import { parseTime } from '../../../src/capture/transcripts/formats/time.ts';
import { readPrompt } from '../../../src/capture/transcripts/prompt.ts';
import { refreshImports } from '../../../src/capture/transcripts/refresh.ts';
import * as samples from './samples.ts';
import { at, claude, importing, jsonl, toolu } from './support.ts';

const texts = samples.texts();
const USUAL = ['docs find ok', 'docs find error', 'docs find rejected'];
const EXPECTED = {
  'claude-code': ['docs find ok', 'plugin_a_wiki find error', 'plugin_a_wiki find rejected'],
  codex: ['my-docs find-page ok', 'my-docs find-page rejected', 'wiki find error'],
  gemini: USUAL,
  'gemini-document': USUAL,
  opencode: USUAL,
  copilot: USUAL,
  cline: USUAL,
  'cline-task': USUAL,
  qwen: USUAL,
  'continue-cli': ['docs find unknown', ...USUAL.slice(1)],
  'continue-editor': USUAL,
  vscode: USUAL,
  'vscode-document': USUAL,
  cursor: ['docs find unknown', 'docs find unknown', 'wiki find unknown'],
  responses: ['docs find ok', 'docs find error'],
  plain: ['docs find ok', 'docs find unknown', 'wiki find error'],
  desktop: [
    'docs find ok',
    'docs find error',
    'docs find unanswered',
    'docs get cancelled',
    'docs (not logged) unknown',
  ],
};

/** A zstd frame that holds its content in one block, as it is. */
function zstd(text) {
  const block = Buffer.alloc(3);
  block.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 0, 3);
  return Buffer.concat([Buffer.from('28b52ffd0050', 'hex'), block, Buffer.from(text)]);
}

test.each(Object.keys(texts))('%s is recognised by content, also with a BOM and CRLF', async (name) => {
  const box = importing();
  const catalog = ['--catalog', box.catalog({ docs: name === 'continue-cli' ? ['find'] : [] })];
  expect(box.import(box.write('one', texts[name]), ...catalog).skipped_lines).toEqual([]);
  expect(box.told()).toEqual(EXPECTED[name]);
  const [first] = box.imported();
  expect(first.args_summary).toEqual({ q: 1 });
  if (!first.ts_inferred)
    expect(
      box
        .imported()
        .slice(0, 3)
        .map(({ ts }) => ts),
    ).toEqual([at(1), at(3), at(5)]);
  if (name !== 'plain' && name !== 'desktop') {
    expect(first.prompt.servers).toEqual([first.server_name]);
    expect(await readPrompt(box.imported().at(-1))).toMatch(/^Look it up in \S*docs$/);
  }
  const windows = box.write('two', `\ufeff\r\n${texts[name].replaceAll('\n', '\r\n')}\r\n`);
  expect(box.import(windows, ...catalog)).toMatchObject({
    calls: EXPECTED[name].length,
    new_calls: 0,
    skipped_lines: [],
  });
});

test("Codex's sanitised inventory makes no server its own rival, and compressing doubles nothing", () => {
  const box = importing();
  box.import(box.write('rollout.jsonl', texts.codex));
  expect(box.offers()).toMatchObject([{ server_name: 'my-docs', tools: ['find-page'], client: 'codex' }]);
  expect(box.import(box.write('rollout.jsonl.zst', zstd(texts.codex)))).toMatchObject({
    calls: 3,
    new_calls: 0,
  });
});

test("a Codex subagent's calls have its parent as host", () => {
  const box = importing();
  const [header, ...rest] = samples.codex();
  const source = { subagent: { thread_spawn: { parent_thread_id: 'thread-1' } } };
  box.import(
    box.write('a.jsonl', jsonl([{ ...header, payload: { id: 'thread-2', source } }, header, ...rest])),
  );
  expect(box.imported()[0]).toMatchObject({ session: 'thread-1', conversation_id: 'thread-2' });
});

test("Claude Desktop's two logs count a call once, and nameless calls point to install", () => {
  const box = importing();
  const { stdout } = box.run([
    'import',
    box.write('mcp.log', samples.desktop(true)),
    box.write('mcp-server-docs.log', texts.desktop),
  ]);
  expect(stdout).toMatch(/1 call is unattributable[\s\S]*install/);
  expect(box.logged('imported').map((call) => call.unattributable)).toEqual([...Array(4), true]);
  expect(box.offers()).toMatchObject([{ tools: ['find', 'get'], complete: true }]);
});

test('a half-written line of a Claude Desktop log is never a call of its own', async () => {
  const box = importing();
  const file = box.write('mcp.log', '');
  box.import(file);
  for (const end of ['truncated]', '"tools/call" id=', '(1 blocks)']) {
    box.write(file, texts.desktop.slice(0, texts.desktop.indexOf(end) + end.length));
    await refreshImports(box.store);
  }
  expect(box.told()).toEqual(EXPECTED.desktop);
});

test("a plain log's string summary is masked, and is not taken for the arguments", () => {
  const box = importing();
  box.import(box.write('log.jsonl', texts.plain));
  expect(box.storeText()).not.toContain('hunter22');
  expect(box.imported()).toMatchObject([
    { duration_ms: 1000 },
    { cut: ['summary', '…'] },
    { args_summary: { q: 5 }, error_head: 'down' },
  ]);
});

test('logged requests that repeat earlier turns count each call once', () => {
  const box = importing();
  const turn = (q) => [
    { role: 'assistant', content: [{ type: 'tool_use', id: 'id_0', name: 'mcp__docs__find', input: { q } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'id_0', content: 'found' }] },
  ];
  const messages = [{ role: 'user', content: 'go' }, ...turn(1), ...turn(1)];
  box.import(
    box.write(
      'requests.jsonl',
      jsonl([2, 3, 5].map((length) => ({ model: 'm', messages: messages.slice(0, length) }))),
    ),
  );
  expect(box.logged('imported')).toMatchObject(Array(2).fill({ outcome: 'ok', client: 'hosted-api' }));
});

test('a document that was cut off, or a log with a torn first line, gives the calls that are whole', () => {
  const box = importing();
  const cut = box.write('cut.json', JSON.stringify(samples.responses(), null, 2).slice(0, -40));
  const torn = box.write('torn.jsonl', `{"type":"user","text":"a } b\n${texts['claude-code']}`);
  expect(box.import(cut, torn)).toMatchObject({ calls: 4, skipped_lines: [{ lines: 1 }, { lines: 1 }] });
});

function openCodeDatabase(box) {
  box.write('.config/opencode/opencode.json', { mcp: { docs: { type: 'local', command: ['server'] } } });
  const folder = join(box.home, '.local/share/opencode');
  mkdirSync(folder, { recursive: true });
  const db = openSqlite(join(folder, 'opencode.db')).exec(`PRAGMA journal_mode = WAL;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, time_created, time_updated, data);
    INSERT INTO session VALUES ('ses_1', NULL, '/work/app', ${Date.parse(at(0))})`);
  samples.opencode().messages.forEach(({ info, parts }, n) => {
    db.prepare("INSERT INTO message VALUES (?, 'ses_1', ?, ?)").run(`msg_${n}`, n, JSON.stringify(info));
    for (const { id, ...data } of parts)
      db.prepare("INSERT INTO part VALUES (?, ?, 'ses_1', 1, ?)").run(id, `msg_${n}`, JSON.stringify(data));
  });
  return { db, folder };
}

test("a hook has only its own conversation read from OpenCode's database", () => {
  const box = importing();
  const { db } = openCodeDatabase(box);
  const importedAfterHookIn = (sessionID) => {
    const event = { phase: 'before', tool: 'docs_find', sessionID, directory: box.cwd, args: {} };
    box.run(['hook', '--client', 'opencode'], { input: JSON.stringify(event) });
    db.prepare("INSERT INTO session VALUES (?, NULL, '/work/app', 1)").run(`after ${sessionID}`);
    box.run(['calls']);
    return box.logged('imported').length;
  };
  expect(['ses_other', 'ses_1'].map(importedAfterHookIn)).toEqual([0, 3]);
  db.close();
});

test("OpenCode's database is read while in use, without a write to it or its side files", async () => {
  const box = importing();
  const { db, folder } = openCodeDatabase(box);
  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'hex')]);
  const inUse = contents();
  box.import();
  expect(contents()).toEqual(inUse);
  expect(box.told()).toEqual(USUAL);
  expect(await readPrompt(box.imported()[0])).toBe('Look it up in docs');
  expect(box.import(box.write('export.json', texts.opencode))).toMatchObject({ calls: 3, new_calls: 0 });

  const state = { status: 'error', input: {}, error: { message: 'down' } };
  const content = [
    { type: 'tool', id: 'call_newer', name: 'docs_find', state, time: { created: Date.parse(at(9)) } },
  ];
  db.prepare("INSERT INTO session_message VALUES ('msg_9', 'ses_1', 'assistant', 2, 2, ?)").run(
    JSON.stringify({ content }),
  );
  db.close();
  const closed = contents();
  await refreshImports(box.store);
  expect(contents()).toEqual(closed);
  expect(box.told()).toEqual([...USUAL, 'docs find error']);
});

test("with no path, each client's usual place is read, and a report follows", () => {
  const box = importing();
  const uuid = '0b9c6a5e-3f1d-4c7a-9e2b-5d8f7a6c4b3e';
  const slug = box.cwd.replace(/[^A-Za-z\d]+/g, '-').slice(1);
  box.write('.claude/projects/-work-app/s.jsonl', texts['claude-code']);
  box.write('.claude/projects/-work-app/memory/notes.md', 'no transcript');
  box.write('elsewhere/sessions/2026/06/01/rollout-1.jsonl.zst', zstd(texts.codex));
  box.write('.gemini/tmp/app/chats/session-1.jsonl', texts.gemini);
  box.write('.gemini/tmp/app/.project_root', '/work/app\n');
  box.write('.copilot/session-state/c-1/events.jsonl', texts.copilot);
  box.write(`.cursor/projects/${slug}/agent-transcripts/${uuid}/${uuid}.jsonl`, texts.cursor);
  const { stdout, stderr } = box.run(['import'], { env: { CODEX_HOME: join(box.home, 'elsewhere') } });
  expect(stderr).toBe('');
  expect(stdout).toContain('Found 15 MCP calls in 5 files, 15 new.');
  expect(box.report('--since', '2026-06-01').calls).toBe(15);
  const projects = Object.fromEntries(box.imported().map(({ client, project }) => [client, project]));
  expect(projects).toMatchObject({ gemini: '/work/app', cursor: box.cwd });
});

test('a file of no known format is named with the reason, and the rest still imports', () => {
  const box = importing();
  box.write('in/good.jsonl', texts.plain);
  box.write('in/other.json', { name: 'package' });
  const wide = box.write('in/wide.jsonl', Buffer.from(`\ufeff${texts.plain}`, 'utf16le'));
  const { status, stderr } = box.run(['import', join(box.home, 'in')]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/other.json: it holds no record of a known/);
  expect(stderr).toMatch(/wide.jsonl: it is UTF-16/);
  expect(box.imported()).toHaveLength(3);
  expect(box.run(['import', wide]).status).toBe(2);
});

test.each([
  [['missing.jsonl'], /missing.jsonl does not exist/],
  [['.', '--catalog', '../bad.jsonl'], /bad.jsonl:2 is not valid JSON/],
  [['../.mcp-attrib/calls'], /part of the store/],
])('import %j is refused with the cause', (args, message) => {
  const box = importing();
  box.write('bad.jsonl', '{"server":"a","tools":[]}\n{"server":');
  box.write('.mcp-attrib/calls/2026-06-01.jsonl', texts.plain);
  expect(box.run(['import', ...args])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test('times are read in their usual spellings, and never guessed', () => {
  const ms = Date.parse(at(0));
  const spellings = [
    '2026-06-01 10:00:00,000',
    '2026/06/01 10:00',
    '2026-06-01T12:00+0200',
    'Mon, 01 Jun 2026 10:00:00 GMT',
    ms / 1000,
    `${ms}`,
    ms * 1e6,
  ];
  expect(spellings.map(parseTime)).toEqual(spellings.map(() => ms));
  for (const value of ['01/06/2026', 'soon', '', 0, null, {}, '2026-13-01'])
    expect(parseTime(value)).toBeUndefined();
});

test("Claude Code's own notices and images are not taken for a result's text", () => {
  const box = importing();
  const notices = [
    'Error: result (123,456 characters) exceeds maximum allowed tokens. Output has been saved to a file.',
    '<persisted-output>\nOutput too large (2KB). Full output saved to a file.',
    '(mcp__docs__find completed with no output)',
    [{ type: 'image', source: { type: 'base64', data: 'AAAA' } }],
  ];
  box.import(
    box.write(
      'a.jsonl',
      jsonl(notices.flatMap((text, n) => claude().call(n, toolu(n), 'mcp__docs__find', {}, text))),
    ),
  );
  expect(box.imported().map(({ outcome, result_bytes }) => [outcome, result_bytes])).toEqual([
    ['ok', 123_456],
    ['ok', 2048],
    ['empty', 0],
    ['ok', 0],
  ]);
  expect(box.imported()[3].media_bytes).toBe(4);
});
