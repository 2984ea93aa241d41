// The contract between a client's hooks and the rest. An adapter reads the client's payload as a `HookEvent`, and
// words the guard's objection as the client wants it. To add a client, write one and list it in clients/index.ts.
import { asString, type JsonObject } from '../../base/json.ts';
import type { CallEnding, TranscriptCall, TranscriptFormat } from '../transcripts/format.ts';

/** What one payload says about an MCP call. Each event repeats the call's name and arguments. */
export interface HookEvent extends Pick<TranscriptCall, 'id' | 'name' | 'args'> {
  /** Only `before` can stop a call. Copilot CLI has `sending` as well, once the call is approved. */
  phase: 'before' | 'sending' | 'after';
  /** A subagent gives its parent's. */
  conversation?: string;
  /** The client's id for a subagent's part of the conversation. */
  thread?: string;
  project?: string;
  transcript?: string;
  /** Who is signed in to the client. */
  account?: string;
  /** The server's URL, or its command and arguments, which may hold secrets. */
  launch?: string[];
  /** Servers that the client has, whether or not a config shows them. */
  servers?: string[];
  /** The user's latest request. It is never stored. */
  request?: string;
  /** Nobody is there to answer a question, as in a headless run. */
  unattended?: boolean;
  ending?: CallEnding;
  durationMs?: number;
  /** Another event may have reported this ending, so it counts only for a call that is still open. */
  mayRepeat?: boolean;
}

export interface Objection {
  action: 'ask' | 'refuse';
  sentence: string;
}

export interface HookAdapter {
  /** The id of the client's profile. */
  client: string;
  /** The format of its transcripts, if they are lines whose last few can be read alone. */
  format?: TranscriptFormat;
  /** Undefined for another event, one of the client's own tools, or another client's payload. */
  read(payload: JsonObject): HookEvent | undefined;
  answer(objection: Objection): JsonObject;
  /** The folder that holds the transcripts of a conversation's subagents. */
  subagentFolder?(transcript: string, conversation: string): string;
}

/** The fields that Claude Code introduced, and that several clients have copied. */
export const commonFields = (payload: JsonObject) => ({
  conversation: asString(payload.session_id),
  project: asString(payload.cwd),
  transcript: asString(payload.transcript_path),
  args: payload.tool_input,
  durationMs: typeof payload.duration_ms === 'number' ? payload.duration_ms : undefined,
});

/** The answer that goes with those fields. */
export const permissionAnswer = ({ action, sentence }: Objection): JsonObject => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: action === 'ask' ? 'ask' : 'deny',
    permissionDecisionReason: sentence,
  },
});
