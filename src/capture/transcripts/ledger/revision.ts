// One call is read many times: in a re-import, a fork, a replayed turn, a subagent's file or a moved file.
// This decides which of those readings the store keeps.
import { existsSync } from 'node:fs';
import type { CallRecord } from '../../../model/call.ts';

/** The transcript that a call was read from, and where in it. Null after the ledger was rebuilt. */
export interface CallSource {
  origin: string | null;
  offset: number | null;
}

/** What the ledger knows of the call's last line. */
export interface StoredCall extends CallSource {
  ts: string;
  inferred: number;
  session: string;
  answered: number;
}

/** The record that should stand for a call that is read again, or undefined to leave it as it is. */
export function revise(
  stored: StoredCall,
  found: CallRecord,
  { origin, offset }: CallSource,
  isRefresh: boolean,
): CallRecord | undefined {
  const answered = found.outcome !== 'unanswered';
  if (stored.answered && !answered) return undefined;
  // A copy is never older than its original, and a real time is better than a guess.
  if (!found.ts_inferred && (stored.inferred || found.ts < stored.ts)) return found;
  // A rebuilt ledger has transcripts read again, perhaps in a shell that lacks a secret which was masked at first.
  if (isRefresh && stored.origin === null && stored.answered) return undefined;

  const sameTime = found.ts_inferred ? stored.inferred === 1 : found.ts === stored.ts;
  const moved = stored.origin === null || (stored.origin !== origin && !existsSync(stored.origin));
  const samePlace = stored.origin === origin && stored.offset === offset;
  const isOriginal = sameTime && found.session === stored.session && (samePlace || moved);
  if (!isOriginal && (stored.answered || !answered)) return undefined;

  const inPlace = { ...found, ts: stored.ts, ts_inferred: stored.inferred ? true : undefined };
  if (found.session === stored.session) return inPlace;
  return { ...inPlace, session: stored.session, conversation_id: stored.session };
}
