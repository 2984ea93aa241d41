import type { Listed } from '../../analysis/rivalry.ts';
import { Cache } from '../../base/cache.ts';
import { justAfter, MAX_TIME, MIN_TIME } from '../../base/times.ts';
import { arePeers } from '../../model/session.ts';
import type { Index } from '../connection.ts';
import type { Route } from '../ingest/routes.ts';
import { type ConnectionRow, hostKey } from '../ingest/sessions.ts';
import { Catalogs, type Listing } from './catalogs.ts';

/** A server while one catalog was in force. `until` is exclusive. */
export interface Stretch {
  since: string;
  until: string;
  listed: Listed;
}

/** A session's own server and its peers, over its whole life. */
export interface LineUp {
  host: string;
  client?: string;
  /** When its wrapper started. */
  started?: string;
  own: [Stretch, ...Stretch[]];
  peers: Stretch[];
}

export const placeOf = ({ host, server_name, source_project }: ConnectionRow) => ({
  host,
  server_name,
  source_project: source_project ?? undefined,
});

/** After the clock has stepped back, a session may seem to end before it starts. Its end is then unknown. */
export const endOf = ({ started, ended }: Pick<ConnectionRow, 'started' | 'ended'>) =>
  ended !== null && ended >= started ? ended : MAX_TIME;

/** Reads from the index which servers ran beside which. */
export class LineUps {
  private readonly catalogs = new Catalogs();
  private readonly lineUps = new Cache<LineUp>();
  private readonly stretches = new Cache<Stretch[]>();

  constructor(private readonly index: Index) {}

  of(route: Route, session: string | null): LineUp {
    return this.lineUps.get(`${session ?? route.route} ${route.server_name}`, () =>
      this.read(route, session),
    );
  }

  private read(route: Route, session: string | null): LineUp {
    const { store, server_name } = route;
    const own = this.index.get<ConnectionRow>(
      'SELECT * FROM connection_rows WHERE session = ? AND server_name = ?',
      session,
      server_name,
    );
    // A conversation may have called a server that it is not known to have had.
    const place = own ? placeOf(own) : { host: hostKey(store, session), server_name };
    const wrapper = own?.imported ? undefined : own;
    const others = this.index.all<ConnectionRow>(
      `SELECT session, server_name, host, source_project FROM connection_rows
       WHERE host = ? AND started <= ? AND iif(ended >= started, ended, ?) >= ? ORDER BY server_name, started`,
      [place.host, wrapper ? endOf(wrapper) : MAX_TIME, MAX_TIME, wrapper?.started ?? MIN_TIME],
    );
    const [
      first = { since: MIN_TIME, until: MAX_TIME, listed: this.catalogs.listed(own ?? route) },
      ...later
    ] = own ? this.stretchesOf(own) : [];
    return {
      host: place.host,
      client: own?.client_id ?? route.client_id ?? undefined,
      started: wrapper?.started,
      own: [first, ...later],
      peers: others
        .filter((other) => arePeers(place, placeOf(other)))
        .flatMap((peer) => this.stretchesOf(peer)),
    };
  }

  private stretchesOf({ session, server_name }: ConnectionRow): Stretch[] {
    return this.stretches.get(`${session} ${server_name}`, () => {
      const listings = this.index.all<
        Listing & Pick<ConnectionRow, 'imported' | 'started' | 'ended'> & { ts: string }
      >(
        `SELECT ts, l.catalog_hash, l.hidden, l.complete, store, server_name, project, source, prefix, server_info,
           imported, started, ended
         FROM connection_catalogs l JOIN connection_rows USING (session, server_name)
         WHERE session = ? AND server_name = ? ORDER BY ts, l.rowid`,
        [session, server_name],
      );
      return listings.map((listing, at) => ({
        // A server's first catalog also stands for the time before it was listed.
        since: at > 0 ? listing.ts : listing.imported ? MIN_TIME : listing.started,
        until: listings[at + 1]?.ts ?? justAfter(endOf(listing)),
        listed: this.catalogs.listed(listing),
      }));
    });
  }
}
