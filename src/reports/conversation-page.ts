import { justAfter } from '../base/times.ts';
import type { Filters } from '../model/filters.ts';
import { callsAfter } from './calls.ts';
import { type Conversation, queryConversation } from './conversations.ts';
import type { Index, Lookups, Stores } from './lookups.ts';

export interface ConversationPage {
  /** Its figures are those of this page. */
  conversation: Conversation;
  /** The time from which the next page starts, if there is one. */
  next?: string;
}

/**
 * About the first `most` calls of a conversation, which has no limit to its length. Calls of one millisecond stay
 * together, because pages are cut by time.
 */
export async function queryConversationPage(
  index: Index,
  stores: Stores,
  filters: Filters & { session: string },
  most: number,
  lookups: Lookups,
): Promise<ConversationPage> {
  const { session, ...others } = filters;
  const last = callsAfter(index, filters, undefined, most)[most - 1];
  const next = last && callsAfter(index, { ...filters, since: justAfter(last.ts) }, undefined, 1)[0]?.ts;
  const conversation = await queryConversation(
    index,
    stores,
    session,
    { ...others, until: next ?? others.until },
    lookups,
  );
  return { conversation, next };
}
