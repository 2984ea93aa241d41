// Written from Cursor's documentation. Older versions give a server's URL or command in place of its name.
import { join } from 'node:path';
import { asArray, asString, isObject, type JsonObject } from '../../../base/json.ts';
import { toolResult } from '../../../model/result.ts';
import type { CallEnding } from '../../transcripts/format.ts';
import { argsOf, parseIfJson, resultOf } from '../../transcripts/formats/content.ts';
import { cursor as format } from '../../transcripts/formats/cursor.ts';
import type { HookAdapter, HookEvent } from '../adapter.ts';

const MCP_MARK = /^MCP:/;

function endingOfResult({ result_json }: JsonObject): CallEnding {
  const value = parseIfJson(result_json);
  const isMcpResult = isObject(value) && (Array.isArray(value.content) || 'isError' in value);
  return { result: isMcpResult ? toolResult(value) : resultOf(result_json) };
}

function endingOfFailure({ failure_type, error_message, is_interrupt }: JsonObject): CallEnding {
  if (failure_type === 'permission_denied') return { outcome: 'rejected' };
  return is_interrupt ? { outcome: 'cancelled' } : { result: resultOf(error_message, true) };
}

export const cursor: HookAdapter = {
  client: 'cursor',
  format,

  read(payload) {
    const { hook_event_name: event, duration } = payload;
    const tool = asString(payload.tool_name);
    if (!tool) return undefined;
    const call: HookEvent = {
      phase: 'before',
      conversation: asString(payload.conversation_id),
      project: asString(asArray(payload.workspace_roots)[0]),
      transcript: asString(payload.transcript_path),
      account: asString(payload.user_email),
      name: { server: asString(payload.mcp_server_name), tool: tool.replace(MCP_MARK, ''), isMcp: true },
      args: argsOf(payload.tool_input).args,
      launch: asString(payload.mcp_server_url ?? payload.url ?? payload.command)?.split(' '),
      durationMs: typeof duration === 'number' ? duration : undefined,
    };
    if (event === 'beforeMCPExecution') return call;
    if (event === 'afterMCPExecution') {
      const ending = endingOfResult(payload);
      // A failure may come with both of its events, in either order.
      return { ...call, phase: 'after', ending, mayRepeat: ending.result?.flagged };
    }
    if (event !== 'postToolUseFailure' || !MCP_MARK.test(tool)) return undefined;
    return { ...call, phase: 'after', ending: endingOfFailure(payload), mayRepeat: true };
  },

  answer: ({ action, sentence }) => ({
    permission: action === 'ask' ? 'ask' : 'deny',
    user_message: sentence,
    agent_message: sentence,
  }),
  subagentFolder: (transcript) => join(transcript, '..', 'subagents'),
};
