import type { CallRecord, Outcome } from '../../model/call.ts';
import type { Contest } from '../rivals.ts';

/** A call as the detectors see it. They are shown every call once, oldest first. */
export interface ScannedCall {
  seq: number;
  ts: string;
  server_name: string;
  tool_name: string;
  outcome: Outcome;
  duration_ms: number | null;
  result_bytes: number | null;
  args_hash: string | null;
  result_hash: string | null;
  /** Its result states another value than an argument asked for. The record says which. */
  mismatch: boolean;
  /** What the client said that it does not have, when it answered the call itself. */
  unknown: 'server' | 'tool' | null;
  /** A wrapper saw it. Otherwise only the client's side did. */
  on_wire: boolean;
  waited_ms: number | null;
  contest: Contest;
  /** Whether the server that it was addressed to had a running wrapper. */
  wrapperWasRunning: () => boolean;
  /** The whole record, which is slow to fetch. */
  record: () => CallRecord;
}

export interface Detection {
  /** The calls that it covers. */
  seqs: number[];
  detail?: string;
  /** Detail that quotes arguments or results, and so is left out of what gets passed on. */
  quote?: string;
}

/** One thing that a detector remembers. It is forgotten `forgetAfterMs` after it was last asked for. */
export interface Slot<State> {
  state?: State;
}

export type Memory<State> = (key: string) => Slot<State>;

export interface Detector<State = never> {
  forgetAfterMs?: number;
  see(call: ScannedCall, memory: Memory<State>): Detection | undefined;
}
