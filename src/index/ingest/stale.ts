import { MAX_TIME } from '../../base/times.ts';
import type { Index } from '../connection.ts';

/** `index.staleSince` for one reading of the log. Lines come mostly in order, so few of them need to touch the index. */
export function staleMarker(index: Index): (ts: string) => void {
  let earliest = MAX_TIME;
  return (ts) => {
    if (ts >= earliest) return;
    earliest = ts;
    index.staleSince(ts);
  };
}
