import { DAY_MS } from '../../base/times.ts';
import { rivalKey } from '../../model/collision.ts';
import type { Detector } from './detector.ts';

const HOSTS_REMEMBERED = 8;

/** The server that got a name's calls in one run of a client, unless several did, and the time of the last call. */
type Owner = { host: string; server?: string; ts: string };

export const ownerChanged: Detector<Owner[]> = {
  forgetAfterMs: 90 * DAY_MS,
  see(
    { seq, ts, server_name: server, tool_name, outcome, contest: { host, started, serverKey, rivals } },
    memory,
  ) {
    // Where the client tells the tools apart the model picks, and it may pick differently every day.
    const colliding = rivals.filter(({ collides }) => collides);
    if (colliding.length === 0 || outcome === 'blocked') return undefined;
    const servers = [serverKey, ...colliding.map(({ key }) => key)].sort();
    const slot = memory(`${servers} ${rivalKey(tool_name)}`);
    const owners = slot.state ?? [];
    const previous = owners.at(-1)?.server;
    const current = owners.findLast((owner) => owner.host === host);
    // `--group` gives every run one host, so a wrapper that is younger than the last call marks a new run.
    if (current && !(started && started > current.ts)) {
      Object.assign(current, { ts, server: current.server === server ? server : undefined });
      return undefined;
    }
    slot.state = [...owners, { host, server, ts }].slice(-HOSTS_REMEMBERED);
    const moved = previous !== undefined && previous !== server;
    return moved ? { seqs: [seq], detail: `before, they went to ${previous}` } : undefined;
  },
};
