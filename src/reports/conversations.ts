// The conversations in which tools were called, and the story of one.
import { UserError } from '../base/errors.ts';
import { justAfter } from '../base/times.ts';
import { CONVERSATION } from '../index/calls/schema.ts';
import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf } from '../index/filters.ts';
import { HAS_FAILED } from '../index/schema.ts';
import { type Stores, storeOptions } from '../index/stores.ts';
import type { Filters } from '../model/filters.ts';
import { allCalls, callsAfter } from './calls.ts';
import { type Explanation, queryRequest, readRequest, withVerdict } from './explain.ts';
import { expandSessionId } from './ids.ts';
import type { Lookups } from './lookups.ts';

/** Its times and figures are those of the calls that match the filters. */
export interface ConversationSummary {
  id: string;
  client: string | null;
  project: string | null;
  started: string;
  ended: string;
  calls: number;
  errors: number;
  /** The calls that are `wrong` or `suspect`. */
  flagged: number;
}

/** A request and the calls that followed it. `request` is null where no source recorded one. */
export interface Turn {
  request: Explanation['prompt'];
  calls: Explanation['call'][];
}

export interface Conversation extends ConversationSummary {
  turns: Turn[];
}

// Every time has 24 characters, so a number appended to it lets min() find the first call.
const SUMMARIES = `
  SELECT id, coalesce(client_id, client) AS client, project, started, ended, calls, errors, flagged FROM (
    SELECT ${CONVERSATION} AS id, min(c.ts) AS started, max(c.ts) AS ended, count(*) AS calls, sum(${HAS_FAILED}) AS errors,
      count(*) FILTER (WHERE c.seq IN (SELECT seq FROM verdicts WHERE verdict IN ('wrong', 'suspect'))) AS flagged,
      CAST(substr(min(c.ts || c.seq), 25) AS INTEGER) AS first_call
    FROM call_rows c CROSS JOIN call_targets USING (target)
    WHERE NOT pruned AND ${matchesFilters('c.ts')} GROUP BY 1
  ) CROSS JOIN (SELECT seq, target, project FROM call_rows) ON seq = first_call CROSS JOIN call_targets USING (target)
  WHERE id NOT NULL ORDER BY started DESC, id`;

/** Newest first. */
export const queryConversations = (index: Index, filters: Filters) =>
  index.all<ConversationSummary>(SUMMARIES, parametersOf(filters));

/** `id` may be shortened. */
export async function queryConversation(
  index: Index,
  stores: Stores,
  id: string,
  given: Filters,
  lookups: Lookups,
): Promise<Conversation> {
  const filters = { ...given, session: (id && expandSessionId(index, id)) || id || '\0' };
  const [summary] = queryConversations(index, filters);
  if (!summary) {
    const which = Object.values(given).some(Boolean) ? ' and calls that match' : '';
    throw new UserError(
      `No conversation has the id "${id}"${which}. \`mcp-attrib conversations${storeOptions(stores)}\` lists them.`,
    );
  }
  const turns: Turn[] = [];
  let current: string | undefined;
  for (const call of allCalls(index, filters)) {
    const request = queryRequest(index, call);
    const key = JSON.stringify([request?.prompt?.file, request?.prompt?.at]);
    if (key !== current)
      turns.push({ request: await readRequest(request, call, stores, lookups), calls: [] });
    current = key;
    turns.at(-1)?.calls.push(withVerdict(call));
  }
  return { ...summary, turns };
}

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
