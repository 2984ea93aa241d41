// What an export needs to know about a call, beyond the call itself.
import { asString } from '../base/json.ts';
import type { Index } from '../index/connection.ts';
import { type IndexedCall, recordIn } from './calls.ts';

/** What the wrapper that saw a call knew about its connection. */
export interface WireSession {
  protocol: string | null;
  transport: string | null;
  server_address: string | null;
}

export const queryWireSession = (index: Index, call: IndexedCall) =>
  index.get<WireSession>(
    'SELECT protocol, transport, server_address FROM connection_rows WHERE session = ?',
    asString(recordIn(call).session) ?? null,
  );

/** A call has an id from each source that saw it, and may have been sent under any of them. */
export const queryCallIds = (index: Index, { seq }: IndexedCall) =>
  index.column<string>('SELECT id FROM observations WHERE call = ?', seq);
