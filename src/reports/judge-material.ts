// What `judge` reads from the index: the conversations that wait for it, and the calls and servers behind them.
import { findRequestWords } from '../analysis/signs/request-words.ts';
import { termsOf } from '../analysis/signs/vocabulary.ts';
import { Cache } from '../base/cache.ts';
import { groupBy } from '../base/collections.ts';
import { compareTimes, justAfter, MIN_TIME } from '../base/times.ts';
import { queryObservedRecord } from '../index/calls/records.ts';
import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf } from '../index/filters.ts';
import type { CallRecord } from '../model/call.ts';
import type { Filters } from '../model/filters.ts';
import type { ServerNotes } from '../model/server-notes.ts';
import { allCalls, type CallAnalysis, type CallSelection, recordIn } from './calls.ts';

/** A conversation with contested calls that no model has answered for. */
export interface UnjudgedConversation {
  id: string;
  store: string;
  /** Its first and last call. */
  started: string;
  ended: string;
  /** The `seq` of each call to ask about. */
  unjudged: Set<number>;
}

export interface CallWithRequest {
  seq: number;
  ts: string;
  record: CallRecord;
  analysis: CallAnalysis;
  /** The observation that points to the user's request. */
  request?: CallRecord;
}

interface ServerFacts {
  announced_name: string | null;
  server_address: string | null;
  catalog_hash: string | null;
}

// Only a transcript or a hook tells conversations apart. Other calls are taken together for each run of a client and day.
const CONVERSATION_OR_DAY = `coalesce(c.conversation, substr(c.ts, 1, 10) || ' ' || coalesce(
  (SELECT min(host) FROM connection_rows r WHERE r.session = c.session), c.session, ''))`;

const UNJUDGED = `
  SELECT seq, c.ts, store, c.conversation IS NOT NULL AS is_named, ${CONVERSATION_OR_DAY} AS id
  FROM verdicts CROSS JOIN call_rows c USING (seq) CROSS JOIN call_targets USING (target)
  WHERE NOT pruned AND ${matchesFilters('c.ts')}
    AND seq NOT IN (SELECT call FROM judgements CROSS JOIN observations USING (id))
  ORDER BY c.ts, seq`;

const NAMED_SPAN = 'SELECT min(ts) AS started, max(ts) AS ended FROM call_rows WHERE conversation = ?';
const DAY_SPAN = `
  SELECT min(ts) AS started, max(ts) AS ended FROM call_rows c
  WHERE ts >= :day AND ts < :day || 'U' AND conversation IS NULL
    AND (session IN (SELECT session FROM connection_rows WHERE host = :host) OR coalesce(session, '') = :host)`;

type Span = Pick<UnjudgedConversation, 'started' | 'ended'>;

/** The newest `limit` of the conversations that wait, oldest first, and how many there are in all. */
export function queryUnjudged(index: Index, filters: Filters, limit = Number.POSITIVE_INFINITY) {
  const rows = index.all<{ seq: number; store: string; is_named: number; id: string }>(
    UNJUDGED,
    parametersOf(filters),
  );
  const waiting = [...groupBy(rows, ({ store, id }) => `${store}\0${id}`).values()];
  const chosen = waiting.slice(-limit).map((calls): UnjudgedConversation => {
    const [{ id, store, is_named }] = calls;
    const span = is_named
      ? index.get<Span>(NAMED_SPAN, id)
      : index.get<Span>(DAY_SPAN, { day: id.slice(0, 10), host: id.slice(11) });
    return { id, store, ...(span as Span), unjudged: new Set(calls.map(({ seq }) => seq)) };
  });
  return { chosen: chosen.sort((a, b) => compareTimes(a.started, b.started)), total: waiting.length };
}

function* queryCalls(index: Index, selection: CallSelection): Generator<CallWithRequest> {
  for (const call of allCalls(index, selection)) {
    const { seq, ts, analysis, request_from } = call;
    const request = request_from === null ? undefined : queryObservedRecord(index, request_from);
    yield { seq, ts, record: recordIn(call), analysis, request };
  }
}

export const queryConversationCalls = (index: Index, { id, store, started, ended }: UnjudgedConversation) => [
  ...queryCalls(index, {
    since: started,
    until: justAfter(ended),
    where: { sql: `${CONVERSATION_OR_DAY} = :id AND store = :store`, parameters: { id, store } },
  }),
];

/** The contested calls of a period, or the latest `limit` of them, oldest first. */
export function queryContestedCalls(index: Index, period: { since?: string; until: string }, limit: number) {
  const { since = MIN_TIME, until } = period;
  const cutOff = index.value<string>(
    'SELECT ts FROM call_rows JOIN (SELECT seq FROM verdicts) USING (seq) WHERE ts >= ? AND ts < ? ORDER BY ts DESC LIMIT 1 OFFSET ?',
    [since, until, limit - 1],
  );
  return queryCalls(index, { since: cutOff ?? since, until, where: { sql: 'v.seq IS NOT NULL' } });
}

/** Returns a test of whether a request names one of these servers, in any of the spellings that the signs know. */
export function namingTest(servers: string[], notes: ServerNotes): (request: string) => boolean {
  const terms = servers.flatMap((server) => termsOf(server, notes));
  const answers = new Cache<boolean>();
  const wordsIn = (request: string) => Object.keys(findRequestWords([request], servers, notes).words);
  return (request) => answers.get(request, () => wordsIn(request).some((word) => terms.includes(word)));
}

const SERVER_FACTS = `
  SELECT CAST(coalesce(server_info ->> 'title', server_info ->> 'name') AS TEXT) AS announced_name, server_address,
    catalog_hash
  FROM connection_rows
  WHERE host IN (SELECT host FROM json_each(?) CROSS JOIN connection_rows ON session = value) AND server_name = ?
  ORDER BY imported, started DESC LIMIT 1`;

/** What a server said of itself to the client that had these sessions. A wrapper knows more than a transcript. */
export const queryServerFacts = (index: Index, sessions: string[], name: string) =>
  index.get<ServerFacts>(SERVER_FACTS, [JSON.stringify(sessions), name]);
