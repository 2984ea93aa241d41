import type { CallRecord } from '../../record/call.ts';
import { wasCut } from '../../record/cut.ts';
import { stringifyExact } from '../../record/exact-json.ts';
import type { Json } from '../../record/json.ts';
import { MASK } from '../../record/mask.ts';
import type { Signal } from '../case.ts';
import { isUndoing } from '../undoing.ts';
import { fruitless } from './fruitless.ts';

const isTelling = (value: Json) =>
  typeof value === 'string' &&
  value.length >= 4 &&
  value[0] !== '[' &&
  !wasCut(value) &&
  !value.includes(MASK);

/** Rivals spell a request differently, so it is enough that they share a value and contradict in none. */
function isSameRequest(a: CallRecord, b: CallRecord): boolean {
  if (a.args_hash && a.args_hash === b.args_hash) return true;
  const ours = Object.entries(a.args_summary);
  const theirs = b.args_summary;
  const contradicts = ([key, value]: [string, Json]) =>
    Object.hasOwn(theirs, key) && stringifyExact(theirs[key]) !== stringifyExact(value);
  return (
    !ours.some(contradicts) &&
    ours.some(([, value]) => isTelling(value) && Object.values(theirs).includes(value))
  );
}

export const redoneElsewhere: Signal = ({ record, rivals, isWrite, prompted, history }) => {
  const undone = isWrite && record.outcome === 'ok' && !isUndoing(record) && history.wasUndone();
  const trouble = undone ? 'was undone' : fruitless(record);
  if (!trouble) return undefined;

  const isRepeat = (other: CallRecord) => isSameRequest(record, other);
  // Times are in whole milliseconds, hence the one to spare.
  const answeredAt = Date.parse(record.ts) + (record.duration_ms ?? 0) - 1;
  for (const rival of rivals) {
    const redo = history.succeededOn(rival, 'after').find(isRepeat);
    if (!redo) continue;
    // Asking several servers on purpose: both were named, or it went out before this one had answered,
    // or a rival had just been asked too.
    const bothNamed = prompted.includes(record.server_name) && prompted.includes(rival.name);
    const askedBefore = rivals.some((other) =>
      history.succeededOn(other, 'before').slice(0, 1).some(isRepeat),
    );
    if (!undone && (bothNamed || askedBefore || Date.parse(redo.ts) < answeredAt)) return undefined;
    return {
      kind: 'redone_elsewhere',
      verdict: 'suspect',
      meant_server: rival.name,
      message: `It ${trouble}, and the same request then succeeded on ${rival.name} (${redo.id}).`,
    };
  }
  return undefined;
};
