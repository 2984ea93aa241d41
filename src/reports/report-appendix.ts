// What the HTML report holds beyond the overview. It is one file, so it cannot link to the rest.
import { justAfter } from '../base/times.ts';
import type { Filters } from '../model/filters.ts';
import {
  type ConversationPage,
  type ConversationSummary,
  queryConversationPage,
  queryConversations,
} from './conversations.ts';
import type { Index, Lookups, Stores } from './lookups.ts';
import { queryContestedNames } from './overview/overview.ts';
import type { ContestedName } from './overview/shape.ts';
import { queryServerDetails, type ServerDetail } from './servers.ts';

const MAX_STORIES = 10;
const MAX_CALLS = 100;

export interface ReportAppendix {
  contested: ContestedName[];
  servers: ServerDetail[];
  conversations: ConversationSummary[];
  /** The latest conversations that have a misrouted call, and then those that have a failed one. */
  stories: (ConversationPage & { summary: ConversationSummary })[];
}

const withoutError = <Use>(use: Use) => ({ ...use, top_error: null });

export async function queryReportAppendix(
  index: Index,
  stores: Stores,
  filters: Filters,
  { withValues, lookups }: { withValues: boolean; lookups: Lookups },
): Promise<ReportAppendix> {
  const conversations = queryConversations(index, filters);
  const eventful = conversations
    .filter(({ flagged, errors }) => flagged + errors > 0)
    .sort((a, b) => Math.sign(b.flagged) - Math.sign(a.flagged));
  // The report is made to be passed on, so the user's requests are never read for it.
  const withoutRequests = { ...lookups, readPrompt: async () => undefined };
  const stories = [];
  for (const summary of eventful.slice(0, MAX_STORIES)) {
    // Its times spare each query a scan of the whole period.
    const own = { ...filters, session: summary.id, since: summary.started, until: justAfter(summary.ended) };
    stories.push({
      summary,
      ...(await queryConversationPage(index, stores, own, MAX_CALLS, withoutRequests)),
    });
  }
  const servers = queryServerDetails(index, stores, filters, lookups).map((server) =>
    withValues ? server : { ...withoutError(server), tools: server.tools.map(withoutError) },
  );
  return { contested: queryContestedNames(index, filters), servers, conversations, stories };
}
