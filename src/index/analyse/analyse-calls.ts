// One pass over the calls in order of time. It shows each to the detectors, and marks the contested ones for a verdict.
import type { Detection, ScannedCall } from '../../analysis/anomalies/detector.ts';
import { SOON_MS } from '../../analysis/case.ts';
import type { Progress } from '../../base/progress.ts';
import { shifted } from '../../base/times.ts';
import type { Origin } from '../../model/observation.ts';
import { queryObservedRecord } from '../calls/records.ts';
import { wrapperWasRunning } from '../connections/running.ts';
import { CALL_COLUMNS, type CallReader, type CallRow, isContested } from './call-reader.ts';
import { Checkpoints } from './checkpoints.ts';
import { hostServerTool, ServerFacts } from './history.ts';
import { decideAgainSince } from './verdicts.ts';

const CALLS_PER_CHECKPOINT = 4000;

type PageRow = CallRow &
  Pick<
    ScannedCall,
    'outcome' | 'duration_ms' | 'waited_ms' | 'result_bytes' | 'args_hash' | 'result_hash' | 'unknown'
  > & {
    origin: Origin;
    resources: string | null;
    has_mismatch: number;
    pruned: number;
  };

const PAGE = `
  SELECT ${CALL_COLUMNS}, outcome, duration_ms, waited_ms, result_bytes, args_hash, result_hash, unknown, origin, resources,
    has_mismatch, pruned
  FROM call_rows WHERE (ts, seq) > (?, ?) ORDER BY ts, seq LIMIT ${CALLS_PER_CHECKPOINT}`;

// An earlier call's verdict can rest on what soon follows it: other calls of its tool, or its undoing.
const QUEUE_AFFECTED = `
  INSERT OR IGNORE INTO verdict_queue SELECT seq FROM call_rows c CROSS JOIN verdicts USING (seq)
  WHERE c.ts >= :shortlyBefore AND c.ts < :staleSince AND (looked_ahead
    OR (is_write AND EXISTS (SELECT 1 FROM call_rows WHERE undoing AND session = c.session AND ts >= :staleSince)))`;

const MARK_CONTESTED = `
  INSERT INTO verdicts (seq, ts, host_server_tool) VALUES (?, ?, ?)
  ON CONFLICT DO UPDATE SET ts = excluded.ts, host_server_tool = excluded.host_server_tool`;

const INSERT_FINDING =
  'INSERT INTO findings SELECT ?, ts, target, project, session, id, ?, ?, ? FROM call_rows WHERE seq = ?';

function toScannedCall(reader: CallReader, row: PageRow): ScannedCall {
  const target = reader.index.target(row.target);
  const { seq, ts, outcome, duration_ms, result_bytes, args_hash, result_hash, unknown } = row;
  return {
    seq,
    ts,
    outcome,
    duration_ms,
    result_bytes,
    args_hash,
    result_hash,
    unknown,
    server_name: target.server_name,
    tool_name: target.tool_name,
    contest: reader.contest(row),
    waited_ms: row.waited_ms,
    on_wire: row.origin !== 'transcript',
    mismatch: row.has_mismatch === 1,
    wrapperWasRunning: () => wrapperWasRunning(reader.index, { ...target, project: row.project, ts }),
    record: () => queryObservedRecord(reader.index, seq),
  };
}

export function analyseSince(reader: CallReader, staleSince: string, progress: Progress): void {
  const { index } = reader;
  index.run(QUEUE_AFFECTED, { staleSince, shortlyBefore: shifted(staleSince, -SOON_MS) });
  decideAgainSince(index, staleSince);
  const checkpoints = new Checkpoints(index, staleSince);
  const facts = new ServerFacts(index, staleSince);
  const total = index.value<number>('SELECT count(*) FROM call_rows WHERE ts >= ?', checkpoints.last.ts) ?? 0;

  const found = (kind: string, { seqs, detail, quote }: Detection) => {
    for (const seq of seqs) index.run(INSERT_FINDING, kind, detail, quote, checkpoints.last.checkpoint, seq);
  };
  const analyse = (row: PageRow) => {
    const call = toScannedCall(reader, row);
    const { seq, ts, server_name, tool_name, contest } = call;
    // A pruned call is there only as evidence. The calls around it are gone, so it would mislead the detectors.
    if (!row.pruned) checkpoints.scanner.see(call, found);
    // The calls between the checkpoint and the stale time are replayed only to restore the detectors' memory.
    if (ts < staleSince) return;
    for (const resource of row.resources?.split('\n') ?? []) facts.worked(resource, contest.serverKey, ts);
    if (contest.rivals.some(({ collides }) => collides))
      facts.gotHit(contest.host, tool_name, server_name, ts);
    if (!isContested(contest)) return;
    index.run(MARK_CONTESTED, seq, ts, hostServerTool(contest.host, server_name, tool_name));
  };
  /** Returns whether more calls may follow. */
  const analysePage = () => {
    const rows = index.all<PageRow>(PAGE, checkpoints.last.ts, checkpoints.last.seq);
    for (const row of rows) analyse(row);
    const last = rows[CALLS_PER_CHECKPOINT - 1];
    if (last) checkpoints.save(last.ts, last.seq);
    return last !== undefined;
  };
  for (let done = CALLS_PER_CHECKPOINT; index.transaction(analysePage); done += CALLS_PER_CHECKPOINT) {
    progress.update('Finding rivals', done / total);
  }
  facts.dropUnconfirmed();
}
