import { describeAnomaly, type Occurrence } from '../analysis/anomalies/index.ts';
import { UserError } from '../base/errors.ts';
import { shifted } from '../base/times.ts';
import { queryObservedRecord } from '../index/calls/records.ts';
import type { Index } from '../index/connection.ts';
import { type Stores, storeOptions } from '../index/stores.ts';
import type { CallRecord } from '../model/call.ts';
import { type CallAnalysis, callById, callsAfter, callsBefore, type IndexedCall, recordIn } from './calls.ts';
import { expandCallId } from './ids.ts';
import type { Lookups } from './lookups.ts';

const NEIGHBOURS = 3;
const NEARBY_MS = 30 * 60_000;

/** All that is known of one call. */
export interface Explanation {
  call: CallRecord & CallAnalysis;
  /** The config file whose entry got the call. */
  source: string | null;
  anomalies: { kind: string; message: string }[];
  /** The same client's calls just before and just after, oldest first. */
  before: (CallRecord & CallAnalysis)[];
  after: (CallRecord & CallAnalysis)[];
  /** Null if no transcript holds the call. Its text is null if the transcript has gone since. */
  prompt: { text: string | null; servers: string[] } | null;
}

export const withVerdict = (call: IndexedCall) => ({ ...recordIn(call), ts: call.ts, ...call.analysis });

export function findCall(index: Index, stores: Stores, id: string): IndexedCall {
  const call = callById(index, expandCallId(index, id) ?? id);
  if (!call)
    throw new UserError(
      `No call has the id "${id}". \`mcp-attrib calls${storeOptions(stores)}\` lists calls with their ids.`,
    );
  return call;
}

/** The record that points to the user's request behind a call. */
export const queryRequest = (index: Index, { request_from }: IndexedCall) =>
  request_from === null ? undefined : queryObservedRecord(index, request_from);

export async function readRequest(
  request: CallRecord | undefined,
  call: IndexedCall,
  stores: Stores,
  lookups: Lookups,
): Promise<Explanation['prompt']> {
  if (!request?.prompt) return null;
  // A path in someone else's log says nothing about this machine's files.
  const text = call.analysis.store === stores.home ? await lookups.readPrompt(request) : undefined;
  return { text: text ?? null, servers: request.prompt.servers };
}

export async function queryExplanation(
  index: Index,
  stores: Stores,
  id: string,
  lookups: Lookups,
): Promise<Explanation> {
  const found = findCall(index, stores, id);
  const call = withVerdict(found);
  const session = typeof call.session === 'string' ? call.session : null;
  const connection = index.get<{ host: string; source: string | null }>(
    'SELECT host, source FROM connection_rows WHERE session = ? AND server_name = ?',
    [session, call.server_name],
  );
  const nearby = {
    since: shifted(found.ts, -NEARBY_MS),
    until: shifted(found.ts, NEARBY_MS),
    where: {
      sql: 'session IS :own OR session IN (SELECT session FROM connection_rows WHERE host = :host)',
      parameters: { own: session, host: connection?.host ?? null },
    },
  };
  const occurrences = index.all<Occurrence>(
    'SELECT * FROM anomalies WHERE ts = ? AND call_id = ?',
    found.ts,
    call.id,
  );
  return {
    call,
    source: connection?.source ?? null,
    anomalies: occurrences.map((occurrence) => ({
      kind: occurrence.kind,
      message: `${describeAnomaly(occurrence)}.`,
    })),
    before: callsBefore(index, nearby, found, NEIGHBOURS).reverse().map(withVerdict),
    after: callsAfter(index, nearby, found, NEIGHBOURS).map(withVerdict),
    prompt: await readRequest(queryRequest(index, found), found, stores, lookups),
  };
}
