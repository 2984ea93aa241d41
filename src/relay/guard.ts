import { setTimeout as sleep } from 'node:timers/promises';
import { findClient } from '../clients/index.ts';
import { type Collision, rivalKey } from '../collisions/predicate.ts';
import { isAlive, type LiveSession } from '../log/live.ts';
import { shellWord } from '../record/printable.ts';
import type { Session } from '../record/session.ts';
import { appliesAmong, describeRule, type Rule } from '../rules/rule.ts';
import { UserError } from '../user-error.ts';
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
  private readonly peers: Peers;
  private readonly warnedOf = new Set<string>();
  private readonly waitedFor = new Set<string>();
  /** The peers as they were when none had to be waited for. */
  private settled?: LiveSession[];
  /** The tools found free of collisions, for as long as the peers stay the same. */
  private cleared = { among: [] as LiveSession[], tools: new Set<string>() };

  constructor(
    store: string,
    private readonly self: Session,
    private readonly warn: (message: string) => void,
  ) {
    this.peers = new Peers(store, self);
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
    const assumed = findClient(this.self.client)
      ? ''
      : ' (this client is unknown, so bare names are assumed)';
    this.warn(
      `collision: ${serversIn(fresh).join(' and ')} share ${names}, so calls may reach the wrong one${assumed}. To fix it, ${this.fixFor(fresh)}.`,
    );
  }

  /** Defined while a peer has started but not yet listed its tools. Each peer is waited for once. */
  peersListing(now: number): Promise<void> | undefined {
    const peers = this.peers.registered(now);
    if (peers === this.settled) return undefined;
    const isUnlisted = (peer: LiveSession) =>
      !peer.session.catalog_hash && !this.waitedFor.has(peer.session.session) && isAlive(peer);
    if (this.self.host_uncertain || !peers.some(isUnlisted)) {
      this.settled = peers;
      return undefined;
    }
    const deadline = now + LIST_WAIT_MS;
    return (async () => {
      while (this.peers.registered().some(isUnlisted) && performance.now() < deadline) await sleep(POLL_MS);
      for (const { session } of this.peers.registered()) this.waitedFor.add(session.session);
    })();
  }

  /** Why a call must not go on, in words for the model. `rules` are those that its arguments match. */
  objection(tool: string, rules: Rule[], now: number): string | undefined {
    const rule =
      rules.length > 0 ? rules.find((rule) => appliesAmong(rule, this.serversOffering(tool))) : undefined;
    if (rule && rule.server !== this.self.server_name) {
      return this.stopped(`the user's rule says that ${describeRule(rule)}. Call it there instead.`);
    }
    const collisions = this.collisionsOf(tool, now);
    if (collisions.length === 0) return undefined;
    return this.stopped(
      `${serversIn(collisions).join(' and ')} share the tool name ${tool}, so it could reach the wrong one. Ask the user to ${this.fixFor(collisions)}.`,
    );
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

  private serversOffering(tool: string): string[] {
    const offers = (peer: Session) =>
      this.peers.offering(peer).tools.some(({ name }) => rivalKey(name) === rivalKey(tool));
    return [this.self, ...this.certainPeers().filter(offers)].map(({ server_name }) => server_name);
  }

  /** Nothing is stopped on a guess about who the peers are. */
  private certainPeers(): Session[] {
    return this.self.host_uncertain ? [] : this.peers.alive();
  }
}
