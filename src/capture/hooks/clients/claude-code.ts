import { join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import type { CallEnding } from '../../transcripts/format.ts';
import {
  endingOfContent,
  endingOfError,
  claudeCode as format,
} from '../../transcripts/formats/claude-code.ts';
import { commonFields, type HookAdapter, permissionAnswer } from '../adapter.ts';

/** Cursor, VS Code and Copilot CLI also run the hooks in Claude Code's settings, and each adds one of these. */
const isFromAnotherClient = ({ cursor_version, timestamp, turn_id, mcp_server }: JsonObject) =>
  Boolean(cursor_version || (!mcp_server && (timestamp || turn_id)));

function endingOf({
  hook_event_name,
  tool_response,
  error,
  is_interrupt,
}: JsonObject): CallEnding | undefined {
  if (hook_event_name === 'PostToolUse') return endingOfContent(tool_response);
  if (hook_event_name !== 'PostToolUseFailure') return undefined;
  return is_interrupt ? { outcome: 'cancelled' } : endingOfError(error);
}

export const claudeCode: HookAdapter = {
  client: 'claude-code',
  format,

  read(payload) {
    const exposed = asString(payload.tool_name);
    if (!exposed?.startsWith('mcp__') || isFromAnotherClient(payload)) return undefined;
    const ending = endingOf(payload);
    if (!ending && payload.hook_event_name !== 'PreToolUse') return undefined;
    return {
      ...commonFields(payload),
      phase: ending ? 'after' : 'before',
      // `cwd` follows the agent's `cd`.
      project: process.env.CLAUDE_PROJECT_DIR || asString(payload.cwd),
      id: asString(payload.tool_use_id),
      name: { exposed, server: asString(asObject(payload.mcp_server).name) },
      unattended: payload.permission_mode === 'dontAsk' || process.env.CLAUDE_CODE_ENTRYPOINT === 'sdk-cli',
      ending,
    };
  },

  answer: permissionAnswer,
  subagentFolder: (transcript, conversation) => join(transcript, '..', conversation, 'subagents'),
};
