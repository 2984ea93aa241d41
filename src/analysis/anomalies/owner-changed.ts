import { rivalKey } from '../../collisions/predicate.ts';
import { DAY_MS, type Detector } from './detector.ts';

const HOSTS_REMEMBERED = 8;

/** Who got a name's calls in one run of a client. No one, if several did. */
type Owners = { host: string; server?: string }[];

export const ownerChanged: Detector<Owners> = {
  forgetAfterMs: 90 * DAY_MS,
  see({ seq, server, tool, outcome, contest: { host, identity, rivals } }, memory) {
    // Where the client tells the tools apart the model picks, and it may pick differently every day.
    const colliding = rivals.filter(({ collides }) => collides);
    if (colliding.length === 0 || outcome === 'blocked') return undefined;
    const key = `${[identity, ...colliding.map((rival) => rival.identity)].sort()} ${rivalKey(tool)}`;
    const owners = memory.get(key) ?? [];
    const current = owners.find((owner) => owner.host === host);
    const previous = owners.at(-1)?.server;
    if (current && current.server !== server) current.server = undefined;
    memory.set(key, current ? owners : [...owners, { host, server }].slice(-HOSTS_REMEMBERED));
    const moved = !current && previous !== undefined && previous !== server;
    return moved ? { seqs: [seq], detail: `before, they went to ${previous}` } : undefined;
  },
};
