import type { Signal } from '../case.ts';

export const label: Signal = ({ label: given }) =>
  given?.label === 'right' || given?.label === 'wrong'
    ? {
        kind: 'label',
        verdict: given.label,
        meant_server: given.meant,
        message: `You labelled it ${given.label}.`,
      }
    : undefined;
