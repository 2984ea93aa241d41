import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import { printable, shellWord } from '../../base/printable.ts';
import { warn } from '../../base/warn.ts';
import type { Naming } from '../../model/clients/client.ts';
import { namingOf } from '../../model/clients/index.ts';
import { type Collision, collisionsWith } from '../../model/collision.ts';
import type { Server } from '../../model/server.ts';
import type { Session } from '../../model/session.ts';
import { isAlive, type LiveSession } from '../../store/live.ts';
import type { SessionLog } from '../../store/session-log.ts';
import type { CollidingCall } from './decision.ts';
import { Peers } from './peers.ts';

const LIST_WAIT_MS = 5000;
const PREFIX_WAIT_MS = 500;
const POLL_MS = 20;
const NAMES_SHOWN = 5;

/** Nothing is stopped on a guess, whether about who the peers are or about how the client names tools. */
const mayStopCollisions = ({ host_uncertain }: Pick<Session, 'host_uncertain'>, naming: Naming) =>
  !host_uncertain && !naming.assumed;

const serversIn = (collisions: Collision[]) => [
  ...new Set(collisions.flatMap(({ claims }) => claims.map(({ server }) => server.name))),
];

/** The configs are named, since `install` does not find one that lies where no client keeps its own. */
function describeFix(colliding: Pick<Session, 'transport' | 'source'>[]): string {
  if (colliding[0]?.transport === 'library') return 'give each a `prefix` in attribute()';
  const configs = new Set(
    colliding.flatMap(({ source }) => (source ? ` --config ${shellWord(source)}` : [])),
  );
  return `run \`mcp-attrib install --prefix auto${[...configs].join('')}\` and restart the client`;
}

/** For the user, when a server has listed its tools. */
function describeCollisions(collisions: Collision[], naming: Naming, fix: string): string {
  const names = collisions.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = collisions.length > NAMES_SHOWN ? ` and ${collisions.length - NAMES_SHOWN} more` : '';
  const shared = `${serversIn(collisions).join(' and ')} share ${names.join(', ')}${more}`;
  return naming.assumed
    ? `possible collision: ${shared}, and it is not known whether this client tells them apart. To fix it, ${fix}.`
    : `collision: ${shared}, so calls may reach the wrong one. To fix it, ${fix}.`;
}

/** Watches one running session for tool names that it shares with its peers. */
export class CollisionWatch {
  private readonly self: Session;
  private readonly peers: Peers;
  private readonly warnedOf = new Set<string>();
  private readonly waitedFor = new Set<string>();
  private provedNotFlat = false;
  /** The tools found free of collisions, for as long as the peers stay the same. */
  private cleared = { among: [] as LiveSession[], tools: new Set<string>() };

  constructor(
    private readonly log: SessionLog,
    private readonly blocks: boolean,
  ) {
    this.self = log.session;
    this.peers = new Peers(log.store, this.self);
  }

  /** Throws if a peer holds this wrapper's prefix. Of two that start together, the later gives way. */
  async claimPrefix(): Promise<void> {
    const { prefix, server_name, started, session, host_uncertain } = this.self;
    if (host_uncertain) return;
    const deadline = performance.now() + PREFIX_WAIT_MS;
    for (;;) {
      const holder = this.peers.alive().find((peer) => peer.prefix === prefix);
      if (!holder) return;
      if (holder.started + holder.session < started + session || performance.now() > deadline) {
        throw new UserError(
          `${server_name} was not started: ${holder.server_name} already has the prefix "${prefix}". Give each server a prefix of its own.`,
        );
      }
      await sleep(POLL_MS);
    }
  }

  warnOfCollisions(): void {
    const fresh = this.collisionsWithPeers(this.peers.readServer(this.self)).filter(
      ({ name }) => !this.warnedOf.has(name),
    );
    if (fresh.length === 0) return;
    for (const { name } of fresh) this.warnedOf.add(name);
    const flat =
      this.self.transport === 'library'
        ? "give attribute() `client: 'flat'`"
        : 'add `--client flat` to `wrap`';
    const unblocked =
      this.blocks && this.naming.assumed
        ? ` Nothing is blocked on a guess: if it does show bare names, ${flat}.`
        : '';
    // `warn` keeps line breaks, and a server could put one in a tool's name.
    warn(printable(describeCollisions(fresh, this.naming, describeFix(this.sessionsIn(fresh))) + unblocked));
  }

  /** Undefined unless a peer has started but not yet listed its tools. Each peer is waited for once. */
  waitForPeersToList(now: number): Promise<void> | undefined {
    const isUnlisted = (peer: LiveSession) =>
      !peer.session.catalog_hash && !this.waitedFor.has(peer.session.session) && isAlive(peer);
    if (!mayStopCollisions(this.self, this.naming) || !this.peers.registered(now).some(isUnlisted))
      return undefined;
    const deadline = now + LIST_WAIT_MS;
    return (async () => {
      while (this.peers.registered().some(isUnlisted) && performance.now() < deadline) await sleep(POLL_MS);
      for (const { session } of this.peers.registered()) this.waitedFor.add(session.session);
    })();
  }

  findCollision(tool: string, now: number): CollidingCall | undefined {
    const collisions = mayStopCollisions(this.self, this.naming) ? this.collisionsOfCall(tool, now) : [];
    if (collisions.length === 0 || this.disprovesFlat(collisions)) return undefined;
    return { tool, servers: serversIn(collisions), fix: describeFix(this.sessionsIn(collisions)) };
  }

  /** The client may only become known with the handshake. */
  private get naming(): Naming {
    return namingOf(this.self.client);
  }

  /**
   * A flat client sends a name to one server only. Once one name has reached two, it tells them apart after all,
   * as when a program adds prefixes of its own to a flat framework's tools.
   */
  private disprovesFlat(collisions: Collision[]): boolean {
    if (!this.naming.flat) return false;
    const peers = this.peers.registered();
    // A server that restarts may take a name over, so the sessions are part of what is compared.
    const sessions = this.sessionsIn(collisions).map(({ session }) => session);
    const own = this.log.noteReached([collisions[0]?.name, ...sessions.sort()].join(' '));
    const reached = [...own, ...peers.flatMap((peer) => peer.reached)];
    this.provedNotFlat ||= new Set(reached).size < reached.length;
    return this.provedNotFlat;
  }

  /** This session comes first. */
  private sessionsIn(collisions: Collision[]): Session[] {
    const servers = serversIn(collisions);
    return [this.self, ...this.peers.alive()].filter(({ server_name }) => servers.includes(server_name));
  }

  private collisionsOfCall(tool: string, now: number): Collision[] {
    const among = this.peers.registered(now);
    if (this.cleared.among !== among) this.cleared = { among, tools: new Set() };
    if (among.length === 0 || this.cleared.tools.has(tool)) return [];
    // Whatever the list says, the client has just sent this name here.
    const collisions = this.collisionsWithPeers({
      ...this.peers.readServer(this.self),
      tools: [{ name: tool }],
    });
    if (collisions.length === 0) this.cleared.tools.add(tool);
    return collisions;
  }

  private collisionsWithPeers(own: Server): Collision[] {
    const peers = this.peers.alive().map((peer) => this.peers.readServer(peer));
    return collisionsWith(own, peers, this.naming);
  }
}
