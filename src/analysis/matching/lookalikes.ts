// Finds the observations that may be of the same call as a given one, when no id can tell.
import { findClient } from '../../model/clients/index.ts';
import { rivalKey } from '../../model/collision.ts';
import type { Observation } from '../../model/observation.ts';
import type { Pool, Search } from './pool.ts';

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

const excludeEachOther = (a: Observation, b: Observation) =>
  a.source === b.source || (a.client_call_id !== null && b.client_call_id !== null);

/** The observations with this one's tool and arguments that could still become part of its call. */
export function* lookalikes(own: Observation, search: Search, pool: Pool): Generator<Observation> {
  for (const other of pool.withSameArguments(own, search)) {
    const isAlike =
      other.store === own.store &&
      mayBeSameTool(own, other) &&
      mayBeSameClient(other.client_id, own.client_id);
    if (isAlike && !own.ofSameCall.some((a) => other.ofSameCall.some((b) => excludeEachOther(a, b))))
      yield other;
  }
}

/** A call that the user declined never left the client, and one without arguments cannot be compared. */
export const isComparable = ({ args_hash, outcome }: Observation) =>
  args_hash !== null && outcome !== 'rejected';
