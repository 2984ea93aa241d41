import type { Signal } from '../case.ts';

/** A model's opinion is no proof, so it makes a call suspect at most. An unsure one is no evidence. */
export const judge: Signal = ({ judgement }) => {
  if (!judgement || judgement.verdict === 'unsure') return undefined;
  const { verdict, meant, why } = judgement;
  const opinion =
    verdict === 'right' ? 'went to the right server' : `was meant for ${meant ?? 'another server'}`;
  const message = `A model read the conversation and thinks that it ${opinion}.${why ? ` Its reason: "${why}"` : ''}`;
  return verdict === 'right'
    ? { kind: 'judge', verdict: 'right', message }
    : { kind: 'judge', verdict: 'suspect', meant_server: meant, message };
};
