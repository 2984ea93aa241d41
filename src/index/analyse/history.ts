import { type History, SOON_MS } from '../../analysis/case.ts';
import type { Contest } from '../../analysis/rivals.ts';
import { Cache } from '../../base/cache.ts';
import { shifted } from '../../base/times.ts';
import type { CallRecord } from '../../model/call.ts';
import { rivalKey } from '../../model/collision.ts';
import type { Index } from '../connection.ts';
import { type CallRow, parseRecord } from './context.ts';

const NEAREST_CALLS = 5;

/** The contested calls of one tool on one server of one host. */
export const laneOf = (host: string, server: string, tool: string) => `${host} ${server} ${rivalKey(tool)}`;

const hitsOf = (host: string, tool: string) => `hit ${host} ${rivalKey(tool)}`;

/** Notes what calls show about servers, and has the verdicts that asked about it judged again. */
export class Chronicle {
  private readonly noted = new Cache<Cache<void>>(200);

  constructor(private readonly index: Index) {}

  worked(resource: string, identity: string): void {
    this.note(resource, identity);
  }

  gotHit(host: string, tool: string, server: string): void {
    this.note(hitsOf(host, tool), server);
  }

  private note(fact: string, server: string): void {
    this.noted
      .get(server, () => new Cache(1000))
      .get(fact, () => {
        if (this.index.run('INSERT OR IGNORE INTO seen VALUES (?, ?)', fact, server).changes === 0) return;
        this.index.run('INSERT OR IGNORE INTO unjudged SELECT seq FROM asked WHERE fact = ?', fact);
      });
  }
}

export function historyOf(
  index: Index,
  call: CallRow,
  { host }: Contest,
  tool: string,
  server: string,
): History & { lookedAhead: boolean } {
  const ask = (fact: string) => {
    index.run('INSERT OR IGNORE INTO asked VALUES (?, ?)', fact, call.seq);
    return index.column<string>('SELECT server FROM seen WHERE fact = ?', fact);
  };
  const nearest = (other: string, when: 'before' | 'after') => {
    const [beyond, within, order] = when === 'after' ? ['>', '<=', 'ASC'] : ['<', '>=', 'DESC'];
    const lines = index.column<string>(
      `SELECT line FROM verdicts v CROSS JOIN call_rows USING (seq)
       WHERE lane = ? AND (v.ts, seq) ${beyond} (?, ?) AND v.ts ${within} ?
       ORDER BY v.ts ${order}, seq ${order} LIMIT ${when === 'after' ? NEAREST_CALLS : 1}`,
      [laneOf(host, other, tool), call.ts, call.seq, shifted(call.ts, when === 'after' ? SOON_MS : -SOON_MS)],
    );
    return lines.map(parseRecord);
  };
  // Several signals ask for the same calls.
  const following = new Cache<CallRecord[]>();
  return {
    workedOn: ask,
    gotHits: () => ask(hitsOf(host, tool)),
    lookedAhead: false,
    callsAfter(other) {
      this.lookedAhead = true;
      return following.get(other, () => nearest(other, 'after'));
    },
    callBefore: (other) => nearest(other, 'before')[0],
    undoings: () =>
      index
        .column<string>(
          `SELECT line FROM call_rows CROSS JOIN routes USING (route)
           WHERE undoing AND session = ? AND (ts, seq) > (?, ?) AND ts <= ? AND server_name = ?
           ORDER BY ts, seq LIMIT ${NEAREST_CALLS}`,
          [call.session, call.ts, call.seq, shifted(call.ts, SOON_MS), server],
        )
        .map(parseRecord),
  };
}
