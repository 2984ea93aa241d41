import { rivalKey } from '../../model/collision.ts';
import { DAY_MS, type Detector } from './detector.ts';

const HOSTS_REMEMBERED = 8;

/** Who got a name's calls in one run of a client, and when last. No one, if several did. */
type Owner = { host: string; server?: string; time: number };

export const ownerChanged: Detector<Owner[]> = {
  forgetAfterMs: 90 * DAY_MS,
  see({ seq, time, server, tool, outcome, contest: { host, started, serverKey, rivals } }, memory) {
    // Where the client tells the tools apart the model picks, and it may pick differently every day.
    if (rivals.length === 0) return undefined;
    const colliding = rivals.filter(({ collides }) => collides);
    if (colliding.length === 0 || outcome === 'blocked') return undefined;
    const slot = memory([serverKey, ...colliding.map((rival) => rival.key)].sort().join(), rivalKey(tool));
    const owners = slot.state ?? [];
    const previous = owners.at(-1)?.server;
    const current = owners.findLast((owner) => owner.host === host);
    // `--group` gives every run one host, so a wrapper that is younger than the last call marks a new run.
    if (current && !(started && Date.parse(started) > current.time)) {
      Object.assign(current, { time, server: current.server === server ? server : undefined });

      return undefined;
    }
    slot.state = [...owners, { host, server, time }].slice(-HOSTS_REMEMBERED);
    const moved = previous !== undefined && previous !== server;
    return moved ? { seqs: [seq], detail: `before, they went to ${previous}` } : undefined;
  },
};
