// A match leads from an observation to one nearer the server. The observations that matches connect are one call.
import { groupBy } from '../../base/collections.ts';
import type { Observation } from '../../model/observation.ts';

export function makeOneCall(observations: Observation[]): void {
  for (const one of observations) one.ofSameCall = observations;
}

export function match(own: Observation, other: Observation, method: Observation['matched_by']): void {
  own.matched_to = other.seq;
  own.matched_by = method;
  makeOneCall(own.ofSameCall.concat(other.ofSameCall));
}

/** Undoes an observation's own match, if it has one. Those that were matched to it stay with it. */
export function unmatch(own: Observation): void {
  if (own.matched_to === null) return;
  own.matched_to = null;
  own.matched_by = null;
  const staysWithOwn = (one: Observation) => one === own || one.matched_to === own.seq;
  for (const call of groupBy(own.ofSameCall, staysWithOwn).values()) makeOneCall(call);
}

/** Undoes all the matches of an observation's call. */
export function dissolve({ ofSameCall }: Observation): void {
  for (const one of ofSameCall) unmatch(one);
}
