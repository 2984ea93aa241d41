// Qwen Code's chats, and its subagents' files. Their lines look like Claude Code's and hold Gemini's parts.
import { join } from 'node:path';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { qwenFolder } from '../../../model/clients/qwen.ts';
import type { CallEnding, Listener, TranscriptCall, TranscriptFormat } from '../format.ts';
import { realId } from '../ids.ts';
import { NO_OUTPUT, objectsIn, resultOf, textOf, withoutTagged } from './content.ts';
import { endingOfResponse } from './gemini.ts';
import { parseTime } from './time.ts';

// A subagent's own file says only in words why a call failed.
const WORDING = {
  rejected:
    /^Qwen Code requires permission to use|^Tool execution blocked|^Tool "[^"]*" (?:is denied|was blocked|requires user approval)|^\[Operation Cancelled\] Reason: User did not allow/,
  cancelled: /^\[Operation Cancelled\]/,
  noSuchTool: /^Tool "[^"]*" not found|^\[tool_call bridge refused\] Deferred tool \S+ is not registered/,
};
// The user's own turns have an empty middle part: `SESSION########TURN`.
const SUBAGENT_TURN = /^[^#]+#[^#]+#/;

/** A tool that is hidden until the model searches for it is called through the tool `tool_call`. */
function callOf(
  id: Json | undefined,
  name: Json | undefined,
  args: Json | undefined,
): TranscriptCall | undefined {
  const sent = name === 'tool_call' ? asObject(args) : { name, arguments: args };
  const exposed = asString(sent.name);
  return exposed ? { id: asString(id), key: realId(id), name: { exposed }, args: sent.arguments } : undefined;
}

export const endingOfQwenResponse = (response: JsonObject): CallEnding =>
  NO_OUTPUT.test(textOf(response.output)) ? { result: resultOf('') } : endingOfResponse(response, WORDING);

function readResult(record: JsonObject, { id, response }: JsonObject, listener: Listener): void {
  listener.end(asString(id), () => {
    const { errorType } = asObject(record.toolCallResult);
    const time = parseTime(record.timestamp);
    if (errorType === 'execution_denied') return { outcome: 'rejected', time };
    return { ...endingOfQwenResponse(asObject(response)), time };
  });
}

function endingOfEvent({ success, decision, error, error_type }: JsonObject): CallEnding {
  if (decision === 'reject' || error_type === 'execution_denied') return { outcome: 'rejected' };
  return success === true ? { outcome: 'ok' } : endingOfResponse({ error: error ?? 'failed' }, WORDING);
}

/** Only telemetry has the server's true key, and the calls that a script or a subagent made. */
function readTelemetry(event: JsonObject, listener: Listener): void {
  const server = asString(event.mcp_server_name);
  const call = callOf(event.call_id, event.function_name, event.function_args);
  if (!server || !call) return;
  if (!event.parent_call_id && !SUBAGENT_TURN.test(textOf(event.prompt_id))) {
    listener.rename(call.id, { server });
    return;
  }
  const ended = parseTime(event['event.timestamp']);
  listener.call({
    ...call,
    name: { ...call.name, server },
    time: ended && parseTime(ended - (Number(event.duration_ms) || 0)),
    ending: { ...endingOfEvent(event), time: ended },
  });
}

export const qwen: TranscriptFormat = {
  id: 'qwen',
  title: 'Qwen Code',
  client: 'qwen',
  locations: (machine) => [
    {
      path: join(machine.env.QWEN_RUNTIME_DIR || qwenFolder(machine), 'projects'),
      pattern: /\/(?:chats|subagents)\/.*\.jsonl$/,
    },
  ],

  recognises: ({ sessionId, message, systemPayload }) =>
    typeof sessionId === 'string' && (Array.isArray(asObject(message).parts) || isObject(systemPayload)),

  read(record, listener) {
    const time = parseTime(record.timestamp);
    const project = listener.conversation.project ?? asString(record.cwd);
    listener.enter({ id: asString(record.sessionId), project, began: time });
    readTelemetry(asObject(asObject(record.systemPayload).uiEvent), listener);
    const parts = objectsIn(asObject(record.message).parts);
    const isRequest = record.type === 'user' && (record.provenance ?? 'real_user') === 'real_user';
    if (isRequest && !record.isSidechain) listener.prompt(withoutTagged(textOf(parts), ['system-reminder']));
    for (const { functionCall, functionResponse } of parts) {
      const { id, name, args } = asObject(functionCall);
      const call = callOf(id, name, args);
      if (call) listener.call({ ...call, time });
      if (functionResponse) readResult(record, asObject(functionResponse), listener);
    }
  },
};
