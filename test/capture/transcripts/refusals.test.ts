// Calls that never reached a server: those that a client or a hook refused, and those to a tool that is not there.
import { describe, expect, test } from 'vitest';
import { wrappedMock } from '../../support/wrapper.ts';
import * as samples from './samples.ts';
import { at, claude, importing, jsonl, toolu } from './support.ts';

function imported(content, catalog = { docs: [] }) {
  const box = importing();
  box.import(
    box.write('transcript', Array.isArray(content) ? jsonl(content) : content),
    '--catalog',
    box.catalog(catalog),
  );
  return box;
}
const outcomes = (box) => box.imported().map(({ outcome }) => outcome);
const anomalies = (box) => box.report().anomalies.map(({ kind }) => kind);

describe('Claude Code', () => {
  const failed = (n, words, fields) => {
    const [use, result] = claude().call(n, toolu(n), 'mcp__docs__find', { n }, words, true);
    return [use, { ...result, ...fields }];
  };

  test.each([
    ['rejected', 'Any reason.', { toolDenialKind: 'automode-blocked' }],
    ['rejected', 'Any reason.', { permissionDecision: { decision: 'reject' } }],
    [
      'rejected',
      'Any reason.',
      { tool_result_meta: [{ id: toolu(1), non_execution_kind: 'permission-rule' }] },
    ],
    ['rejected', "Claude requested permissions to use mcp__docs__find, but you haven't granted it yet.", {}],
    ['rejected', 'PreToolUse:mcp__docs__find hook error: not here', {}],
    ['cancelled', 'Any reason.', { toolDenialKind: 'interrupted' }],
    ['error', 'Permission denied: the token is read-only', { permissionDecision: { decision: 'accept' } }],
  ])('a failure is %s with %j and %j', (outcome, words, fields) => {
    expect(outcomes(imported(failed(1, words, fields)))).toEqual([outcome]);
  });

  test("refusals in a row are no burst of the server's errors", () => {
    const box = imported(
      [1, 2, 3, 4, 5].flatMap((n) => failed(n, 'No.', { toolDenialKind: 'user-rejected' })),
    );
    expect(box.report()).toMatchObject({ calls: 5, anomalies: [] });
  });

  test('a tool that a running server lacks is unknown, and the server is neither absent nor failing', async () => {
    const box = importing();
    const wrapper = await wrappedMock(box, 'docs', ['find']);
    const now = (Date.now() - Date.parse(at(0))) / 1000;
    const { call } = claude('s', box.cwd);
    const invented = (n, server) =>
      call(now, toolu(n), `mcp__${server}__made_up`, { n }, 'No such tool available', true);
    await wrapper.call('find');
    await wrapper.close();
    box.import(
      box.write(
        'a.jsonl',
        jsonl([...[1, 2, 3, 4, 5].flatMap((n) => invented(n, 'docs')), ...invented(6, 'ghost')]),
      ),
    );
    expect(box.report().anomalies.map(({ message }) => message)).toEqual([
      'ghost was called while it was not connected (1 call).',
      'made_up on docs was addressed, but the tool is unknown to the client (5 calls).',
    ]);
  });
});

describe('Codex', () => {
  const [header] = samples.codex();
  const item = (time, payload) => ({ timestamp: at(time), type: 'response_item', payload });
  const completed = (item) => ({
    timestamp: at(1),
    type: 'event_msg',
    payload: {
      type: 'item_completed',
      item: { type: 'McpToolCall', id: 'call_a1x', server: 'docs', tool: 'find', ...item },
    },
  });
  const BLOCKED = 'Tool call blocked by PreToolUse hook: Not here. Tool: mcp__docs__find';

  test('a call that could not be approved, or that a hook stopped, is rejected', () => {
    const message = 'MCP tool call cancelled: interactive approval is unavailable in exec mode';
    const script = (time, call_id, ...texts) =>
      item(time, { type: 'custom_tool_call_output', call_id, output: texts.map((text) => ({ text })) });
    const box = imported([
      header,
      completed({ status: 'failed', error: { message } }),
      item(2, { type: 'function_call', call_id: 'call_b2x', namespace: 'mcp__docs', name: 'find' }),
      item(3, { type: 'function_call_output', call_id: 'call_b2x', output: BLOCKED }),
      script(4, 'call_c3x', 'Script failed\n', `Script error:\n${BLOCKED}`),
      script(5, 'call_d4x', 'Script completed\n', `Script error:\n${BLOCKED}`),
    ]);
    expect(box.told()).toEqual(Array(3).fill('docs find rejected'));
  });

  test('listing or reading resources is no tool call', () => {
    const listing = completed({ server: 'codex', tool: 'list_mcp_resources' });
    expect(imported([header, listing, completed({ tool: 'read_mcp_resource' })]).told()).toEqual([]);
  });
});

