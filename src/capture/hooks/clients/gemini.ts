// Gemini CLI gives a call no id, so its two events are paired by the tool and the arguments.
import { join } from 'node:path';
import { asArray, asObject, asString } from '../../../base/json.ts';
import { endingOfResponse, gemini as format, WORDING } from '../../transcripts/formats/gemini.ts';
import { commonFields, type HookAdapter, type HookEvent } from '../adapter.ts';

export const gemini: HookAdapter = {
  client: 'gemini',
  format,

  read(payload) {
    const { server_name, tool_name, command, args, url } = asObject(payload.mcp_context);
    const [exposed, server] = [asString(payload.tool_name), asString(server_name)];
    if (!server && !exposed?.startsWith('mcp_')) return undefined;
    const call: HookEvent = {
      ...commonFields(payload),
      phase: 'before',
      name: { exposed, server, tool: asString(tool_name) },
      launch: [url ?? command, ...asArray(args)].flatMap((word) => asString(word) ?? []),
    };
    if (payload.hook_event_name === 'BeforeTool') return call;
    if (payload.hook_event_name !== 'AfterTool') return undefined;
    const { llmContent = '', error = null } = asObject(payload.tool_response);
    const response = { output: llmContent, error: asObject(error).message ?? error };
    return { ...call, phase: 'after', ending: endingOfResponse(response, WORDING) };
  },

  // The user is shown `systemMessage`, and the model `reason`.
  answer: ({ sentence }) => ({ decision: 'deny', reason: sentence, systemMessage: sentence }),
  subagentFolder: (transcript, conversation) => join(transcript, '..', conversation),
};
