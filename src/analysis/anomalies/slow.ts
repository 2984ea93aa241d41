import { DAY_MS } from '../../base/times.ts';
import { isSuccess } from '../../model/call.ts';
import type { Detector } from './detector.ts';

const AT_LEAST_MS = 1000;
const MIN_HISTORY = 10;
const MAX_HISTORY = 40;

/** Ten times the median, and twice the 90th percentile, so that a tool which varies is not reported. */
function isFarSlower(duration: number, history: number[]): boolean {
  const shareBelow = (limit: number) => history.filter((earlier) => earlier < limit).length / history.length;
  return history.length >= MIN_HISTORY && shareBelow(duration / 10) > 0.5 && shareBelow(duration / 2) >= 0.9;
}

export const slow: Detector<number[]> = {
  forgetAfterMs: 30 * DAY_MS,
  see({ seq, contest, tool_name, duration_ms, outcome, on_wire, waited_ms }, memory) {
    // On the client's side, a duration includes the time that the user took to approve, unless that is given apart.
    if (duration_ms === null || (!on_wire && waited_ms === null) || outcome === 'cancelled') return undefined;
    const slot = memory(`${contest.serverKey} ${tool_name}`);
    slot.state ??= [];
    const history = slot.state;
    const found = duration_ms > AT_LEAST_MS && isFarSlower(duration_ms, history);
    // Quick refusals say nothing of how long the work takes.
    if (isSuccess(outcome) && history.push(duration_ms) > MAX_HISTORY) history.shift();
    return found ? { seqs: [seq] } : undefined;
  },
};
