// One small invented conversation in each format.
import { at, claude, jsonl, toolu } from './support.ts';

const ms = (seconds) => Date.parse(at(seconds));
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const ASK = 'Look it up in docs';

export const claudeCode = () => {
  const { ask, call, record, use, result } = claude();
  return [
    record('summary', 0, {}),
    ask(0, `<ide_selection>wiki</ide_selection>${ASK}`),
    ...call(1, toolu(1), 'mcp__docs__find', { q: 1 }),
    ...call(2, toolu(2), 'Read', {}),
    ask(2, '[Request interrupted by user]'),
    use(3, toolu(3), 'mcp__plugin_a_wiki__find'),
    record('progress', 3, {
      toolUseID: toolu(3),
      data: { type: 'mcp_progress', serverName: 'plugin:a:wiki', toolName: 'find' },
    }),
    result(4, toolu(3), 'down', true),
    ...call(
      5,
      toolu(4),
      'mcp__plugin_a_wiki__find',
      {},
      "The user doesn't want to proceed with this tool use.",
      true,
    ),
  ];
};

export const codex = () => {
  const line = (time, type, payload) => ({ timestamp: at(time), type, payload });
  const begin = (time, call_id, namespace, name) =>
    line(time, 'response_item', { type: 'function_call', call_id, namespace, name, arguments: '{"q":1}' });
  const output = (time, call_id, words) =>
    line(time, 'response_item', { type: 'function_call_output', call_id, output: words });
  const invocation = { server: 'my-docs', tool: 'find-page', arguments: { q: 1 } };
  const item = {
    type: 'McpToolCall',
    id: 'call_c3x',
    server: 'wiki',
    tool: 'find',
    status: 'failed',
    error: { message: 'down' },
    duration: { secs: 2, nanos: 0 },
  };
  return [
    line(0, 'session_meta', { id: 'thread-1', cwd: '/work/app' }),
    line(0, 'event_msg', { type: 'user_message', message: 'Look it up in my-docs' }),
    line(0, 'response_item', {
      type: 'tool_search_output',
      tools: [{ name: 'mcp__my_docs', tools: [{ name: 'find_page' }] }],
    }),
    begin(1, 'call_a1x', 'mcp__my_docs', 'find_page'),
    line(2, 'event_msg', {
      type: 'mcp_tool_call_end',
      call_id: 'call_a1x',
      invocation,
      result: { Ok: text('found') },
    }),
    output(2, 'call_a1x', 'found'),
    begin(3, 'call_b2x', 'mcp__my_docs', 'find_page'),
    output(4, 'call_b2x', 'user rejected MCP tool call'),
    begin(4, 'call_shell', undefined, 'exec_command'),
    line(7, 'event_msg', { type: 'item_completed', item }),
  ];
};

const geminiCall = (n, status, response) => ({
  id: `mcp_docs_find-${ms(n)}-abcdef012`,
  name: 'mcp_docs_find',
  displayName: 'find (docs MCP Server)',
  args: { q: n },
  status,
  timestamp: at(n + 1),
  result: response && [{ functionResponse: { response } }],
});
const geminiReply = (...toolCalls) => ({ id: 'm2', type: 'gemini', timestamp: at(2), toolCalls });
const geminiHeader = { sessionId: 'g-1', projectHash: 'abc', startTime: at(0) };
const geminiAsk = { id: 'm1', type: 'user', content: [{ text: ASK }] };
const geminiDone = geminiReply(
  geminiCall(1, 'success', { output: 'found' }),
  geminiCall(3, 'error', { error: 'down' }),
  geminiCall(5, 'cancelled', { error: '[Operation Cancelled] Reason: User did not allow tool call' }),
  { id: 'x', name: 'read_file', displayName: 'ReadFile', status: 'success' },
);
export const geminiDocument = () => ({ messages: [geminiAsk, geminiDone], ...geminiHeader });
export const gemini = () => [
  geminiHeader,
  geminiAsk,
  geminiReply(geminiCall(1, 'executing')),
  geminiDone,
  { $rewindTo: 'm1' },
  { $set: { messages: [geminiAsk, geminiDone] } },
];

