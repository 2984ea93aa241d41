import type { JsonObject } from '../../base/json.ts';
import type { CallRecord } from '../../model/call.ts';
import type { Tool } from '../../model/catalog.ts';

/** A call that has not been made yet, as a wrapper, a hook or the library sees it. */
export interface GuardedCall {
  /** The server's key in the user's config. */
  server: string;
  /** Under the server's own name for it. */
  tool: Tool;
  args: JsonObject;
  project?: string;
  /** The id of the client's profile. */
  client?: string;
  conversation?: string;
  /** A wrapper's session, which stands in for the conversation where the client tells none. */
  session?: string;
  /** The client's own id for the call. */
  callId?: string;
  /** The user's latest requests, oldest first. Only a hook can know them. */
  readRequests?(): string[];
  /** A question would reach a person, and the call would wait for the answer. */
  canAsk: boolean;
}

/** What the guard adds to a call's record. */
export type GuardFields = Pick<CallRecord, 'rules' | 'rule_server' | 'guard'>;
