import type { CallRecord } from '../record/call.ts';
import { asObject, asString, type JsonObject } from '../record/json.ts';

const MAX_ID_LENGTH = 200;
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

const CALL_ID_KEYS = ['claudecode/toolUseId', 'callId', 'agent-tool-call-request-id'];
const CONVERSATION_KEYS = ['vscode.conversationId', 'threadId', 'agent-session-id'];
const conversationOfProcess = process.env.CLAUDE_CODE_SESSION_ID ?? process.env.COPILOT_AGENT_SESSION_ID;

const firstOf = (meta: JsonObject, keys: string[]) =>
  keys.map((key) => asString(meta[key])).find((id) => id && id.length <= MAX_ID_LENGTH);

/** The ids by which a client knows a call, which later join it with the client's transcript. */
export function clientIds(
  params: JsonObject,
): Pick<CallRecord, 'client_call_id' | 'conversation_id' | 'traceparent'> | undefined {
  if (!params._meta) return conversationOfProcess ? { conversation_id: conversationOfProcess } : undefined;
  const meta = asObject(params._meta);
  const codexTurn = asObject(meta['x-codex-turn-metadata']);
  const traceparent = asString(meta.traceparent);
  return {
    client_call_id: firstOf(meta, CALL_ID_KEYS),
    conversation_id:
      firstOf(meta, CONVERSATION_KEYS) ??
      firstOf(codexTurn, ['thread_id', 'session_id']) ??
      conversationOfProcess,
    traceparent: traceparent && TRACEPARENT.test(traceparent) ? traceparent : undefined,
  };
}
