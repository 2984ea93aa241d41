// One pass over the calls in order of time. It finds the contested ones and shows all to the detectors.
import type { Detection, ScannedCall } from '../../analysis/anomalies/detector.ts';
import { SOON_MS } from '../../analysis/case.ts';
import type { Progress } from '../../base/progress.ts';
import { shifted } from '../../base/times.ts';
import type { Outcome } from '../../model/call.ts';
import { Checkpoints } from './checkpoints.ts';
import { type Context, isContested } from './context.ts';
import { Chronicle, laneOf } from './history.ts';
import { wrapperWasRunning } from './running.ts';

const CALLS_PER_CHECKPOINT = 4000;

type Row = [
  seq: number,
  ts: string,
  route: number,
  session: string | null,
  partner: number | null,
  resources: string | null,
  imported: number,
  notable: number,
  outcome: Outcome,
  duration: number | null,
  bytes: number | null,
  argsHash: string | null,
  resultHash: string | null,
  pruned: number,
];

// One JSON text crosses from SQLite to JavaScript several times faster than its values one by one.
const PAGE = `
  SELECT json_group_array(json_array(seq, ts, route, session, partner, resources, imported, notable, outcome,
    duration_ms, result_bytes, args_hash, result_hash, pruned))
  FROM (SELECT * FROM call_rows WHERE (ts, seq) > (?, ?) ORDER BY ts, seq LIMIT ${CALLS_PER_CHECKPOINT})`;

// An earlier call's verdict can rest on what soon follows it: other calls of its tool, or its undoing.
const QUEUE_AFFECTED = `
  INSERT OR IGNORE INTO unjudged SELECT seq FROM call_rows c CROSS JOIN verdicts USING (seq)
  WHERE c.ts >= :shortlyBefore AND (c.ts >= :staleSince OR looked_ahead
    OR (is_write AND EXISTS (SELECT 1 FROM call_rows WHERE undoing AND session = c.session AND ts >= :staleSince)))`;

const QUEUE_FOR_VERDICTS = [
  `INSERT INTO verdicts (seq, ts, lane) SELECT value ->> 0, value ->> 1, value ->> 2 FROM jsonb_each(?) WHERE true
   ON CONFLICT DO UPDATE SET ts = excluded.ts, lane = excluded.lane`,
  'INSERT OR IGNORE INTO unjudged SELECT value ->> 0 FROM jsonb_each(?)',
];

function toScannedCall(context: Context, row: Row): ScannedCall {
  const [
    seq,
    ts,
    routeId,
    session,
    partner,
    ,
    imported,
    notable,
    outcome,
    duration_ms,
    result_bytes,
    args_hash,
    result_hash,
  ] = row;
  const route = context.route(routeId);
  const rare = notable ? context.record(seq) : undefined;
  return {
    seq,
    ts,
    server_name: route.server_name,
    tool_name: route.tool_name,
    outcome,
    duration_ms,
    result_bytes,
    args_hash,
    result_hash,
    contest: context.place({ seq, ts, route: routeId, session, partner, notable }),
    on_wire: imported === 0,
    mismatch: rare?.mismatch !== undefined,
    unknown: rare?.unknown_server ? 'server' : rare?.unknown_tool ? 'tool' : null,
    wrapperWasRunning: () => wrapperWasRunning(context.index, route, ts),
    record: () => context.record(seq),
  };
}

/** Notes what evidence about other calls will need to know of this one. */
function chronicle(
  history: Chronicle,
  { server_name: server, tool_name: tool, contest }: ScannedCall,
  resources: string | null,
): void {
  if (resources?.includes('\n'))
    for (const resource of resources.split('\n')) history.worked(resource, contest.serverKey);
  else if (resources) history.worked(resources, contest.serverKey);
  if (contest.rivals.some(({ collides }) => collides)) history.gotHit(contest.host, tool, server);
}

export function sweep(context: Context, staleSince: string, progress: Progress): void {
  const { index } = context;
  index.run(QUEUE_AFFECTED, { staleSince, shortlyBefore: shifted(staleSince, -SOON_MS) });
  const checkpoints = new Checkpoints(index, staleSince);
  const history = new Chronicle(index);
  const total = index.value<number>('SELECT count(*) FROM call_rows WHERE ts >= ?', checkpoints.last.ts) ?? 0;

  const found = (kind: string, { seqs, detail, quote }: Detection) => {
    const insert =
      'INSERT INTO findings SELECT ?, ts, route, session, id, ?, ?, ? FROM call_rows WHERE seq = ?';
    for (const seq of seqs) index.run(insert, kind, detail, quote, checkpoints.last.checkpoint, seq);
  };
  const sweepPage = () => {
    const rows: Row[] = JSON.parse(index.value(PAGE, checkpoints.last.ts, checkpoints.last.seq) as string);
    const contested: [seq: number, ts: string, lane: string][] = [];
    for (const row of rows) {
      const [, ts, , , partner, resources, imported] = row;
      if (imported && partner !== null) continue;
      const call = toScannedCall(context, row);
      // A pruned call is there only as evidence. The calls around it are gone, so it would mislead the detectors.
      const isPruned = row.at(-1) === 1;
      if (!isPruned) checkpoints.scanner.see(call, found);
      if (ts < staleSince) continue;
      chronicle(history, call, resources);
      if (isContested(call.contest))
        contested.push([call.seq, ts, laneOf(call.contest.host, call.server_name, call.tool_name)]);
    }
    for (const queue of QUEUE_FOR_VERDICTS) index.run(queue, JSON.stringify(contested));
    const last = rows[CALLS_PER_CHECKPOINT - 1];
    if (last) checkpoints.save(last[1], last[0]);
    return last !== undefined;
  };
  for (let done = CALLS_PER_CHECKPOINT; index.transaction(sweepPage); done += CALLS_PER_CHECKPOINT) {
    progress.update('Finding rivals', done / total);
  }
}
