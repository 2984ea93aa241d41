// Finds the observations that may be of the same call as a given one, when no id can tell.
import { findClient } from '../../model/clients/index.ts';
import { rivalKey } from '../../model/collision.ts';
import type { CallTarget, Observation, ObservationSource } from '../../model/observation.ts';

/** Observations of one source in a span of time. Both ends are inclusive. */
export interface Search {
  source: ObservationSource;
  since: string;
  until: string;
  newestFirst?: boolean;
  /** Only those of the call target with this number. */
  target?: number;
  /** Only those that have no `client_call_id`. */
  withoutId?: boolean;
}

export type Target = CallTarget & { target: number };

/** What matching needs to know of the other observations. The index supplies it. */
export interface Surroundings {
  /** Those that have this one's arguments, and whose calls have no observation yet from this one's source. */
  withSameArguments(observation: Observation, search: Search): Iterable<Observation>;
  /** The targets that have this one's store, client and tool, on any server. */
  targetsOfClient(observation: Observation): Target[];
  /** All that are so far known to be of this one's call, itself included. */
  ofSameCall(observation: Observation): Observation[];
  /** Whether the server that `addressed` names had a wrapper in the running client that `wire` came from. */
  ranInSameHost(addressed: Observation, wire: Observation): boolean;
}

const isSpecific = (client: string | null) =>
  client !== 'flat' && findClient(client ?? undefined) !== undefined;

/** Two clients differ only if both are known. */
export const mayBeSameClient = (a: string | null, b: string | null) =>
  a === b || !isSpecific(a) || !isSpecific(b);

/** Where it is not known whether `kb__team__save` went to `kb` or to `kb__team`, its tool's name has no certain start. */
function mayBeSameTool(a: Observation, b: Observation): boolean {
  const [one, other] = [rivalKey(a.tool_name), rivalKey(b.tool_name)];
  const isAmbiguous = a.candidates.includes(b.server_name) || b.candidates.includes(a.server_name);
  return one === other || (isAmbiguous && (one.endsWith(other) || other.endsWith(one)));
}

/** Two observations with the same id have been matched already, so two ids mean two calls. */
const excludeEachOther = (a: Observation, b: Observation) =>
  a.source === b.source || (a.client_call_id !== null && b.client_call_id !== null);

/** The observations with this one's tool and arguments that could still become part of its call. */
export function* lookalikes(own: Observation, search: Search, around: Surroundings): Generator<Observation> {
  const withoutId = own.client_call_id !== null;
  for (const other of around.withSameArguments(own, { ...search, withoutId })) {
    const isAlike =
      other.store === own.store &&
      mayBeSameTool(own, other) &&
      mayBeSameClient(other.client_id, own.client_id);
    if (!isAlike) continue;
    const theirs = around.ofSameCall(other);
    if (!around.ofSameCall(own).some((a) => theirs.some((b) => excludeEachOther(a, b)))) yield other;
  }
}

/** A call that the user declined never left the client, and one without arguments cannot be compared. */
export const isComparable = ({ args_hash, outcome }: Observation) =>
  args_hash !== null && outcome !== 'rejected';
