// Which files `import` finds by itself, and that it takes none for a format that it only resembles.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splitRoot } from '../../../src/capture/transcripts/formats/cursor.ts';
import { readPrompt } from '../../../src/capture/transcripts/prompt.ts';
import * as samples from './samples.ts';
import { at, claude, importing, jsonl, toolu } from './support.ts';

const texts = samples.texts();
const CODE = '.config/Code/User';
const STORE_APP = 'local/Packages/Claude_abc123/LocalCache/Roaming/Claude';
const COWORK = 'local-agent-mode-sessions/a/b/local_1/.claude/projects/p/s.jsonl';

function importUsual(box, env) {
  const { status, stdout, stderr } = box.run(['import', '--json'], { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}

test.each([
  ['cline', '.cline/data/sessions/s/s.messages.json', 'cline'],
  ['cline', 'moved/sessions/s/s.messages.json', 'cline', 'CLINE_DATA_DIR'],
  ['cline-task', `${CODE}/globalStorage/saoudrizwan.claude-dev/tasks/17/ui_messages.json`, 'cline'],
  ['qwen', '.qwen/projects/-work-app/chats/q.jsonl', 'qwen'],
  ['qwen', 'moved/projects/-work-app/chats/q.jsonl', 'qwen', 'QWEN_HOME'],
  ['continue-cli', '.continue/sessions/cn-1.json', 'continue-cli'],
  ['continue-editor', 'moved/sessions/cn-2.json', 'continue', 'CONTINUE_GLOBAL_DIR'],
  ['vscode', `${CODE}/workspaceStorage/abc/chatSessions/vs-1.jsonl`, 'vscode'],
  [
    'vscode-document',
    '.config/Code - Insiders/User/globalStorage/emptyWindowChatSessions/vs-1.json',
    'vscode',
  ],
  ['plain', '.claude/agent-tool-calls.jsonl', undefined],
  ['claude-code', `.config/Claude/${COWORK}`, 'claude-desktop'],
  ['claude-code', `${STORE_APP}/${COWORK}`, 'claude-desktop'],
  ['desktop', `${STORE_APP}/logs/mcp-server-docs.log`, 'claude-desktop'],
])('a plain import finds %s in %s', (sample, path, client, variable = undefined) => {
  const box = importing();
  box.write(path, texts[sample]);
  const env = {
    LOCALAPPDATA: join(box.home, 'local'),
    ...(variable && { [variable]: join(box.home, 'moved') }),
  };
  expect(importUsual(box, env)).toMatchObject({ files: 1, calls: sample === 'desktop' ? 5 : 3 });
  expect(box.imported()[0].client).toBe(client);
});

test('the files beside a transcript give its project and start, and are not taken for transcripts', () => {
  const box = importing();
  box.write('.cline/data/sessions/s/s.messages.json', texts.cline);
  box.write('.cline/data/sessions/s/s.json', { session_id: '1780308000000_abcde', cwd: '/work/cline' });
  box.write('.continue/sessions/cn-2.json', texts['continue-editor']);
  box.write('.continue/sessions/sessions.json', [
    { sessionId: 'cn-2', dateCreated: `${Date.parse(at(60))}` },
  ]);
  box.write(`${CODE}/workspaceStorage/abc/chatSessions/vs-1.jsonl`, texts.vscode);
  box.write(`${CODE}/workspaceStorage/abc/workspace.json`, { folder: 'file:///work/code' });
  importUsual(box);
  const last = Object.fromEntries(
    box.imported().map(({ client, project, ts }) => [client, `${project} ${ts}`]),
  );
  expect(last).toEqual({
    cline: `/work/cline ${at(5)}`,
    continue: `/work/my app ${at(60.003)}`,
    vscode: `/work/code ${at(0.003)}`,
  });
});

test.each([
  [
    "Gemini CLI's stream-json",
    [
      { type: 'init', session_id: 's', model: 'm' },
      { type: 'message', role: 'user', content: 'go' },
    ],
  ],
  [
    "Gemini CLI's stream-json",
    [
      { type: 'message', role: 'user', content: 'go' },
      { type: 'tool_use', tool_id: 't' },
    ],
  ],
  ["Qwen Code's headless output", [{ type: 'system', subtype: 'init', tools: [], qwen_code_version: '1' }]],
  ["Cursor's agent", [{ type: 'system', subtype: 'init', session_id: 's', apiKeySource: 'env' }]],
  ['opencode run', [{ type: 'step_start', sessionID: 's', part: {} }]],
  ["Copilot Chat's own transcript", [{ type: 'session.start', data: { vscodeVersion: '1' } }]],
  [
    'Goose',
    [
      { role: 'user', content: 'go' },
      { role: 'assistant', content: [{ type: 'toolRequest' }] },
    ],
  ],
  [
    'no record of a known',
    [
      { type: 'start', sessionId: 's' },
      { type: 'tool_call', sessionId: 's' },
    ],
  ],
])('a file is refused with "%s", and never gives an empty success', (name, records) => {
  const box = importing();
  const { status, stdout } = box.run(['import', '--json', box.write('run.jsonl', jsonl(records))]);
  expect(status).toBe(2);
  expect(JSON.parse(stdout).unread_files[0].reason).toContain(name);
});

test("a Claude Code session that holds only bookkeeping is no one else's, and raises no warning", () => {
  const box = importing();
  box.write(
    '.claude/projects/p/s.jsonl',
    jsonl([{ type: 'permission-mode', sessionId: 's' }, { type: 'summary' }]),
  );
  expect(importUsual(box).formats).toMatchObject([{ format: 'claude-code', files: 1 }]);
});

test("Roo Code's panel is not taken for Cline's", () => {
  const box = importing();
  const file = box.write('rooveterinaryinc.roo-cline/tasks/1/ui_messages.json', texts['cline-task']);
  expect(box.run(['import', file])).toMatchObject({ status: 2, stderr: expect.stringMatching(/Roo\s+Code/) });
});

test("on Windows, Cursor's folder is looked for on the drive that its name starts with", () => {
  expect(splitRoot('c-Users-me-app', 'win32')).toEqual(['Users-me-app', 'C:\\']);
  expect(splitRoot('c-src-app', 'linux')).toEqual(['c-src-app', '/']);
});

test.each([
  [
    '<command-name>/context</command-name>\n<command-message>context</command-message>\n<command-args></command-args>',
    'Search docs',
  ],
  ['<command-name>/model</command-name>\n<command-args>opus</command-args>', 'Search docs'],
  [
    '<command-message>triage</command-message>\n<command-name>/triage</command-name>\n<command-args>wiki</command-args>',
    '/triage wiki',
  ],
])("after %j the user's request is %j", async (command, request) => {
  const box = importing();
  const { ask, call } = claude();
  box.import(
    box.write(
      'a.jsonl',
      jsonl([ask(0, 'Search docs'), ask(1, command), ...call(2, toolu(1), 'mcp__docs__find')]),
    ),
  );
  expect(await readPrompt(box.imported()[0])).toBe(request);
});

test("a plain log's duration is read in quotes too, and one that cannot be read is reported", () => {
  const box = importing();
  const line = (duration_ms, n) => ({ ts: at(n), server_name: 'docs', tool_name: 'find', duration_ms });
  const { stderr } = box.run(['import', box.write('log.jsonl', jsonl(['1250', '80 ms', '1,250'].map(line)))]);
  expect(box.imported().map(({ duration_ms }) => duration_ms)).toEqual([1250, 80, undefined]);
  expect(stderr).toContain('Left out duration_ms in 1 call');
});

test("a space around a plain log's server makes no second server", () => {
  const box = importing();
  box.import(box.write('log.jsonl', jsonl([{ server_name: ' docs ', tool_name: 'find' }])));
  expect(box.told()).toEqual(['docs find unknown']);
});

test("the report says that a transcript's times include the wait for approval", () => {
  const box = importing();
  box.import(box.write('a.jsonl', jsonl(claude().call(1, toolu(1), 'mcp__docs__find'))));
  expect(box.run(['report']).stdout).toContain('includes any wait for your approval');
});

test.each([0, 2])('a plain log that was saved as one JSON array, indented by %i, is read whole', (indent) => {
  const box = importing();
  const calls = ['a', 'b'].map((tool_name) => ({ ts: '2026-06-01T10:00:00Z', server_name: 'db', tool_name }));
  const { stderr } = box.run(['import', box.write('log.json', JSON.stringify(calls, null, indent))]);
  expect([stderr, box.report().calls]).toEqual(['', 2]);
});