const part = (n, tool, state) => ({
  id: `prt_${n}`,
  type: 'tool',
  callID: `call_oc${n}x`,
  tool,
  state: { input: { q: n }, time: { start: ms(n), end: ms(n + 1) }, ...state },
});
export const opencode = () => ({
  info: { id: 'ses_1', directory: '/work/app', time: { created: ms(0) } },
  messages: [
    { info: { role: 'user' }, parts: [{ id: 'prt_0', type: 'text', text: ASK }] },
    {
      info: { role: 'assistant' },
      parts: [
        part(1, 'docs_find', { status: 'completed', output: 'found' }),
        part(2, 'apply_patch', { status: 'completed', output: 'done' }),
        part(3, 'docs_find', { status: 'error', error: 'down' }),
        part(5, 'docs_find', {
          status: 'error',
          error: 'The user rejected permission to use this specific tool call.',
        }),
      ],
    },
  ],
});

export const copilot = () => {
  const event = (time, type, data) => ({ type, data, id: `event-${time}`, timestamp: at(time) });
  const call = (time, ending) => [
    event(time, 'tool.execution_start', {
      toolCallId: 'call_0',
      toolName: 'docs-find',
      mcpServerName: 'docs',
      mcpToolName: 'find',
      arguments: { q: 1 },
    }),
    event(time + 1, 'tool.execution_complete', { toolCallId: 'call_0', ...ending }),
  ];
  return [
    event(0, 'session.start', { sessionId: 'c-1', context: { cwd: '/work/app' } }),
    event(0, 'user.message', { content: ASK }),
    ...call(1, { success: true, result: { content: 'found' } }),
    ...call(3, { success: false, error: { message: 'down' } }),
    ...call(5, { success: false, error: { message: 'no', code: 'rejected' } }),
    event(7, 'tool.execution_start', { toolCallId: 'call_1', toolName: 'bash' }),
  ];
};

export const cursor = () => {
  const use = (name, input) => ({ type: 'tool_use', name, input });
  const find = use('CallMcpTool', { server: 'user-docs', toolName: 'find', arguments: { q: 1 } });
  return [
    { role: 'user', message: text(`<attached_files>wiki</attached_files><user_query>${ASK}</user_query>`) },
    {
      role: 'assistant',
      message: {
        content: [
          find,
          find,
          use('Shell', {}),
          use('CallDynamicTool', { namespace: 'wiki', toolName: 'find' }),
        ],
      },
    },
  ];
};

export const responses = () => ({
  input: [{ role: 'user', content: ASK }],
  output: [
    { type: 'mcp_list_tools', server_label: 'wiki', tools: [{ name: 'find', input_schema: {} }] },
    { type: 'mcp_approval_request', id: 'mcpr_1', server_label: 'docs', name: 'find' },
    {
      type: 'mcp_call',
      id: 'mcp_1',
      server_label: 'docs',
      name: 'find',
      arguments: '{"q":1}',
      output: 'found',
    },
    {
      type: 'mcp_call',
      id: 'mcp_2',
      server_label: 'docs',
      name: 'find',
      arguments: '{',
      error: { message: 'down' },
    },
  ],
});

export const plain = () => [
  {
    ts: at(1),
    server_name: 'docs',
    tool_name: 'find',
    args_summary: { q: 1 },
    outcome: 'ok',
    duration_ms: 1000,
  },
  {
    timestamp: ms(3) / 1000,
    server_name: 'docs',
    tool_name: 'find',
    args_summary: "{'q': 3, 'password': 'hunter22'}",
  },
  {
    ts: '2026-06-01 12:00:05+02',
    server_name: 'wiki',
    tool_name: 'find',
    args_summary: '{"q": 5}',
    error: 'down',
  },
];

export function desktop(combined = false) {
  const line = (time, from, body) =>
    `${at(time)} ${combined ? '[info] [docs]' : '[docs] [info]'} Message from ${from}: ${typeof body === 'string' ? body : JSON.stringify(body)} { metadata: undefined }\n`;
  const call = (time, id) =>
    line(time, 'client', {
      method: 'tools/call',
      params: { name: 'find', arguments: { q: 1 } },
      jsonrpc: '2.0',
      id,
    });
  return [
    '[42] a line of stderr\n',
    line(0, 'server', { id: 1, result: { tools: [{ name: 'find' }, { name: 'get' }] } }),
    call(1, 4),
    line(2, 'server', { id: 4, result: text('found') }),
    call(3, 4),
    line(4, 'server', { id: 4, error: { code: -32603, message: 'down' } }),
    call(5, 5),
    line(6, 'client', { method: 'prompts/list', id: 5 }),
    line(6, 'server', { id: 5, result: {} }),
    line(
      7,
      'client',
      '{"method":"tools/call","params":{"name":"get","arguments":{"q":"lo...[900 chars truncated]...":1}},"jsonrpc":"2.0","id":6}',
    ),
    line(8, 'client', { method: 'notifications/cancelled', params: { requestId: 6 } }),
    line(9, 'client', 'method="tools/call" id=7 params'),
    line(10, 'server', 'id=7 result(1 blocks)'),
  ].join('');
}

