import type { CallRecord, Outcome } from '../../model/call.ts';
import type { Contest } from '../case.ts';

/** A call as the detectors see it: they are shown every call once, oldest first. */
export interface Sighting {
  seq: number;
  time: number;
  /** Stands for the server and the tool together. */
  route: number;
  server: string;
  tool: string;
  outcome: Outcome;
  duration: number | null;
  bytes: number | null;
  argsHash: string | null;
  resultHash: string | null;
  contest: Contest;
  /** Only a transcript has it. */
  imported: boolean;
  /** It was addressed to a server whose wrapper was running. */
  wrapperWasRunning: () => boolean;
  /** Whether the record has one of the rare fields, which are worth reading it for. */
  notable: boolean;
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

/** The key has two parts because joining them for every call would cost more than the detectors do. */
export type Memory<State> = (scope: string, key?: string | number) => Slot<State>;

export interface Detector<State = never> {
  forgetAfterMs?: number;
  see(call: Sighting, memory: Memory<State>): Detection | undefined;
}

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** Like calls in a row. Those of a run that is still too short wait in `pending`. */
export interface Run {
  like: unknown[];
  length: number;
  pending: number[];
}

/** Adds a call to its run, or starts a new one. Once a run is long enough, all its calls are found. */
export function extendRun(
  slot: Slot<Run>,
  like: unknown[],
  seq: number,
  needed: number,
): Detection | undefined {
  const run = slot.state;
  if (!run?.like.every((part, at) => part === like[at])) {
    slot.state = { like, length: 1, pending: [seq] };
    return undefined;
  }
  run.pending.push(seq);
  return ++run.length >= needed ? { seqs: run.pending.splice(0) } : undefined;
}
