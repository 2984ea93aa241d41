// Continue and VS Code record no time for a call and send no id to the server, so neither can match their
// transcripts' calls. But each is dated by its request or its conversation, and the call itself came later.
import { shifted } from '../../base/times.ts';
import type { Observation } from '../../model/observation.ts';
import { isComparable, lookalikes, type Surroundings } from './lookalikes.ts';

export const UNTIMED_FORMATS = ['continue', 'vscode'];

// Continue notes when a conversation began only once it first saves it.
const EARLIEST_MS = -60_000;
const LATEST_MS = 30 * 86_400_000;

const isLater = (a: Observation, b: Observation) => (a.ts === b.ts ? a.seq > b.seq : a.ts > b.ts);

/**
 * The latest like call that a wrapper or else a hook saw. Try the newest observation first, so that a conversation
 * from before `install` takes no call that belongs to a later one.
 */
export function matchUntimed(own: Observation, around: Surroundings): Observation | undefined {
  if (!isComparable(own)) return undefined;
  const servers = own.attribution_gap ? own.candidates : [own.server_name];
  const [since, until] = [shifted(own.ts, EARLIEST_MS), shifted(own.ts, LATEST_MS)];
  // Each target is searched by itself, so that like calls of other clients and servers are never read.
  const targets = around
    .targetsOfClient(own)
    .filter(({ server_name }) => servers.length === 0 || servers.includes(server_name));
  for (const source of ['wire', 'hook'] as const) {
    const latestOfEach = targets.flatMap(({ target }) => {
      const [latest] = lookalikes(own, { source, since, until, target, newestFirst: true }, around);
      return latest ?? [];
    });
    if (latestOfEach.length > 0) return latestOfEach.reduce((a, b) => (isLater(a, b) ? a : b));
  }
  return undefined;
}
