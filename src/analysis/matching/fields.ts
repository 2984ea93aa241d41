// Decides which of a call's observations each of its fields comes from.
import type { Observation, ObservationSource } from '../../model/observation.ts';

interface Ranking {
  /** The best source comes first. */
  sources: ObservationSource[];
  /** An observation that does not know the field gives way to a lower source that does. */
  knows(observation: Observation): boolean;
}

const RANKINGS = {
  /**
   * The call's own record: its id, time, arguments, outcome and duration. A hook that saw only the
   * start of a call knows no outcome, whereas a wrapper's `unanswered` is one.
   */
  record: {
    sources: ['wire', 'hook', 'transcript'],
    knows: ({ source, outcome }) => source === 'wire' || (outcome !== 'unanswered' && outcome !== 'unknown'),
  },
  /** The server and tool that got the call. Some clients give a hook only a sanitised name, or no server at all. */
  target: { sources: ['wire', 'transcript', 'hook'], knows: ({ attribution_gap }) => !attribution_gap },
  /** The server that the model addressed. */
  addressed: { sources: ['hook', 'transcript'], knows: ({ attribution_gap }) => !attribution_gap },
  /** A wrapper learns its conversation once, when it starts, so the client knows better after a `/clear`. */
  conversation: {
    sources: ['transcript', 'hook', 'wire'],
    knows: ({ conversation }) => conversation !== null,
  },
  /** The user's request that led to the call. */
  request: { sources: ['transcript', 'hook'], knows: ({ has_request }) => has_request },
} satisfies Record<string, Ranking>;

/** The observation that knows a field best. There is none if no source of that field saw the call. */
export function bestFor<Seen extends Observation>(
  field: keyof typeof RANKINGS,
  observations: Seen[],
): Seen | undefined {
  const { sources, knows }: Ranking = RANKINGS[field];
  let best: Seen | undefined;
  for (const source of sources) {
    const seen = observations.find((one) => one.source === source);
    if (seen && knows(seen)) return seen;
    best ??= seen;
  }
  return best;
}
