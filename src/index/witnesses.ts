// Finds the calls and sessions from before a horizon that the verdicts after it rest on.
import { SOON_MS } from '../analysis/case.ts';
import { shifted } from '../base/times.ts';
import type { Witnesses } from '../store/witnesses.ts';
import { type CallRow, Context } from './analyse/context.ts';
import { LONGEST_WAIT_MS } from './analyse/join.ts';
import type { Index } from './connection.ts';

const ASKED_BY_KEPT = 'SELECT DISTINCT fact FROM asked CROSS JOIN call_rows USING (seq) WHERE ts >= :horizon';

/** For each resource that a kept verdict asked about, the last call in which it worked on each server. */
function showingResources(index: Index, horizon: string): number[] {
  const asked = new Set(index.column<string>(ASKED_BY_KEPT, { horizon }));
  if (asked.size === 0) return [];
  const context = new Context(index, new Map());
  const last = new Map<string, CallRow>();
  const calls = index
    .statement(
      `SELECT seq, ts, route, session, partner, resources FROM call_rows
       WHERE resources NOT NULL AND NOT (imported AND partner NOT NULL) ORDER BY ts, seq`,
    )
    .iterate() as Iterable<CallRow & { resources: string }>;
  for (const call of calls) {
    for (const resource of call.resources.split('\n').filter((one) => asked.has(one)))
      last.set(`${context.place(call).serverKey} ${resource}`, call);
  }
  return [...last.values()].filter(({ ts }) => ts < horizon).map(({ seq }) => seq);
}

// A lane starts with its host.
const HOST = "substr(lane, 1, instr(lane, ' '))";

/** The last call that each server got of a colliding tool, in the hosts whose kept calls asked who got one. */
const SHOWING_HITS = `
  SELECT seq FROM (SELECT seq, max(ts) AS ts FROM verdicts WHERE collides_with NOT NULL AND ${HOST} IN (
    SELECT ${HOST} FROM verdicts WHERE ts >= :horizon AND collides_with NOT NULL AND seq IN (SELECT seq FROM asked))
  GROUP BY lane) WHERE ts < :horizon`;

/** A call just after the horizon may repeat one from just before it. */
const JUST_BEFORE = `
  SELECT seq FROM verdicts WHERE ts >= :since AND ts < :horizon AND ${HOST} IN (
    SELECT ${HOST} FROM verdicts WHERE ts >= :horizon AND ts <= :until)`;

/** The earlier record of a kept call, and calls so like a kept one that they have a say in which it is joined with. */
const JOINED_ACROSS = `
  SELECT partner FROM call_rows WHERE ts >= :horizon AND partner IN (SELECT seq FROM call_rows WHERE ts < :horizon)
  UNION SELECT seq FROM call_rows WHERE ts >= :since AND ts < :horizon AND partner IS NULL AND (imported, args_hash) IN (
    SELECT NOT imported, args_hash FROM call_rows WHERE ts >= :horizon AND ts <= :until AND partner IS NULL)`;

const WITH_PARTNERS = `
  SELECT seq, imported, session, line FROM call_rows WHERE ts < :horizon AND seq IN (
    SELECT value FROM json_each(:seqs) UNION SELECT partner FROM call_rows WHERE seq IN (SELECT value FROM json_each(:seqs)))
  ORDER BY seq`;

/** Rivals come from the sessions that ran beside a call's own. Those that ended after the horizon stay anyway. */
const PEERS = `
  SELECT session FROM connection_rows WHERE NOT imported AND (ended IS NULL OR ended < started) AND host IN (
    SELECT host FROM connection_rows WHERE session IN (SELECT session FROM call_rows WHERE ts >= :horizon))
  UNION SELECT peer.session FROM call_rows c CROSS JOIN connection_rows own USING (session) CROSS JOIN connection_rows peer USING (host)
  WHERE c.seq IN (SELECT value FROM json_each(:seqs)) AND peer.started <= c.ts AND coalesce(peer.ended, c.ts) >= c.ts`;

export function findWitnesses(index: Index, horizon: string): Witnesses {
  const around = (ms: number) => ({ horizon, since: shifted(horizon, -ms), until: shifted(horizon, ms) });
  const seqs = JSON.stringify([
    ...showingResources(index, horizon),
    ...index.column<number>(SHOWING_HITS, { horizon }),
    ...index.column<number>(JUST_BEFORE, around(SOON_MS)),
    ...index.column<number>(JOINED_ACROSS, around(LONGEST_WAIT_MS)),
  ]);
  const calls = index.all<CallRow>(WITH_PARTNERS, { horizon, seqs });
  const linesOf = (imported: number) =>
    calls.filter((call) => call.imported === imported).map(({ line }) => line);
  return {
    lines: { calls: linesOf(0), imported: linesOf(1) },
    sessions: [
      ...calls.flatMap(({ session }) => session ?? []),
      ...index.column<string>(PEERS, { horizon, seqs: JSON.stringify(calls.map(({ seq }) => seq)) }),
    ],
  };
}
