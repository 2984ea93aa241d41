import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import { printable } from '../../base/printable.ts';
import { warn } from '../../base/warn.ts';
import type { Naming } from '../../model/clients/client.ts';
import { namingOf } from '../../model/clients/index.ts';
import { type Collision, collisionsWith } from '../../model/collision.ts';
import type { Rule } from '../../model/rule.ts';
import type { Server } from '../../model/server.ts';
import type { Session } from '../../model/session.ts';
import { isAlive, type LiveSession } from '../../store/live.ts';
import type { SessionLog } from '../../store/session-log.ts';
import { describeCollisions, describeFix, mayStopCollisions, type Objection, serversIn } from './decision.ts';
import { Peers } from './peers.ts';

const LIST_WAIT_MS = 5000;
const PREFIX_WAIT_MS = 500;
const POLL_MS = 20;

/** The guard of one running session. It gives the decisions their facts, and remembers what it has done. */
export class Guard {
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

  /** A `broken` rule holds whatever the client is. */
  findObjection(tool: string, broken: Rule | undefined, now: number): Objection | undefined {
    if (broken) return { rule: broken };
    const collisions = mayStopCollisions(this.self, this.naming) ? this.collisionsOfCall(tool, now) : [];
    if (collisions.length === 0 || this.disprovesFlat(collisions)) return undefined;
    return { tool, collisions, fix: describeFix(this.sessionsIn(collisions)) };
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
