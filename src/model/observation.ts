// An observation is one source's record of a call. A call has at most one observation from each source.
import type { Outcome } from './call.ts';

/** From the nearest to the server to the farthest. */
export const OBSERVATION_SOURCES = ['wire', 'hook', 'transcript'] as const;
export type ObservationSource = (typeof OBSERVATION_SOURCES)[number];

/** Which sides saw a call. A hook is on the client's side, like a transcript. */
export type Origin = 'wire' | 'transcript' | 'both';

export function originOf(sources: ObservationSource[]): Origin {
  if (!sources.includes('wire')) return 'transcript';
  return sources.length > 1 ? 'both' : 'wire';
}

/** A tool of a server, as one client calls it. Many calls share one, so it is stored once. */
export interface CallTarget {
  store: string;
  server_name: string;
  tool_name: string;
  client: string | null;
  client_id: string | null;
  /** Why the call can get no verdict: its server is `unresolved`, or it is `unattributable` to a tool. */
  attribution_gap: 'unresolved' | 'unattributable' | null;
}

/** The fields of an observation that decide which call it belongs to. */
export interface Observation extends Omit<CallTarget, 'client'> {
  /** Its number in the index. */
  seq: number;
  id: string;
  source: ObservationSource;
  ts: string;
  /** `ts` in milliseconds. */
  time: number;
  /** The number of its call target. */
  target: number;
  /** The source gave no time, so `ts` is a guess. */
  ts_inferred: boolean;
  project: string | null;
  session: string | null;
  conversation: string | null;
  client_call_id: string | null;
  args_hash: string | null;
  outcome: Outcome;
  duration_ms: number | null;
  /** The time between `ts` and the start of `duration_ms`. */
  waited_ms: number | null;
  /** The servers that could be meant, where the server is unresolved. */
  candidates: string[];
  /** It points to the user's request. */
  has_request: boolean;
  /** Some of its arguments were masked or lost, so another source's hash of them may differ. */
  is_masked: boolean;
  /** The `seq` of the observation that it is matched to, whose source is nearer the server. */
  matched_to: number | null;
  matched_by: 'id' | 'time' | 'order' | null;
  /** All that matches connect it with, itself included. Together they are one call. */
  ofSameCall: this[];
}
