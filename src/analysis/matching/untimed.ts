// Continue and VS Code record no time for a call and send no id to the server, so neither can match their
// transcripts' calls. But each is dated by its request or its conversation, and the call itself came later.
import { shifted } from '../../base/times.ts';
import type { Observation } from '../../model/observation.ts';
import { isComparable, lookalikes, type Surroundings } from './lookalikes.ts';

export const UNTIMED_FORMATS = ['continue', 'vscode'];

// Continue notes when a conversation began only once it first saves it.
const EARLIEST_MS = -60_000;
const LATEST_MS = 30 * 86_400_000;

/**
 * The latest like call that a wrapper or else a hook saw. Try the newest observation first, so that a conversation
 * from before `install` takes no call that belongs to a later one.
 */
export function matchUntimed(own: Observation, around: Surroundings): Observation | undefined {
  if (!isComparable(own)) return undefined;
  const servers = own.attribution_gap ? own.candidates : [own.server_name];
  const [since, until] = [shifted(own.ts, EARLIEST_MS), shifted(own.ts, LATEST_MS)];
  for (const source of ['wire', 'hook'] as const) {
    for (const other of lookalikes(own, { source, since, until, newestFirst: true }, around)) {
      const mayBeItsServer = servers.length === 0 || servers.includes(other.server_name);
      if (mayBeItsServer && other.client_id === own.client_id) return other;
    }
  }
  return undefined;
}
