// Continue and VS Code record no time for a call and send no id to the server, so neither can match their
// transcripts' calls. But each is dated by its request or its conversation, and the call itself came later.
import { groupBy } from '../../base/collections.ts';
import { rivalKey } from '../../model/collision.ts';
import type { Observation } from '../../model/observation.ts';
import { isComparable, lookalikes } from './lookalikes.ts';
import { match } from './matches.ts';
import type { Pool } from './pool.ts';

export const UNTIMED_FORMATS = ['continue', 'vscode'];

// Continue notes when a conversation began only once it first saves it.
export const EARLIEST_MS = -60_000;
const LATEST_MS = 30 * 86_400_000;

const isLater = (a: Observation, b: Observation) => (a.ts === b.ts ? a.seq > b.seq : a.ts > b.ts);

/** The latest like call that a wrapper or else a hook saw. `targets` has one observation of each that it may have. */
function findLatest(own: Observation, targets: Observation[], pool: Pool): Observation | undefined {
  const servers = own.attribution_gap ? own.candidates : [own.server_name];
  const [since, until] = [own.time + EARLIEST_MS, own.time + LATEST_MS];
  for (const source of ['wire', 'hook'] as const) {
    // Each target is searched by itself, so that like calls of other clients and servers are never read.
    const latestOfEach = targets.flatMap(({ target, server_name }) => {
      if (servers.length > 0 && !servers.includes(server_name)) return [];
      const [latest] = lookalikes(own, { source, since, until, target, newestFirst: true }, pool);
      return latest ?? [];
    });
    if (latestOfEach.length > 0) return latestOfEach.reduce((a, b) => (isLater(a, b) ? a : b));
  }
  return undefined;
}

const clientAndTool = ({ client_id, tool_name }: Observation) => `${client_id} ${rivalKey(tool_name)}`;

/** `untimed` must be newest first, so that a conversation from before `install` takes no call of a later one. */
export function matchUntimed(untimed: Observation[], pool: Pool): void {
  const targets = groupBy(pool.targets, clientAndTool);
  for (const own of untimed) {
    if (own.matched_to !== null || !isComparable(own)) continue;
    const other = findLatest(own, targets.get(clientAndTool(own)) ?? [], pool);
    if (other) match(own, other, 'order');
  }
}
