// All that the reader must know to go on from some point in a transcript. A state is never changed in place, since
// each call and each checkpoint keeps the one that it was made with.
import type { ConversationInfo, TranscriptCall } from './format.ts';
import { digest, type Fingerprinter, isRandom, realId, uniqueIdOf } from './ids.ts';

export const MAX_PATH_LENGTH = 1024;
const MAX_HASHED_TEXT = 1000;

export interface ReadState {
  conversation: ConversationInfo;
  /** A fingerprint of the conversation so far, which identifies calls that have neither id nor time. */
  history: string;
  /** The history at the first call, which identifies a conversation that has no id. */
  firstCall?: string;
  /** How many calls there have been. */
  calls?: number;
  /** The pointer to the user's latest request. */
  promptAt?: string;
  /** Where that request only agrees, as "yes, go ahead" does: the pointers to the requests that led up to it. */
  leadUpAt?: string[];
  /** The time of the latest call, and how many calls before it had that time too. */
  time?: number;
  ties?: number;
  /** Some call so far had a time of its own. */
  timed?: boolean;
}

export function sessionOf({
  conversation: { id, project, client },
  firstCall,
}: ReadState): string | undefined {
  return id || (firstCall && digest(firstCall, project, client));
}

export function afterEntering(state: ReadState, given: ConversationInfo): ReadState {
  const { conversation } = state;
  const id = realId(given.id);
  const isAnother = conversation.id !== undefined && id !== undefined && id !== conversation.id;
  const before = isAnother ? {} : conversation;
  const entered = {
    id: id ?? before.id,
    thread: given.thread === '' ? '' : (realId(given.thread) ?? before.thread),
    project: given.project?.slice(0, MAX_PATH_LENGTH) ?? before.project,
    client: given.client ?? before.client,
    began: before.began ?? given.began,
    subagent: given.subagent ?? before.subagent,
  };
  return { ...state, conversation: entered, promptAt: isAnother ? undefined : state.promptAt };
}

/** The state after a text, which tells apart conversations that have no ids. */
export const afterText = (state: ReadState, text: string, fingerprint: Fingerprinter): ReadState => ({
  ...state,
  history: fingerprint(state.history, text.slice(0, MAX_HASHED_TEXT)),
});

/** A call without a time comes a millisecond after what went before, or else when the file last changed. */
function guessTime({ time = 0, timed, conversation }: ReadState, modified: number): number {
  return Math.max(time + 1, conversation.began ?? (timed ? 0 : modified));
}

/** The state after a call. Its `history` identifies the call, from the strongest evidence that there is. */
export function afterCall(
  state: ReadState,
  call: TranscriptCall,
  modified: number,
  fingerprint: Fingerprinter,
): ReadState & { time: number } {
  const { conversation, history, firstCall, promptAt, leadUpAt, calls = 0 } = state;
  const time = call.time ?? guessTime(state, modified);
  const ties = time === state.time ? (state.ties ?? 0) + 1 : 0;
  const timed = state.timed || call.time !== undefined;
  const unique = uniqueIdOf(call);
  const args = call.args ?? {};
  let id: string;
  if (unique) id = isRandom(unique) ? digest(unique, '') : fingerprint(unique, args);
  else if (call.key && conversation.id)
    id = fingerprint(conversation.thread || conversation.id, call.key, args);
  else {
    const { exposed, server, tool } = call.name;
    const when = call.time === undefined ? history : [time, ties];
    id = fingerprint(conversation.id, when, call.id, exposed, server, tool, args);
  }
  return {
    conversation,
    history: id,
    firstCall: firstCall ?? id,
    calls: calls + 1,
    promptAt,
    leadUpAt,
    time,
    ties,
    timed,
  };
}
