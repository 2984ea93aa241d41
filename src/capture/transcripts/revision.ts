// One call is met many times: in a re-import, a fork, a replayed turn, a subagent's file, a moved file.
import { existsSync } from 'node:fs';
import type { CallRecord } from '../../model/call.ts';

/** The transcript that a call was read from, and where in it. Null after the ledger was rebuilt. */
export interface Origin {
  origin: string | null;
  offset: number | null;
}

export interface Encounter extends Origin {
  /** The transcript is read to pick up what is new, and not because the user imported it. */
  unasked: boolean;
}

/** What the ledger knows of the call's last line. */
export interface Kept extends Origin {
  ts: string;
  inferred: number;
  session: string;
  answered: number;
}

/** The record that should stand for a call that is met again, or undefined to leave it as it is. */
export function revised(
  kept: Kept,
  found: CallRecord,
  { origin, offset, unasked }: Encounter,
): CallRecord | undefined {
  const answered = found.outcome !== 'unanswered';
  if (kept.answered && !answered) return undefined;
  // A copy is never older than its original, and a real time is better than a guess.
  if (!found.ts_inferred && (kept.inferred || found.ts < kept.ts)) return found;
  // A rebuilt ledger has transcripts read again, perhaps in a shell that lacks a secret which was masked at first.
  if (unasked && kept.origin === null && kept.answered) return undefined;

  const sameTime = found.ts_inferred ? kept.inferred === 1 : found.ts === kept.ts;
  const moved = kept.origin === null || (kept.origin !== origin && !existsSync(kept.origin));
  const samePlace = kept.origin === origin && kept.offset === offset;
  const isOriginal = sameTime && found.session === kept.session && (samePlace || moved);
  if (!isOriginal && (kept.answered || !answered)) return undefined;

  const inPlace = { ...found, ts: kept.ts, ts_inferred: kept.inferred ? true : undefined };
  if (found.session === kept.session) return inPlace;
  return { ...inPlace, session: kept.session, conversation_id: kept.session };
}
