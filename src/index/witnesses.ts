// `prune` removes the calls before some time, its horizon. This finds the older calls and sessions that the verdicts
// after the horizon rest on. They are called witnesses, and are kept as evidence only.
import { SOON_MS } from '../analysis/case.ts';
import { LONGEST_WAIT_MS } from '../analysis/matching/by-time.ts';
import { shifted } from '../base/times.ts';
import type { ObservationSource } from '../model/observation.ts';
import type { Witnesses } from '../store/witnesses.ts';
import { CALL_COLUMNS, CallReader, type CallRow } from './analyse/call-reader.ts';
import { queryHabitWitnesses } from './analyse/habit-witnesses.ts';
import type { Index } from './connection.ts';

const FACTS_STILL_NEEDED = `
  SELECT DISTINCT fact FROM verdict_dependencies CROSS JOIN call_rows USING (seq) WHERE ts >= :horizon`;

/** For each resource that a kept verdict depends on, the last call in which it worked on each server. */
function queryLastUsesOfResources(index: Index, horizon: string): number[] {
  const needed = new Set(index.column<string>(FACTS_STILL_NEEDED, { horizon }));
  if (needed.size === 0) return [];
  const reader = new CallReader(index, new Map());
  const last = new Map<string, CallRow>();
  const calls = index
    .statement(`SELECT ${CALL_COLUMNS}, resources FROM call_rows WHERE resources NOT NULL ORDER BY ts, seq`)
    .iterate() as Iterable<CallRow & { resources: string }>;
  for (const call of calls) {
    for (const resource of call.resources.split('\n').filter((one) => needed.has(one)))
      last.set(`${reader.contest(call).serverKey} ${resource}`, call);
  }
  return [...last.values()].filter(({ ts }) => ts < horizon).map(({ seq }) => seq);
}

const HOST = "substr(host_server_tool, 1, instr(host_server_tool, ' '))";

/** The last call that each server got of a colliding tool, in the hosts whose kept verdicts depend on who got one. */
const LAST_COLLISION_HITS = `
  SELECT seq FROM (SELECT seq, max(ts) AS ts FROM verdicts WHERE collides_with NOT NULL AND ${HOST} IN (
    SELECT ${HOST} FROM verdicts WHERE ts >= :horizon AND collides_with NOT NULL
      AND seq IN (SELECT seq FROM verdict_dependencies))
  GROUP BY host_server_tool) WHERE ts < :horizon`;

/** A call just after the horizon may repeat one from just before it. */
const JUST_BEFORE = `
  SELECT seq FROM verdicts WHERE ts >= :since AND ts < :horizon AND ${HOST} IN (
    SELECT ${HOST} FROM verdicts WHERE ts >= :horizon AND ts <= :until)`;

/** Calls with observations on both sides of the horizon, and those so like a kept one that they affect its match. */
const MATCHED_ACROSS = `
  SELECT call FROM observations later WHERE ts >= :horizon
    AND EXISTS (SELECT 1 FROM observations WHERE call = later.call AND ts < :horizon)
  UNION SELECT seq FROM call_rows WHERE ts >= :since AND ts < :horizon AND origin != 'both'
    AND (origin = 'wire', args_hash) IN (
      SELECT origin != 'wire', args_hash FROM call_rows WHERE ts >= :horizon AND ts <= :until AND origin != 'both')`;

const OLD_OBSERVATIONS = `
  SELECT seq, source, session, line FROM observations
  WHERE ts < :horizon AND call IN (SELECT value FROM json_each(:seqs)) ORDER BY seq`;

interface OldObservation {
  seq: number;
  source: ObservationSource;
  session: string | null;
  line: string;
}

/** Rivals come from the sessions that ran beside a call's own. Those that ended after the horizon stay anyway. */
const PEERS = `
  SELECT session FROM connection_rows WHERE NOT imported AND (ended IS NULL OR ended < started) AND host IN (
    SELECT host FROM connection_rows WHERE session IN (SELECT session FROM observations WHERE ts >= :horizon))
  UNION SELECT peer.session FROM observations c CROSS JOIN connection_rows own USING (session) CROSS JOIN connection_rows peer USING (host)
  WHERE c.seq IN (SELECT value FROM json_each(:seqs)) AND peer.started <= c.ts AND coalesce(peer.ended, c.ts) >= c.ts`;

export function findWitnesses(index: Index, horizon: string): Witnesses {
  const around = (ms: number) => ({ horizon, since: shifted(horizon, -ms), until: shifted(horizon, ms) });
  const seqs = JSON.stringify([
    ...queryLastUsesOfResources(index, horizon),
    ...queryHabitWitnesses(index, horizon),
    ...index.column<number>(LAST_COLLISION_HITS, { horizon }),
    ...index.column<number>(JUST_BEFORE, around(SOON_MS)),
    ...index.column<number>(MATCHED_ACROSS, around(LONGEST_WAIT_MS)),
  ]);
  const old = index.all<OldObservation>(OLD_OBSERVATIONS, { horizon, seqs });
  const linesOf = (imported: boolean) =>
    old.filter(({ source }) => (source === 'transcript') === imported).map(({ line }) => line);
  return {
    lines: { calls: linesOf(false), imported: linesOf(true) },
    sessions: [
      ...old.flatMap(({ session }) => session ?? []),
      ...index.column<string>(PEERS, { horizon, seqs: JSON.stringify(old.map(({ seq }) => seq)) }),
    ],
  };
}
