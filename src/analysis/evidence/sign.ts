import type { CallRecord } from '../../model/call.ts';
import type { Signal } from '../case.ts';
import { findSign } from '../signs/signs.ts';
import { isSameRequest } from './repeats.ts';

/** The sign that could be read before the call, unless the calls around it show that several servers were meant. */
export const sign: Signal = ({ record, rivals, planned, request, isWrite, history }) => {
  const found = findSign(planned, request);
  // In a collision the client picks the same server every time, whichever was meant.
  if (found?.kind === 'habit' && found.verdict === 'right' && rivals.some(({ collides }) => collides))
    return undefined;
  if (found?.verdict !== 'suspect') return found;

  const repeats = (near: (server: string) => CallRecord[]) =>
    rivals.flatMap(({ name }) => near(name)).filter((other) => isSameRequest(record, other));
  const hasSamePrompt = (other: CallRecord) => other.prompt?.at === record.prompt?.at;
  // A repeat of what a rival just got is the next in turn, or puts a mistake right. But where a request names one
  // server, the same write on a second goes beyond it.
  const wentBeyond = (other: CallRecord) => found.kind === 'prompt' && isWrite && hasSamePrompt(other);
  if (repeats(history.callsBefore).some((other) => !wentBeyond(other))) return undefined;
  // A read that a rival gets too, before the user speaks again, is part of one search.
  const isSearch =
    found.kind !== 'prompt' && !isWrite && repeats((name) => history.callsAfter(name)).some(hasSamePrompt);
  return isSearch ? undefined : found;
};
