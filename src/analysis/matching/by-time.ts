// Matches observations that share no id by their tool, their arguments and their times.
import { shifted } from '../../base/times.ts';
import { isFailure, isSuccess } from '../../model/call.ts';
import type { Observation, ObservationSource } from '../../model/observation.ts';
import { lookalikes, type Surroundings } from './lookalikes.ts';

/** How far two processes' times for one moment may differ. */
const SLACK_MS = 5000;
// A call waits in the client while the user is asked, so it may reach the server this much later.
const USUAL_WAIT_MS = 60_000;
export const LONGEST_WAIT_MS = 3_600_000;

/** A new observation cannot change the match of one that is older than it by more than this. */
export const MATCH_REACH_MS = LONGEST_WAIT_MS + 2 * SLACK_MS;

type Matcher = (own: Observation, source: ObservationSource, around: Surroundings) => Observation | undefined;

const stayedInClient = ({ source, outcome }: Observation) =>
  outcome === 'rejected' || (source === 'hook' && outcome === 'blocked');

const openFor = ({ duration_ms, waited_ms }: Observation) =>
  Math.min((duration_ms ?? USUAL_WAIT_MS) + (waited_ms ?? 0), LONGEST_WAIT_MS);
const latestMatchTime = (own: Observation) => shifted(own.ts, openFor(own) + SLACK_MS);

const hasTimeAndArguments = ({ ts_inferred, args_hash }: Observation) => !ts_inferred && args_hash !== null;

/** A call that the user declined or a hook stopped never left the client, so only a hook can have seen it too. */
const canMatch = (own: Observation, source: ObservationSource, around: Surroundings) =>
  hasTimeAndArguments(own) && (source === 'hook' || !around.ofSameCall(own).some(stayedInClient));

const nearby = (own: Observation, source: ObservationSource, around: Surroundings) =>
  lookalikes(own, { source, since: shifted(own.ts, -SLACK_MS), until: latestMatchTime(own) }, around);

function firstOnSameServer(own: Observation, others: Iterable<Observation>): Observation | undefined {
  const servers = [own.server_name, ...own.candidates];
  for (const other of others) {
    if ([other.server_name, ...other.candidates].some((name) => servers.includes(name))) return other;
  }
  return undefined;
}

/** Of like calls close together, each goes to the observation during which it was made. */
const matchWhileOpen: Matcher = (own, source, around) => {
  if (own.duration_ms === null) return undefined;
  const search = { source, since: own.ts, until: shifted(own.ts, openFor(own)) };
  return firstOnSameServer(own, lookalikes(own, search, around));
};

const matchNearby: Matcher = (own, source, around) => firstOnSameServer(own, nearby(own, source, around));

/** Of like calls close together, one may have been declined or have failed, and both records then show that. */
const matchLikeEnding: Matcher = (own, source, around) => {
  const endingOf = ({ outcome }: Observation) =>
    ['rejected', 'blocked', 'unanswered'].includes(outcome) ? 'none' : isFailure(outcome);
  function* endingAlike() {
    for (const other of nearby(own, source, around)) if (endingOf(other) === endingOf(own)) yield other;
  }
  return firstOnSameServer(own, endingAlike());
};

/** This match accuses the client, so it needs a unique pair and a wrapper that would have seen the call. */
const matchOnOtherServer: Matcher = (own, source, around) => {
  if (own.outcome === 'unanswered') return undefined;
  const [wire, second] = nearby(own, source, around);
  if (!wire || second || (isFailure(own.outcome) && isSuccess(wire.outcome))) return undefined;
  // A client can only deliver to its own servers. Another window's like call is a coincidence.
  if (!around.ranInSameHost(own, wire)) return undefined;
  const [since, until] = [shifted(wire.ts, -LONGEST_WAIT_MS), shifted(wire.ts, SLACK_MS)];
  const claimants = [...lookalikes(wire, { source: own.source, since, until }, around)].filter(
    (other) => canMatch(other, 'wire', around) && latestMatchTime(other) >= wire.ts,
  );
  return claimants.length === 1 ? wire : undefined;
};

export interface MatchingPass {
  /** The pass is tried on each unmatched observation of this source, oldest first. */
  from: ObservationSource;
  to: ObservationSource;
  match(own: Observation, around: Surroundings): Observation | undefined;
}

const pass = (from: ObservationSource, to: ObservationSource, matcher: Matcher): MatchingPass => ({
  from,
  to,
  match(own, around) {
    // Most searches find nothing, so the question about the rest of the call, which is slower, comes last.
    const other = hasTimeAndArguments(own) ? matcher(own, to, around) : undefined;
    return other && canMatch(own, to, around) ? other : undefined;
  },
});

/** The client's two records are matched first. After that, each pass is less certain than the one before. */
export const PASSES_BY_TIME: MatchingPass[] = [
  ...[matchLikeEnding, matchWhileOpen, matchNearby].map((matcher) => pass('transcript', 'hook', matcher)),
  ...[matchWhileOpen, matchNearby, matchOnOtherServer].flatMap((matcher) => [
    pass('hook', 'wire', matcher),
    pass('transcript', 'wire', matcher),
  ]),
];
