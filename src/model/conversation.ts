// A conversation is a user's chat with a client, together with its subagents. It is not a wrapper's session: a
// conversation uses many wrappers, and a wrapper can outlive many conversations. The index lists them in a view.
import type { CallRecord } from './call.ts';
import type { ObservationSource } from './observation.ts';

/**
 * The conversation that one record names. A transcript's `session` is the conversation, while its
 * `conversation_id` may be that of a subagent. A wrapper's `session` is only its own run.
 */
export function conversationIdIn(record: CallRecord, source: ObservationSource): string | null {
  const ids = source === 'wire' ? [record.conversation_id] : [record.session, record.conversation_id];
  return ids.find((id) => typeof id === 'string' && id !== '') ?? null;
}
