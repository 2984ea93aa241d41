import type { CallRecord } from '../../model/call.ts';
import type { Case } from '../case.ts';
import type { Rival } from '../rivals.ts';
import { succeeded } from './fruitless.ts';
import { isSameRequest } from './same-request.ts';

// Times are in whole milliseconds, hence the one to spare.
const wentOutDuring = (later: CallRecord, earlier: CallRecord) =>
  Date.parse(later.ts) < Date.parse(earlier.ts) + (earlier.duration_ms ?? 0) - 1;

/** Whether the model was asking several servers the same thing, and so meant this one as well as `likely`. */
export function askedOnPurpose({ record, rivals, isWrite, prompted, history }: Case, likely: Rival): boolean {
  if (prompted.includes(record.server_name) && prompted.includes(likely.name)) return true;
  const isRepeat = (other: CallRecord) => isSameRequest(record, other);
  return rivals.some((rival) => {
    const alongside = (next: CallRecord) => wentOutDuring(next, record) && isRepeat(next);
    if (history.callsAfter(rival.name).some(alongside)) return true;
    // It was sent along with the rival's, or was next in turn. But if it had just worked on the likely
    // server, there was no reason to ask here.
    const last = history.callBefore(rival.name);
    if (!last || !isRepeat(last)) return false;
    return wentOutDuring(record, last) || rival !== likely || !succeeded(last, isWrite);
  });
}
