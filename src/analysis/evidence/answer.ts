import type { Signal } from '../case.ts';

/** What the user answered when the guard asked about the call. */
export const answer: Signal = ({ guard, record }) => {
  // The call breaks a rule, and the question was about something else.
  if (record.rule_server && !guard?.meant) return undefined;
  if (guard?.result === 'approved')
    return { kind: 'answer', verdict: 'right', message: 'You approved it when the guard asked.' };
  if (guard?.result === 'approved_earlier')
    return {
      kind: 'answer',
      verdict: 'right',
      message: 'You had approved such a call in this conversation.',
    };
  if (guard?.result !== 'declined') return undefined;
  // A question that named no other server may have been declined for what the call does, and not for where.
  const verdict = guard.meant ? 'wrong' : 'suspect';
  return {
    kind: 'answer',
    verdict,
    meant_server: guard.meant,
    message: 'You declined it when the guard asked.',
  };
};