describe('Gemini CLI', () => {
  const [header] = samples.gemini();
  const part = (response) => ({ functionResponse: { id: 'c1', response } });
  const reply = (status, response, name = 'find') => ({
    id: 'm1',
    type: 'gemini',
    timestamp: at(1),
    toolCalls: [{ id: 'c1', name: `mcp_docs_${name}`, status, result: response && [part(response)] }],
  });
  const wrapped = (text) => ({ output: `<untrusted_context>\n${text}\n</untrusted_context>` });

  test.each([
    ['rejected', reply('error', { error: 'Tool execution denied by policy.' })],
    ['rejected', reply('error', { error: 'Tool execution blocked: not here' })],
    ['empty', reply('success', wrapped(''))],
    ['empty', reply('success', wrapped('[]'))],
    ['soft_error', reply('success', wrapped('Error: no such page'))],
    ['ok', reply('success', wrapped(''), 'create_comment')],
  ])('a call is %s after %j', (outcome, message) => {
    expect(outcomes(imported([header, message]))).toEqual([outcome]);
  });

  test("a subagent's refused call does not stay unanswered", () => {
    const error = "Unauthorized tool call: 'mcp_docs_find' is not available to this agent.";
    const answer = { id: 'm2', type: 'user', timestamp: at(2), content: [part({ error })] };
    expect(imported([header, reply('scheduled'), answer]).told()).toEqual(['docs find rejected']);
  });
});

describe('OpenCode', () => {
  const session = (...states) => {
    const parts = states.map(([tool, state], n) => ({
      id: `prt_${n}`,
      type: 'tool',
      callID: `call_oc${n}x`,
      tool,
      state: { status: 'completed', time: { start: at(n), end: at(n + 1) }, ...state },
    }));
    return { ...samples.opencode(), messages: [{ info: { role: 'assistant' }, parts }] };
  };

  test('a call that a rule denied is rejected', () => {
    const error = 'The user has specified a rule which prevents you from using this specific tool call.';
    expect(outcomes(imported(session(['docs_find', { status: 'error', error }])))).toEqual(['rejected']);
  });

  test('a call to an unknown tool is listed', () => {
    const invalid = (tool) => [
      'invalid',
      { input: { tool, error: `Model tried to call unavailable tool '${tool}'.` } },
    ];
    const box = imported(session(invalid('docs_nope'), invalid('ghost_find'), invalid('shell')));
    expect(box.told()).toEqual(['docs nope error', '(unresolved) ghost_find error']);
    expect(anomalies(box)).toEqual(['unknown_tool', 'unknown_tool']);
  });

  test('calls made from a script count, each by itself', () => {
    const toolCalls = [
      { tool: '$codemode.search', status: 'completed' },
      { tool: 'docs.find', status: 'completed', input: { q: 1 } },
      { tool: 'docs.find', status: 'completed', input: { q: 1 } },
      { tool: 'docs.get', status: 'error' },
    ];
    const box = imported(session(['execute', { metadata: { toolCalls } }]));
    expect(box.told()).toEqual(['docs find ok', 'docs find ok', 'docs get error']);
  });
});

test("Copilot CLI's denied call is rejected, and its call to an unknown tool is listed", () => {
  const [header, , start, complete] = samples.copilot();
  const call = (n, data, error) => [
    { ...start, id: `event-${n}`, timestamp: at(n), data: { toolCallId: `call_cp${n}x`, ...data } },
    { ...complete, data: { toolCallId: `call_cp${n}x`, success: false, error } },
  ];
  const unknown = (n, toolName) =>
    call(n, { toolName }, { message: `Tool '${toolName}' does not exist.`, code: 'failure' });
  const box = imported([
    header,
    ...call(
      1,
      { toolName: 'docs-find', mcpServerName: 'docs' },
      { message: 'Denied by a hook', code: 'denied' },
    ),
    ...unknown(2, 'docs-nope'),
    ...unknown(3, 'ghost-find'),
    ...call(4, { toolName: 'an-extensions-tool' }, { message: 'down' }),
  ]);
  expect(box.told()).toEqual(['docs find rejected', 'docs nope error', '(unresolved) ghost-find error']);
});

test("Qwen Code's calls from a script count, and a subagent's count once", () => {
  const { ask, call, telemetry } = samples.qwenChat();
  const event = {
    function_name: 'mcp__docs__find',
    mcp_server_name: 'docs',
    success: true,
    duration_ms: 100,
  };
  const box = importing();
  box.write('in/agent.jsonl', jsonl(call(2, 'mcp__docs__find', {}, { output: 'found' })));
  const chat = [
    ask(0, 'go'),
    telemetry(1, { ...event, call_id: 'call_script:1', parent_call_id: 'call_script' }),
    telemetry(2.4, { ...event, call_id: 'call_qw2x', function_args: {}, prompt_id: 'q-1#agent#0' }),
  ];
  box.import(box.write('chat.jsonl', jsonl(chat)), `${box.home}/in`);
  expect(box.told()).toEqual(['docs find ok', 'docs find ok']);
});

test.each([
  [
    "AI_NoSuchToolError: Model tried to call unavailable tool 'docs__find'. Available tools: a, b",
    'error',
    true,
  ],
  ['AI_InvalidToolInputError: Invalid input for tool docs__find', 'rejected', undefined],
])("Cline's %j is not blamed on the server", (reason, outcome, unknown) => {
  const box = importing();
  const content = JSON.stringify({ error: `Tool call docs__find was rejected before execution: ${reason}` });
  const messages = [
    { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'docs__find', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content, is_error: true }] },
  ];
  box.import(box.write('s.messages.json', { version: 1, sessionId: 's', messages }));
  expect(box.imported().map((call) => [call.outcome, call.unknown_tool])).toEqual([[outcome, unknown]]);
  expect(box.storeText()).not.toContain('Available tools');
});
