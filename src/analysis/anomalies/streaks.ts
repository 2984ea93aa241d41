// Calls that go the same way several times in a row.
import { MINUTE_MS } from '../../base/times.ts';
import { isFailure, isSuccess } from '../../model/call.ts';
import type { Detection, Detector, Slot } from './detector.ts';
import { wasUnknownToClient } from './unreached.ts';

const LONG_STREAK = 5;
// Such a tool is there to be called until its answer changes.
const POLLS = /(?:^|[_.-])(?:wait|await|poll|watch|sleep)(?:$|[_.A-Z-])/;

interface Streak {
  /** What its calls have in common. */
  shared: string;
  length: number;
  /** The calls that have not been reported yet, because the streak is still short. */
  pending: number[];
}

/** Adds a call to its streak, or starts a new one. Once a streak is long, all its calls are reported. */
function extend(slot: Slot<Streak>, shared: string, seq: number): Detection | undefined {
  if (slot.state?.shared !== shared) slot.state = { shared, length: 0, pending: [] };
  const streak = slot.state;
  streak.pending.push(seq);
  return ++streak.length >= LONG_STREAK ? { seqs: streak.pending.splice(0) } : undefined;
}

export const errorBurst: Detector<Streak> = {
  forgetAfterMs: 60 * MINUTE_MS,
  see(call, memory) {
    const { seq, contest, server_name, outcome } = call;
    // The server never saw such a call, so it says nothing of the server's health.
    if (wasUnknownToClient(call)) return undefined;
    const slot = memory(`${contest.host} ${server_name}`);
    if (isFailure(outcome)) return extend(slot, 'failure', seq);
    if (isSuccess(outcome)) slot.state = undefined;
    return undefined;
  },
};

export const loop: Detector<Streak> = {
  forgetAfterMs: 10 * MINUTE_MS,
  see({ seq, contest, server_name, tool_name, args_hash, result_hash }, memory) {
    // A call whose result is unknown repeats no other. Any different call of the client ends the streak.
    const shared =
      args_hash && result_hash ? `${result_hash} ${args_hash} ${server_name} ${tool_name}` : `${seq}`;
    const found = extend(memory(contest.host), shared, seq);
    return found && !POLLS.test(tool_name) ? found : undefined;
  },
};
