import { statSync } from 'node:fs';
import { Cache } from '../../base/cache.ts';
import type { Tool } from '../../model/catalog.ts';
import type { Server } from '../../model/server.ts';
import { arePeers, type Session, sessionServer } from '../../model/session.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { isAlive, type LiveSession, liveDir, registeredSessions } from '../../store/live.ts';

const RECHECK_MS = 10;
const MAX_CATALOGS = 500;

/** The other wrappers of this one's client, as the store shows them. */
export class Peers {
  private cached?: { changedAt: number; sessions: LiveSession[] };
  private checkedAt = 0;
  private readonly catalogs = new Cache<Tool[] | undefined>(MAX_CATALOGS);

  constructor(
    private readonly store: string,
    private readonly self: Pick<Session, 'host' | 'server_name' | 'source_project'>,
  ) {}

  /** The same array for as long as nothing changes. It may hold wrappers that have died since. */
  registered(now = performance.now()): LiveSession[] {
    // A peer that started within the last few milliseconds has no tools yet that a model could have called.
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

  /** The peers that are running at this moment. */
  alive(): Session[] {
    this.checkedAt = 0;
    return this.registered()
      .filter(isAlive)
      .map(({ session }) => session);
  }

  /** A session's server, with the tools that its client shows. */
  readServer(session: Session): Server {
    const hash = session.catalog_hash ?? '';
    return sessionServer(
      session,
      this.catalogs.get(hash, () => loadCatalog(this.store, hash)),
    );
  }
}
