import type { Case, Signal } from '../case.ts';
import { isUndoing, mayUndo } from '../undoing.ts';
import { askedOnPurpose, describeFailure, isSameRequest, succeeded } from './repeats.ts';

const wasUndone = ({ record, isWrite, history }: Case) =>
  isWrite &&
  succeeded(record, isWrite) &&
  !isUndoing(record) &&
  history.undoings().some((undoing) => mayUndo(undoing, record));

export const redoneElsewhere: Signal = (call) => {
  const { record, rivals, isWrite, history } = call;
  const undone = wasUndone(call);
  const trouble = undone ? 'was undone' : describeFailure(call);
  for (const rival of trouble ? rivals : []) {
    const redo = history
      .callsAfter(rival.name)
      .find((other) => succeeded(other, isWrite) && isSameRequest(record, other));
    if (!redo || (!undone && askedOnPurpose(call, rival))) continue;
    return {
      kind: 'redone_elsewhere',
      verdict: 'suspect',
      meant_server: rival.name,
      message: `It ${trouble}, and the same request then succeeded on ${rival.name} (${redo.id}).`,
    };
  }
  return undefined;
};
