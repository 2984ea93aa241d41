// Payloads of the shapes that the clients send, and a way to hand them to the built hook.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import { cli, sandbox } from '../../support/sandbox.ts';

const text = (words) => [{ type: 'text', text: words }];
const reported = (tool, error) =>
  `MCP tool '${tool}' reported tool error for function call: {"name":"${tool}","args":{}} with response: ${JSON.stringify([{ functionResponse: { response: { content: text(error), isError: true } } }])}`;
const common = ({ session, cwd, transcript, args }) => ({
  session_id: session,
  transcript_path: transcript,
  cwd,
  tool_input: args,
});

/** For each client, the payloads before a call, after one that worked, and after one that failed. */
const PAYLOADS = {
  'claude-code'(call) {
    const { server, tool, id, result, took = 12 } = call;
    const tool_name = `mcp__${server.replace(/[^\w-]/g, '_')}__${tool}`;
    const base = {
      ...common(call),
      tool_name,
      tool_use_id: id,
      mcp_server: { name: server, source: 'user' },
    };
    return {
      before: [{ ...base, hook_event_name: 'PreToolUse' }],
      ok: { ...base, hook_event_name: 'PostToolUse', tool_response: text(result), duration_ms: took },
      failed: { ...base, hook_event_name: 'PostToolUseFailure', error: result, duration_ms: took },
    };
  },
  codex(call) {
    const { server, tool, id, result } = call;
    const tool_name = `mcp__${server}__${tool}`.replace(/\W/g, '_');
    const base = { ...common(call), turn_id: 't1', tool_name, tool_use_id: id };
    return {
      before: [{ ...base, hook_event_name: 'PreToolUse' }],
      ok: { ...base, hook_event_name: 'PostToolUse', tool_response: { content: text(result) } },
    };
  },
  gemini(call) {
    const { server, tool, result } = call;
    const mcp_context = { server_name: server, tool_name: tool, command: 'server', args: [] };
    const base = { ...common(call), tool_name: `mcp_${server}_${tool}`, mcp_context };
    const after = (tool_response) => ({ ...base, hook_event_name: 'AfterTool', tool_response });
    return {
      before: [{ ...base, hook_event_name: 'BeforeTool' }],
      ok: after({ llmContent: [{ text: `<untrusted_context>\n${result}\n</untrusted_context>` }] }),
      failed: after({ llmContent: '', error: { message: reported(tool, result), type: 'mcp_tool_error' } }),
    };
  },
  'copilot-cli'({ session, cwd, server, tool, args, id, result }) {
    const base = { sessionId: session, cwd, toolName: `${server}-${tool}`, toolArgs: args };
    const sending = {
      sessionId: session,
      cwd,
      toolCallId: id,
      serverName: server,
      toolName: tool,
      arguments: args,
    };
    return {
      before: [base, sending],
      ok: { ...base, toolResult: { resultType: 'success', textResultForLlm: result } },
      failed: { ...base, error: result },
    };
  },
  qwen(call) {
    const { server, tool, id, result } = call;
    const base = {
      ...common(call),
      tool_name: `mcp__${server}__${tool}`,
      tool_use_id: 'toolu_1_x',
      tool_call_id: id,
    };
    return {
      before: [{ ...base, hook_event_name: 'PreToolUse' }],
      ok: { ...base, hook_event_name: 'PostToolUse', tool_response: { llmContent: [{ text: result }] } },
      failed: { ...base, hook_event_name: 'PostToolUseFailure', error: reported(tool, result) },
    };
  },
  cursor({
    session,
    cwd,
    transcript,
    server,
    tool,
    args,
    result,
    took = 12,
    named = { mcp_server_name: server },
  }) {
    const base = {
      ...{
        conversation_id: session,
        cursor_version: '2.4.0',
        workspace_roots: [cwd],
        transcript_path: transcript,
      },
      ...{ user_email: 'kim@example.com', tool_name: tool, tool_input: JSON.stringify(args) },
    };
    const result_json = JSON.stringify({ content: text(result), isError: false });
    return {
      before: [{ ...base, ...named, hook_event_name: 'beforeMCPExecution' }],
      ok: { ...base, hook_event_name: 'afterMCPExecution', result_json, duration: took },
      failed: {
        ...{ ...base, hook_event_name: 'postToolUseFailure', tool_name: `MCP:${tool}`, tool_input: args },
        ...{ error_message: result, failure_type: 'error' },
      },
    };
  },
  opencode({ session, cwd, server, tool, args, id, result }) {
    const base = {
      tool: `${server}_${tool}`,
      sessionID: session,
      callID: id,
      args,
      directory: cwd,
      servers: [server],
    };
    return {
      before: [{ ...base, phase: 'before' }],
      ok: { ...base, phase: 'after', result: { content: text(result) } },
      failed: { ...base, phase: 'after', error: result },
    };
  },
};

export const CLIENTS = Object.keys(PAYLOADS);

/** A sandbox in which one client has one conversation. */
export function hooked(client, box = sandbox()) {
  const session = randomUUID();
  const transcript = join(box.home, 'chats', `${session}.jsonl`);
  const command = ['hook', '--client', client];

  /** Returns the hook's answer, if it gave one. */
  function send(payload, options = {}) {
    const { status, stdout, stderr } = box.run(command, { input: JSON.stringify(payload), ...options });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return stdout ? JSON.parse(stdout) : undefined;
  }

  function newCall(fields = {}) {
    const call = {
      ...{ session, transcript, cwd: box.cwd, id: `call_${randomUUID().replaceAll('-', '')}` },
      ...{ server: 'notes', tool: 'save_note', args: { title: 'plan' }, result: 'saved', ...fields },
    };
    const payloads = PAYLOADS[client](call);
    return {
      ...call,
      payloads,
      start: (options?) => payloads.before.map((payload) => send(payload, options))[0],
      end: (how = 'ok', options?) => send(payloads[how], options),
    };
  }

  return {
    ...box,
    session,
    transcript,
    send,
    newCall,
    makeCall(fields = {}, options?) {
      const call = newCall(fields);
      call.start(options);
      call.end('ok', options);
      return call;
    },
    sendAtOnce: (payloads) =>
      Promise.all(
        payloads.map(
          (payload) =>
            new Promise((resolve) =>
              spawn(process.execPath, [cli, ...command], { env: box.env, cwd: box.cwd })
                .on('exit', resolve)
                .stdin.end(JSON.stringify(payload)),
            ),
        ),
      ),
    writeLines: (lines, file = transcript) =>
      box.write(file, lines.map((line) => `${JSON.stringify(line)}\n`).join('')),
  };
}

/** The two records that Claude Code writes for a call. */
export function claudeRecords({ session, cwd, id, server, tool, args, result }, more = {}) {
  const base = { sessionId: session, cwd, timestamp: new Date().toISOString(), ...more };
  const name = `mcp__${server.replace(/[^\w-]/g, '_')}__${tool}`;
  return [
    { ...base, type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input: args }] } },
    {
      ...base,
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: id, content: text(result) }] },
    },
  ];
}
