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
});
