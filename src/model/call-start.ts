import type { CallRecord } from './call.ts';
import type { ResultFields } from './result.ts';
import type { Session } from './session.ts';

/** What only the request shows of a call. It is all that has to be written before the call goes on. */
export type CallStart = Omit<CallRecord, 'v' | 'server_name' | 'outcome'>;

export type CallEnd = ResultFields & Pick<CallRecord, 'duration_ms'>;

/** What follows from the name that a client called. */
export type Callee = Pick<CallStart, 'tool_name' | 'exposed_name' | 'catalog_hash'>;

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