export function cline(idOf = (n) => `call_cl${n}x`) {
  const message = (role, time, ...content) => ({ id: `m${role}${time}`, role, content, ts: ms(time) });
  const call = (time, name, body, is_error) => [
    message('assistant', time, { type: 'tool_use', id: idOf(time), name, input: { q: time } }),
    message('user', time + 0.5, {
      type: 'tool_result',
      tool_use_id: idOf(time),
      content: JSON.stringify(body),
      is_error,
    }),
  ];
  return {
    version: 1,
    updated_at: at(9),
    agent: 'lead',
    sessionId: '1780308000000_abcde',
    messages: [
      message('user', 0, { type: 'text', text: `<user_input mode="act">${ASK}</user_input>` }),
      ...call(1, 'docs__find', text('found')),
      ...call(2, 'read_files', ['a']),
      ...call(3, 'docs__find', { ...text('down'), isError: true }),
      ...call(5, 'docs__find', { error: 'Tool "docs__find" is disabled by policy' }, true),
    ],
  };
}

export function clineTask() {
  const say = (time, say, text) => ({ ts: ms(time), type: 'say', say, text });
  const ask = (time, type = 'use_mcp_tool') => ({
    ts: ms(time),
    type: 'ask',
    ask: 'use_mcp_server',
    text: JSON.stringify({ type, serverName: 'docs', toolName: 'find', arguments: `{"q":${time}}` }),
  });
  return [
    say(0, 'task', ASK),
    ask(1),
    say(1.1, 'mcp_server_request_started'),
    say(2, 'mcp_server_response', 'found'),
    say(2.1, 'api_req_started', '{}'),
    { ...say(3, 'use_mcp_server'), text: ask(3).text },
    say(4, 'mcp_server_response', 'Error:\ndown'),
    ask(5),
    say(6, 'api_req_started', '{}'),
    ask(7, 'access_mcp_resource'),
    say(8, 'mcp_server_response', 'a resource'),
  ];
}

/** Lines of one Qwen Code chat. */
export function qwenChat(cwd = '/work/app') {
  const line = (type, time, rest) => ({ sessionId: 'q-1', timestamp: at(time), type, cwd, ...rest });
  const says = (type, time, part, rest) => line(type, time, { message: { parts: [part] }, ...rest });
  const telemetry = (time, uiEvent) =>
    line('system', time, {
      subtype: 'ui_telemetry',
      systemPayload: { uiEvent: { 'event.timestamp': at(time), ...uiEvent } },
    });
  const call = (time, name, args, response, toolCallResult) => [
    says('assistant', time, { functionCall: { id: `call_qw${time}x`, name, args } }),
    says(
      'tool_result',
      time + 0.5,
      { functionResponse: { id: `call_qw${time}x`, response } },
      { toolCallResult },
    ),
  ];
  return { ask: (time, text) => says('user', time, { text }), telemetry, call };
}

export function qwen() {
  const { ask, telemetry, call } = qwenChat();
  const [bridged, found] = call(
    1,
    'tool_call',
    { name: 'mcp__docs__find', arguments: { q: 1 } },
    { output: 'found' },
  );
  const answer = JSON.stringify([{ functionResponse: { response: text('down') } }]);
  const error = `MCP tool 'find' reported tool error for function call: {"args":{"q":3}} with response: ${answer}`;
  return [
    ask(0, ASK),
    bridged,
    telemetry(1.4, {
      call_id: 'call_qw1x',
      function_name: 'mcp__docs__find',
      mcp_server_name: 'docs',
      prompt_id: 'q-1########0',
    }),
    found,
    ...call(2, 'read_file', {}, { output: 'a' }),
    ...call(3, 'mcp__docs__find', { q: 3 }, { error }),
    ...call(5, 'mcp__docs__find', { q: 5 }, { error: 'Not here.' }, { errorType: 'execution_denied' }),
  ];
}

