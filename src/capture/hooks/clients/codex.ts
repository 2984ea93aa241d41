// Codex names no server, and sends no event after a call that failed. Its transcript has both.
import { asString, isObject } from '../../../base/json.ts';
import { toolResult } from '../../../model/result.ts';
import { codex as format } from '../../transcripts/formats/codex.ts';
import { resultOf } from '../../transcripts/formats/content.ts';
import { commonFields, type HookAdapter, permissionAnswer } from '../adapter.ts';

export const codex: HookAdapter = {
  client: 'codex',
  format,

  read(payload) {
    const { hook_event_name, tool_response: response } = payload;
    const exposed = asString(payload.tool_name);
    if (!exposed?.startsWith('mcp__')) return undefined;
    const call = { ...commonFields(payload), id: asString(payload.tool_use_id), name: { exposed } };
    if (hook_event_name === 'PreToolUse') return { ...call, phase: 'before' };
    if (hook_event_name !== 'PostToolUse') return undefined;
    const result = isObject(response) ? toolResult(response) : resultOf(response);
    return { ...call, phase: 'after', ending: { result } };
  },

  answer: permissionAnswer,
};
