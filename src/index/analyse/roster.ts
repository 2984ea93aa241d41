import type { Contest, Rival } from '../../analysis/case.ts';
import { type Listed, namesake, rivalry } from '../../analysis/rivalry.ts';
import { Cache } from '../../base/cache.ts';
import { MAX_TIME, MIN_TIME } from '../../base/times.ts';
import { namingOf } from '../../model/clients/index.ts';
import type { Index } from '../connection.ts';
import type { Route } from '../ingest/routes.ts';
import { type LineUp, LineUps } from './line-up.ts';

const MAX_SESSIONS = 500;

/** A contest, and the time in which no server that takes part in it comes, goes or changes. */
interface Standing {
  since: string;
  until: string;
  contest: Contest;
}

/** What a server has to do with one tool name. It is the same in many sessions. */
interface Stance extends Pick<Contest, 'tool' | 'unlisted'> {
  rivals: Map<Listed, Rival | undefined>;
}

/** Knows who a call's rivals were. Its contests are shared between calls, and must not be changed. */
export class Roster {
  private readonly lineUps: LineUps;
  private readonly standings = new Cache<Map<Route, Standing>>(MAX_SESSIONS);
  private readonly stances = new WeakMap<Listed, Cache<Stance>>();

  constructor(index: Index) {
    this.lineUps = new LineUps(index);
  }

  contestOf(route: Route, session: string | null, ts: string): Contest {
    const standings = this.standings.get(session ?? '', () => new Map());
    let standing = standings.get(route);
    if (!standing || ts < standing.since || ts >= standing.until) {
      standing = this.standingAt(ts, this.lineUps.of(route, session), route);
      standings.set(route, standing);
    }
    return standing.contest;
  }

  private standingAt(ts: string, { host, client, started, own, peers }: LineUp, route: Route): Standing {
    const { listed } = own.findLast(({ since }) => since <= ts) ?? own[0];
    const { tool, unlisted, rivals: known } = this.stanceOf(listed, route.tool_name, client);
    const edges = [started ?? MIN_TIME, ...own.map(({ since }) => since)];
    // A call from before its own session was made after the clock stepped back, so its time rules no peer out.
    const isUntimed = ts < (started ?? MIN_TIME);
    const rivals: Rival[] = [];
    // A call whose server or tool is not known can be neither accused nor cleared.
    for (const peer of route.gap ? [] : peers) {
      if (!known.has(peer.listed))
        known.set(peer.listed, rivalry(listed, peer.listed, route.tool_name, namingOf(client)));
      const rival = known.get(peer.listed);
      if (!rival) continue;
      edges.push(peer.since, peer.until);
      const wasThere = isUntimed || (peer.since <= ts && ts < peer.until);
      if (wasThere && !rivals.some(({ name }) => name === rival.name)) rivals.push(rival);
    }
    edges.sort();
    return {
      since: edges.findLast((edge) => edge <= ts) ?? MIN_TIME,
      until: edges.find((edge) => edge > ts) ?? MAX_TIME,
      contest: { host, started, serverKey: listed.identity, tool, unlisted, rivals },
    };
  }

  private stanceOf(listed: Listed, toolName: string, client: string | undefined): Stance {
    const stances = this.stances.get(listed) ?? new Cache();
    this.stances.set(listed, stances);
    return stances.get(`${client} ${toolName}`, () => {
      const tool = namesake([...listed.tools, ...listed.hidden], toolName);
      return { tool, unlisted: listed.complete && !tool, rivals: new Map() };
    });
  }
}
