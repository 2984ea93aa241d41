// What a verdict knows about other calls. Each question is recorded, so that a new answer revises the verdict.
import { type History, SOON_MS } from '../../analysis/case.ts';
import type { Contest } from '../../analysis/rivals.ts';
import { Cache } from '../../base/cache.ts';
import { shifted } from '../../base/times.ts';
import type { CallRecord } from '../../model/call.ts';
import { rivalKey } from '../../model/collision.ts';
import { parseRecord } from '../calls/records.ts';
import { JOIN_LINE } from '../calls/schema.ts';
import type { Index } from '../connection.ts';
import type { CallRow } from './call-reader.ts';

const NEAREST_CALLS = 5;

/** The key of the contested calls of one tool on one server of one host. */
export const hostServerTool = (host: string, server: string, tool: string) =>
  `${host} ${server} ${rivalKey(tool)}`;

const collisionHitFact = (host: string, tool: string) => `hit ${host} ${rivalKey(tool)}`;

/** Whether some run of a client sent calls of this tool to two of these servers, while it was taken to collide. */
export const wasToldApart = (index: Index, tool: string, servers: string[]): boolean =>
  index.value(
    `SELECT 1 FROM server_facts WHERE fact GLOB 'hit *' AND substr(fact, -length(:end)) = :end
       AND server IN (SELECT value FROM json_each(:servers)) GROUP BY fact HAVING count(*) > 1`,
    { end: ` ${rivalKey(tool)}`, servers: JSON.stringify(servers) },
  ) !== undefined;

/**
 * Records what calls show about servers, and queues the verdicts that depend on a fact that comes or goes.
 * A call that is matched anew may turn out to have gone elsewhere, so what it showed must be shown again.
 */
export class ServerFacts {
  private readonly noted = new Cache<void>(50_000);

  /** Puts in doubt the facts that were first shown at `since` or later. */
  constructor(
    private readonly index: Index,
    since: string,
  ) {
    index.run('UPDATE server_facts SET ts = NULL WHERE ts >= ?', since);
  }

  worked(resource: string, identity: string, ts: string): void {
    this.note(resource, identity, ts);
  }

  gotHit(host: string, tool: string, server: string, ts: string): void {
    this.note(collisionHitFact(host, tool), server, ts);
  }

  /** Removes the facts in doubt that no call has shown again. */
  dropUnconfirmed(): void {
    this.index.transaction(() => {
      const dropped = 'DELETE FROM server_facts WHERE ts IS NULL RETURNING fact';
      for (const fact of this.index.column<string>(dropped)) this.queueDependents(fact);
    });
  }

  private note(fact: string, server: string, ts: string): void {
    this.noted.get(`${server} ${fact}`, () => {
      const { changes } = this.index.run(
        'INSERT OR IGNORE INTO server_facts VALUES (?, ?, ?)',
        fact,
        server,
        ts,
      );
      if (changes > 0) this.queueDependents(fact);
      else
        this.index.run(
          'UPDATE server_facts SET ts = ? WHERE (fact, server) = (?, ?) AND ts IS NULL',
          ts,
          fact,
          server,
        );
    });
  }

  private queueDependents(fact: string): void {
    this.index.run(
      'INSERT OR IGNORE INTO verdict_queue SELECT seq FROM verdict_dependencies WHERE fact = ?',
      fact,
    );
  }
}

export function storedHistory(
  index: Index,
  call: CallRow,
  { host, rivals }: Contest,
  tool: string,
  server: string,
): History & { lookedAhead: boolean } {
  const queryServers = (fact: string) => {
    index.run('INSERT OR IGNORE INTO verdict_dependencies VALUES (?, ?)', fact, call.seq);
    return index.column<string>('SELECT server FROM server_facts WHERE fact = ?', fact);
  };
  const nearest = (other: string, when: 'before' | 'after') => {
    const [beyond, within, order] = when === 'after' ? ['>', '<=', 'ASC'] : ['<', '>=', 'DESC'];
    const lines = index.column<string>(
      `SELECT line FROM verdicts v CROSS JOIN observations USING (seq)
       WHERE host_server_tool = ? AND (v.ts, seq) ${beyond} (?, ?) AND v.ts ${within} ?
       ORDER BY v.ts ${order}, seq ${order} LIMIT ${NEAREST_CALLS}`,
      [
        hostServerTool(host, other, rivals.find(({ name }) => name === other)?.tool?.name ?? tool),
        call.ts,
        call.seq,
        shifted(call.ts, when === 'after' ? SOON_MS : -SOON_MS),
      ],
    );
    return lines.map(parseRecord);
  };
  // Several signals ask for the same calls.
  const following = new Cache<CallRecord[]>();
  return {
    workedOn: queryServers,
    gotHits: () => queryServers(collisionHitFact(host, tool)),
    lookedAhead: false,
    callsAfter(other) {
      this.lookedAhead = true;
      return following.get(other, () => nearest(other, 'after'));
    },
    callsBefore: (other) => nearest(other, 'before'),
    undoings: () =>
      index
        .column<string>(
          `SELECT line FROM call_rows CROSS JOIN call_targets USING (target) ${JOIN_LINE}
           WHERE undoing AND session = ? AND (ts, seq) > (?, ?) AND ts <= ? AND server_name = ?
           ORDER BY ts, seq LIMIT ${NEAREST_CALLS}`,
          [call.session, call.ts, call.seq, shifted(call.ts, SOON_MS), server],
        )
        .map(parseRecord),
  };
}
