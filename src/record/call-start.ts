import type { CallRecord } from './call.ts';
import { needsEscaping } from './json.ts';
import type { ResultFields } from './result.ts';
import type { Session } from './session.ts';

/** What only the request shows of a call. It is all that has to be written before the call goes on. */
export type CallStart = Omit<CallRecord, 'v' | 'server_name' | 'outcome'>;

export type CallEnd = ResultFields & Pick<CallRecord, 'duration_ms'>;

/** What follows from the name that a client called. It is the same for many calls, and so is spelt once. */
export interface Callee extends Pick<CallStart, 'tool_name' | 'exposed_name' | 'catalog_hash'> {
  /** These fields as JSON, less the closing brace. */
  opening: string;
}

export const calleeOf = (fields: Omit<Callee, 'opening'>): Callee => ({
  ...fields,
  opening: JSON.stringify(fields).slice(0, -1),
});

const member = (key: string, text: string | undefined) =>
  text === undefined ? '' : `,"${key}":${needsEscaping(text) ? JSON.stringify(text) : `"${text}"`}`;

/** The JSON of a start whose plain `args` are spelt already, in a fraction of `JSON.stringify`'s time. */
export const spellStart = (start: CallStart, { opening }: Callee, args: string) =>
  `${opening},"ts":"${start.ts}","id":"${start.id}","args_summary":${args}` +
  member('request_id', start.request_id) +
  member('client_call_id', start.client_call_id) +
  member('conversation_id', start.conversation_id) +
  member('traceparent', start.traceparent) +
  (start.rules ? `,"rules":${JSON.stringify(start.rules)}}` : '}');

export function toRecord(session: Session, start: CallStart, end: CallEnd): CallRecord {
  const client = session.announced_client ?? session.client;
  const leading = {
    v: 1 as const,
    ts: start.ts,
    server_name: session.server_name,
    tool_name: start.tool_name,
    args_summary: start.args_summary,
    outcome: end.outcome,
    duration_ms: end.duration_ms,
    result_bytes: end.result_bytes,
    client,
    client_id: session.client === client ? undefined : session.client,
    session: session.session,
    id: start.id,
    project: session.project,
  };
  return Object.assign(leading, start, end);
}
