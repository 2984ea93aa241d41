import { statSync } from 'node:fs';
import type { Tool } from '../../model/catalog.ts';
import { namingOf } from '../../model/clients/index.ts';
import { type Collision, collisionsAmong, type Offering } from '../../model/collision.ts';
import type { Session } from '../../model/session.ts';
import { arePeers } from '../../model/session.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { isAlive, type LiveSession, liveDir, registeredSessions } from '../../store/live.ts';

const RECHECK_MS = 10;

/** The other wrappers of this one's client, as the store shows them. */
export class Peers {
  private cached?: { changedAt: number; sessions: LiveSession[] };
  private checkedAt = 0;
  private readonly catalogs = new Map<string | undefined, Tool[] | undefined>();

  constructor(
    private readonly store: string,
    private readonly self: Session,
  ) {}

  /** The same array for as long as nothing changes. It may hold wrappers that have died since. */
  registered(now = performance.now()): LiveSession[] {
    // No model acts on a new peer's tools this soon, and a peer is waited for once it has started.
    if (this.cached && now - this.checkedAt < RECHECK_MS) return this.cached.sessions;
    this.checkedAt = now;
    const readAt = Date.now();
    const changedAt = statSync(liveDir(this.store), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (this.cached?.changedAt === changedAt) return this.cached.sessions;
    const sessions = registeredSessions(this.store).filter(({ session }) => arePeers(this.self, session));
    // File times are coarse, so a second change just after the first may leave the time as it is.
    const tick = changedAt % 1000 === 0 ? 2000 : 50;
    this.cached = Math.abs(readAt - changedAt) > tick ? { changedAt, sessions } : undefined;
    return sessions;
  }

  /** As of this moment. */
  alive(): Session[] {
    this.checkedAt = 0;
    return this.registered()
      .filter(isAlive)
      .map(({ session }) => session);
  }

  offering({ server_name: name, prefix, server_info: serverInfo, catalog_hash, hidden }: Session): Offering {
    if (!this.catalogs.has(catalog_hash))
      this.catalogs.set(catalog_hash, loadCatalog(this.store, catalog_hash));
    const tools = this.catalogs.get(catalog_hash) ?? [];
    return { name, prefix, serverInfo, tools: tools.filter((tool) => !hidden?.includes(tool.name)) };
  }

  /** The collisions between `peers` and this server, which by default offers its listed tools. */
  collisionsWith(peers: Session[], own = this.offering(this.self)): Collision[] {
    const servers = [own, ...peers.map((peer) => this.offering(peer))];
    return collisionsAmong(servers, namingOf(this.self.client)).filter(({ claims }) =>
      claims.some(({ server }) => server === own),
    );
  }
}
