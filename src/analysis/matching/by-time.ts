// Matches observations that share no id by their tool, their arguments and their times.
import { isFailure, isSuccess } from '../../model/call.ts';
import type { Observation, ObservationSource } from '../../model/observation.ts';
import { lookalikes } from './lookalikes.ts';
import { match } from './matches.ts';
import type { Pool } from './pool.ts';

/** How far two processes' times for one moment may differ. */
const SLACK_MS = 5000;
// A call waits in the client while the user is asked, so it may reach the server this much later.
const USUAL_WAIT_MS = 60_000;
export const LONGEST_WAIT_MS = 3_600_000;

/** A new observation cannot change the match of one that is older than it by more than this. */
export const MATCH_REACH_MS = LONGEST_WAIT_MS + 2 * SLACK_MS;

type Matcher = (own: Observation, source: ObservationSource, pool: Pool) => Observation | undefined;

const stayedInClient = ({ source, outcome }: Observation) =>
  outcome === 'rejected' || (source === 'hook' && outcome === 'blocked');

/** Where a hook missed a call's end, the transcript may have it. */
function openFor(own: Observation): number {
  const transcript = own.ofSameCall.find(({ source }) => source === 'transcript');
  const duration = own.duration_ms ?? Math.max(USUAL_WAIT_MS, transcript?.duration_ms ?? 0);
  return Math.min(duration + (own.waited_ms ?? 0), LONGEST_WAIT_MS);
}

const latestMatchTime = (own: Observation) => own.time + openFor(own) + SLACK_MS;

const hasTimeAndArguments = ({ ts_inferred, args_hash }: Observation) => !ts_inferred && args_hash !== null;

/** A call that the user declined or a hook stopped never left the client, so only a hook can have seen it too. */
const canMatch = (own: Observation, source: ObservationSource) =>
  hasTimeAndArguments(own) && (source === 'hook' || !own.ofSameCall.some(stayedInClient));

const nearby = (own: Observation, source: ObservationSource, pool: Pool) =>
  lookalikes(own, { source, since: own.time - SLACK_MS, until: latestMatchTime(own) }, pool);

function firstOnSameServer(own: Observation, others: Iterable<Observation>): Observation | undefined {
  const servers = [own.server_name, ...own.candidates];
  for (const other of others) {
    if ([other.server_name, ...other.candidates].some((name) => servers.includes(name))) return other;
  }
  return undefined;
}

/** Of like calls close together, each goes to the observation during which it was made. */
const matchWhileOpen: Matcher = (own, source, pool) => {
  if (own.duration_ms === null) return undefined;
  const search = { source, since: own.time, until: own.time + openFor(own) };
  return firstOnSameServer(own, lookalikes(own, search, pool));
};

const matchNearby: Matcher = (own, source, pool) => firstOnSameServer(own, nearby(own, source, pool));

/** Of like calls close together, one may have been declined or have failed, and both records then show that. */
const matchLikeEnding: Matcher = (own, source, pool) => {
  const endingOf = ({ outcome }: Observation) =>
    ['rejected', 'blocked', 'unanswered'].includes(outcome) ? 'none' : isFailure(outcome);
  function* endingAlike() {
    for (const other of nearby(own, source, pool)) if (endingOf(other) === endingOf(own)) yield other;
  }
  return firstOnSameServer(own, endingAlike());
};

/** This match accuses the client, so it needs a unique pair and a wrapper that would have seen the call. */
const matchOnOtherServer: Matcher = (own, source, pool) => {
  if (own.outcome === 'unanswered') return undefined;
  const [wire, second] = nearby(own, source, pool);
  if (!wire || second || (isFailure(own.outcome) && isSuccess(wire.outcome))) return undefined;
  // A client can only deliver to its own servers. Another window's like call is a coincidence.
  if (!pool.surroundings.ranInSameHost(own, wire)) return undefined;
  const [since, until] = [wire.time - LONGEST_WAIT_MS, wire.time + SLACK_MS];
  const claimants = [...lookalikes(wire, { source: own.source, since, until }, pool)].filter(
    (other) => canMatch(other, 'wire') && latestMatchTime(other) >= wire.time,
  );
  return claimants.length === 1 ? wire : undefined;
};

/** The client's two records are matched first. After that, each pass is less certain than the one before. */
const PASSES: [from: ObservationSource, to: ObservationSource, Matcher][] = [
  ['transcript', 'hook', matchLikeEnding],
  ['transcript', 'hook', matchWhileOpen],
  ['transcript', 'hook', matchNearby],
  ['hook', 'wire', matchWhileOpen],
  ['transcript', 'wire', matchWhileOpen],
  ['hook', 'wire', matchNearby],
  ['transcript', 'wire', matchNearby],
  ['hook', 'wire', matchOnOtherServer],
  ['transcript', 'wire', matchOnOtherServer],
];

/** Tries each pass on those of `observations` that are still unmatched. Those of each source must be oldest first. */
export function matchByTime(observations: Observation[], pool: Pool): void {
  for (const [from, to, matcher] of PASSES) {
    if (!pool.has(to)) continue;
    for (const own of observations) {
      if (own.source !== from || own.matched_to !== null || !canMatch(own, to)) continue;
      const other = matcher(own, to, pool);
      if (other) match(own, other, 'time');
    }
  }
}
