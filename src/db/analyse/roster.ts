import type { Contest, Rival } from '../../analysis/case.ts';
import { type Listed, namesake, rivalry } from '../../analysis/rivalry.ts';
import { namingOf } from '../../clients/index.ts';
import { arePeers } from '../../collisions/peers.ts';
import type { Connection } from '../connection.ts';
import type { Route } from '../ingest/routes.ts';
import type { Presence } from '../ingest/sessions.ts';
import { EVER, NEVER } from '../times.ts';
import { Cache } from './cache.ts';
import { Catalogs, type Listing } from './catalogs.ts';

/** A server while one catalog was in force. */
interface Stretch {
  since: string;
  until: string;
  listed: Listed;
}

/** A session's own server and its peers, over its whole life. */
interface LineUp {
  host: string;
  client?: string;
  own: Stretch[];
  peers: Stretch[];
}

/** What a server has to do with one tool name. Equal for many sessions. */
interface Stance {
  own: Pick<Contest, 'identity' | 'tool' | 'unlisted'>;
  rivals: Map<Listed, Rival | undefined>;
}

export const placeOf = ({ host, server_name, source_project }: Presence) => ({
  host,
  server_name,
  source_project: source_project ?? undefined,
});

/** Knows which servers a client had at any time, and so who a call's rivals were. */
export class Roster {
  private readonly catalogs = new Catalogs();
  private readonly stretches = new Cache<Stretch[]>();
  private readonly lineUps = new Cache<LineUp>();
  private readonly stances = new WeakMap<Listed, Cache<Stance>>();

  constructor(private readonly index: Connection) {}

  contestOf(route: Route, session: string | null, ts: string): Contest & { hasPeers: boolean } {
    const { host, client, own, peers } = this.lineUps.get(
      `${session} ${route.server_name} ${session ? '' : route.route}`,
      () => this.lineUp(route, session),
    );
    const { listed } = own.findLast(({ since }) => since <= ts) ?? (own[0] as Stretch);
    const stance = this.stanceOf(listed, route.tool_name, client);
    const rivals: Rival[] = [];
    // A call whose server or tool is not known can be neither accused nor cleared.
    for (const peer of route.gap ? [] : peers) {
      if (!stance.rivals.has(peer.listed)) {
        stance.rivals.set(peer.listed, rivalry(listed, peer.listed, route.tool_name, namingOf(client)));
      }
      const rival = stance.rivals.get(peer.listed);
      if (rival && peer.since <= ts && ts <= peer.until && !rivals.some(({ name }) => name === rival.name))
        rivals.push(rival);
    }
    const { identity, tool, unlisted } = stance.own;
    return { host, identity, tool, unlisted, rivals, hasPeers: peers.length > 0 };
  }

  private stanceOf(listed: Listed, toolName: string, client: string | undefined): Stance {
    const stances = this.stances.get(listed) ?? new Cache();
    this.stances.set(listed, stances);
    return stances.get(`${client} ${toolName}`, () => {
      const tool = namesake([...listed.tools, ...listed.hidden], toolName);
      return {
        own: { identity: listed.identity, tool, unlisted: listed.complete && !tool },
        rivals: new Map(),
      };
    });
  }

  private lineUp(route: Route, session: string | null): LineUp {
    const { store, server_name } = route;
    const own = this.index.get<Presence>(
      'SELECT * FROM presences WHERE session = ? AND server_name = ?',
      session,
      server_name,
    );
    // A conversation may have called a server that it is not known to have had.
    const place = own ? placeOf(own) : { host: `${store} ${session}`, server_name };
    const [since, until] = own && !own.imported ? [own.started, own.ended ?? NEVER] : [EVER, NEVER];
    const others = this.index.all<Presence>(
      'SELECT * FROM presences WHERE host = ? AND started <= ? AND coalesce(ended, ?) >= ? ORDER BY server_name, started',
      [place.host, until, NEVER, since],
    );
    const ownStretches = own ? this.stretchesOf(own) : [];
    return {
      host: place.host,
      client: own?.client_id ?? route.client_id ?? undefined,
      own:
        ownStretches.length > 0
          ? ownStretches
          : [{ since, until, listed: this.catalogs.listed(own ?? route) }],
      peers: others
        .filter((other) => arePeers(place, placeOf(other)))
        .flatMap((peer) => this.stretchesOf(peer)),
    };
  }

  private stretchesOf(presence: Presence): Stretch[] {
    const { session, server_name, imported, started, ended } = presence;
    return this.stretches.get(`${session} ${server_name}`, () => {
      const listings = this.index.all<Listing & { ts: string }>(
        'SELECT ts, catalog_hash, hidden, complete FROM listings WHERE session = ? AND server_name = ? ORDER BY ts, rowid',
        [session, server_name],
      );
      return listings.map((listing, at) => ({
        since: at > 0 ? listing.ts : imported ? EVER : started,
        until: listings[at + 1]?.ts ?? ended ?? NEVER,
        listed: this.catalogs.listed({ ...presence, ...listing }),
      }));
    });
  }
}
