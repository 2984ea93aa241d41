import { isOversized } from '../anomalies/oversized-result.ts';
import type { Signal } from '../case.ts';
import { fruitless } from './fruitless.ts';

export const shadowed: Signal = ({ record, rivals, history }) => {
  const trouble = fruitless(record) ?? (isOversized(record.result_bytes) ? 'came back oversized' : undefined);
  const colliding = rivals.filter(({ collides }) => collides);
  if (!trouble || colliding.length === 0) return undefined;
  const reached = history.gotHits();
  const hidden = colliding.find(({ name }) => !reached.includes(name));
  return (
    hidden && {
      kind: 'shadowed',
      verdict: 'suspect',
      meant_server: hidden.name,
      message: `It ${trouble}. The client sees one ${record.tool_name}, and never sent a call of it to ${hidden.name}.`,
    }
  );
};
