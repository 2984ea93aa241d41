import { join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../../base/json.ts';
import type { CallEnding } from '../../transcripts/format.ts';
import { endingOfQwenResponse, qwen as format } from '../../transcripts/formats/qwen.ts';
import { commonFields, type HookAdapter, permissionAnswer } from '../adapter.ts';

function endingOf({
  hook_event_name,
  tool_response,
  error,
  is_interrupt,
}: JsonObject): CallEnding | undefined {
  if (hook_event_name === 'PostToolUse')
    return endingOfQwenResponse({ output: asObject(tool_response).llmContent ?? '' });
  if (hook_event_name !== 'PostToolUseFailure') return undefined;
  return is_interrupt ? { outcome: 'cancelled' } : endingOfQwenResponse({ error: error || 'failed' });
}

export const qwen: HookAdapter = {
  client: 'qwen',
  format,

  read(payload) {
    const exposed = asString(payload.tool_name);
    if (!exposed?.startsWith('mcp__')) return undefined;
    const ending = endingOf(payload);
    if (!ending && payload.hook_event_name !== 'PreToolUse') return undefined;
    return {
      ...commonFields(payload),
      phase: ending ? 'after' : 'before',
      // Its `tool_use_id` is made up for the hooks, and is in no transcript.
      id: asString(payload.tool_call_id),
      name: { exposed },
      ending,
    };
  },

  answer: permissionAnswer,
  subagentFolder: (transcript, conversation) => join(transcript, '..', '..', 'subagents', conversation),
};
