import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import { shellWord } from '../../base/printable.ts';
import { namingOf } from '../../model/clients/index.ts';
import type { Collision } from '../../model/collision.ts';
import { describeRule, type Rule } from '../../model/rule.ts';
import type { Session } from '../../model/session.ts';
import { isAlive, type LiveSession } from '../../store/live.ts';
import type { SessionLog } from '../../store/session-log.ts';
import { Peers } from './peers.ts';

const LIST_WAIT_MS = 5000;
const PREFIX_WAIT_MS = 500;
const POLL_MS = 20;
const NAMES_SHOWN = 5;

const serversIn = (collisions: Collision[]) => [
  ...new Set(collisions.flatMap(({ claims }) => claims.map(({ server }) => server.name))),
];

/** Warns of collisions among the running servers of one client, and says which calls must be stopped. */
export class Guard {
  private readonly self: Session;
  private readonly peers: Peers;
  private readonly warnedOf = new Set<string>();
  private readonly waitedFor = new Set<string>();
  private disproved = false;
  /** The peers as they were when none had to be waited for. */
  private settled?: LiveSession[];
  /** The tools found free of collisions, for as long as the peers stay the same. */
  private cleared = { among: [] as LiveSession[], tools: new Set<string>() };

  constructor(
    private readonly log: SessionLog,
    private readonly blocks: boolean,
    private readonly warn: (message: string) => void,
  ) {
    this.self = log.session;
    this.peers = new Peers(log.store, this.self);
  }

  /** Throws if a peer holds this wrapper's prefix. Of two that start together, the later gives way. */
  async claimPrefix(): Promise<void> {
    const { prefix, server_name, started, session } = this.self;
    const deadline = performance.now() + PREFIX_WAIT_MS;
    for (;;) {
      const holder = this.certainPeers().find((peer) => peer.prefix === prefix);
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
    const fresh = this.peers
      .collisionsWith(this.peers.alive())
      .filter(({ name }) => !this.warnedOf.has(name));
    if (fresh.length === 0) return;
    for (const { name } of fresh) this.warnedOf.add(name);
    const more = fresh.length > NAMES_SHOWN ? ` and ${fresh.length - NAMES_SHOWN} more` : '';
    const names =
      fresh
        .slice(0, NAMES_SHOWN)
        .map(({ name }) => name)
        .join(', ') + more;
    const shared = `${serversIn(fresh).join(' and ')} share ${names}`;
    const fix = `To fix it, ${this.fixFor(fresh)}.`;
    if (this.knowsNaming) {
      this.warn(`collision: ${shared}, so calls may reach the wrong one. ${fix}`);
      return;
    }
    const flat =
      this.self.transport === 'library'
        ? "give attribute() `client: 'flat'`"
        : 'add `--client flat` to `wrap`';
    const unblocked = this.blocks
      ? ` Nothing is blocked on a guess: if it does show bare names, ${flat}.`
      : '';
    this.warn(
      `possible collision: ${shared}, and it is not known whether this client tells them apart. ${fix}${unblocked}`,
    );
  }

  /** Defined while a peer has started but not yet listed its tools. Each peer is waited for once. */
  peersListing(now: number): Promise<void> | undefined {
    const peers = this.peers.registered(now);
    if (peers === this.settled) return undefined;
    const isUnlisted = (peer: LiveSession) =>
      !peer.session.catalog_hash && !this.waitedFor.has(peer.session.session) && isAlive(peer);
    if (this.self.host_uncertain || !this.knowsNaming || !peers.some(isUnlisted)) {
      this.settled = peers;
      return undefined;
    }
    const deadline = now + LIST_WAIT_MS;
    return (async () => {
      while (this.peers.registered().some(isUnlisted) && performance.now() < deadline) await sleep(POLL_MS);
      for (const { session } of this.peers.registered()) this.waitedFor.add(session.session);
    })();
  }

  /** Why a call must not go on, in words for the model. A `broken` rule holds whatever the client is. */
  objection(tool: string, broken: Rule | undefined, now: number): string | undefined {
    if (broken) {
      return this.stopped(
        `the user's rule says that ${describeRule(broken)}. Call it there instead. If that server is not available, tell the user.`,
      );
    }
    const collisions = this.knowsNaming ? this.collisionsOf(tool, now) : [];
    if (collisions.length === 0 || this.disprovesFlat(collisions)) return undefined;
    return this.stopped(
      `${serversIn(collisions).join(' and ')} share the tool name ${tool}, so it could reach the wrong one. Ask the user to ${this.fixFor(collisions)}.`,
    );
  }

  /** Whether the client's names for tools are known, and not just assumed. */
  private get knowsNaming(): boolean {
    return !namingOf(this.self.client).assumed;
  }

  /**
   * A flat client sends a name to one server only. Once one name has reached two, it tells them apart after all,
   * as when a program adds prefixes of its own to a flat framework's tools.
   */
  private disprovesFlat(collisions: Collision[]): boolean {
    if (!namingOf(this.self.client).flat) return false;
    const peers = this.peers.registered();
    // A server that restarts may take a name over, so the sessions are part of what is compared.
    const servers = serversIn(collisions);
    const sessions = [this.self, ...this.peers.alive()].flatMap(({ server_name, session }) =>
      servers.includes(server_name) ? session : [],
    );
    const own = this.log.noteReached([collisions[0]?.name, ...sessions.sort()].join(' '));
    const reached = [...own, ...peers.flatMap((peer) => peer.reached)];
    this.disproved ||= new Set(reached).size < reached.length;
    return this.disproved;
  }

  private stopped(reason: string): string {
    return `mcp-attrib stopped this call, and nothing was sent to ${this.self.server_name}: ${reason}`;
  }

  /** The configs are named, since `install` does not find one that lies where no client keeps its own. */
  private fixFor(collisions: Collision[]): string {
    if (this.self.transport === 'library') return 'give each a `prefix` in attribute()';
    const servers = serversIn(collisions);
    const sources = [this.self, ...this.peers.alive()].flatMap(({ server_name, source }) =>
      source && servers.includes(server_name) ? ` --config ${shellWord(source)}` : [],
    );
    return `run \`mcp-attrib install --prefix auto${[...new Set(sources)].join('')}\` and restart the client`;
  }

  private collisionsOf(tool: string, now: number): Collision[] {
    const among = this.peers.registered(now);
    if (this.cleared.among !== among) this.cleared = { among, tools: new Set() };
    if (among.length === 0 || this.cleared.tools.has(tool)) return [];
    // Whatever the list says, the client has just sent this name here.
    const own = { ...this.peers.offering(this.self), tools: [{ name: tool }] };
    const collisions = this.peers.collisionsWith(this.certainPeers(), own);
    if (collisions.length === 0) this.cleared.tools.add(tool);
    return collisions;
  }

  /** Nothing is stopped on a guess about who the peers are. */
  private certainPeers(): Session[] {
    return this.self.host_uncertain ? [] : this.peers.alive();
  }
}