export const continueCall = (id, name, args, status, content, tool) => ({
  message: { role: 'assistant', content: '' },
  toolCallStates: [
    {
      toolCallId: id,
      toolCall: { function: { name, arguments: JSON.stringify(args) } },
      status,
      output: [{ content }],
      tool,
    },
  ],
});

export const continueCli = () => ({
  sessionId: 'cn-1',
  workspaceDirectory: '/work/app',
  history: [
    { message: { role: 'user', content: ASK } },
    continueCall('call_0', 'find', { q: 1 }, 'done', JSON.stringify(text('found').content)),
    continueCall('call_0', 'Read', {}, 'done', 'a'),
    continueCall('call_0', 'find', { q: 3 }, 'errored', 'Error executing tool find: down'),
    continueCall('call_0', 'find', { q: 5 }, 'canceled', 'Permission denied by user'),
  ],
});

export function continueEditor() {
  const tool = { uri: 'mcp://docs-id/find', group: 'docs', originalFunctionName: 'find' };
  return {
    sessionId: 'cn-2',
    workspaceDirectory: 'file:///work/my%20app',
    history: [
      { message: { role: 'user', content: [{ type: 'text', text: ASK }] } },
      continueCall('call_cn1x', 'docs_find', { q: 1 }, 'done', 'found', tool),
      continueCall('call_cn2x', 'read_file', {}, 'done', 'a', { group: 'Built-In' }),
      continueCall('call_cn3x', 'docs_find', { q: 3 }, 'errored', 'down', tool),
      continueCall('call_cn5x', 'docs_find', { q: 5 }, 'canceled', '', tool),
    ],
  };
}

export const vscodePart = (n, rest) => ({
  kind: 'toolInvocationSerialized',
  toolId: 'mcp_docs_server_find',
  toolCallId: `0b9c6a5e-3f1d-4c7a-9e2b-${String(n).padStart(12, '0')}`,
  source: { type: 'mcp', label: 'docs', serverLabel: 'Docs Server' },
  toolSpecificData: { kind: 'input', rawInput: { q: n } },
  isComplete: true,
  ...rest,
});
const vscodeResult = (value, isError) => ({
  isConfirmed: { type: 4 },
  resultDetails: { output: [{ type: 'embed', isText: true, value }], isError },
});
const vscodeResponse = [
  vscodePart(1, vscodeResult('found', false)),
  vscodePart(2, { toolId: 'copilot_readFile', source: { type: 'internal' }, ...vscodeResult('a') }),
  vscodePart(3, vscodeResult('down', true)),
  vscodePart(5, { isConfirmed: { type: 0 } }),
];
const vscodeRequest = { requestId: 'request_1', timestamp: ms(0), message: { text: ASK } };
export const vscodeDocument = (response = vscodeResponse) => ({
  version: 3,
  responderUsername: 'Copilot',
  requests: [{ ...vscodeRequest, response }],
  sessionId: 'vs-1',
  creationDate: ms(-60),
});
export const vscode = () => [
  { kind: 0, v: { ...vscodeDocument(), requests: [] } },
  { kind: 2, k: ['pendingRequests'], v: [{ ...vscodeRequest, message: { text: 'Not sent yet' } }] },
  { kind: 2, k: ['requests'], v: [{ ...vscodeRequest, response: [vscodePart(1)] }] },
  { kind: 2, k: ['requests', 0, 'response'], i: 0, v: vscodeResponse },
  { kind: 1, k: ['requests', 0, 'result'], v: { timings: {} } },
  { kind: 3, k: ['customTitle'] },
  // The user undoes the turn.
  { kind: 2, k: ['requests'], i: 0 },
];

/** Every sample as the text of a file. */
export const texts = () => ({
  'claude-code': jsonl(claudeCode()),
  codex: jsonl(codex()),
  gemini: jsonl(gemini()),
  'gemini-document': JSON.stringify(geminiDocument(), null, 2),
  opencode: JSON.stringify(opencode(), null, 2),
  copilot: jsonl(copilot()),
  cursor: jsonl(cursor()),
  responses: JSON.stringify(responses()),
  plain: jsonl(plain()),
  desktop: desktop(),
  cline: JSON.stringify(cline(), null, 2),
  'cline-task': JSON.stringify(clineTask()),
  qwen: jsonl(qwen()),
  'continue-cli': JSON.stringify(continueCli(), null, 2),
  'continue-editor': JSON.stringify(continueEditor(), null, 2),
  vscode: jsonl(vscode()),
  'vscode-document': JSON.stringify(vscodeDocument(), null, 2),
});
