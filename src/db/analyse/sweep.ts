// One pass over the calls in order of time. It finds the contested ones and shows all to the detectors.
import { deserialize, serialize } from 'node:v8';
import type { Finding } from '../../analysis/anomalies/detector.ts';
import { Scanner } from '../../analysis/anomalies/scanner.ts';
import { SOON_MS } from '../../analysis/case.ts';
import type { Outcome } from '../../record/call.ts';
import type { Progress } from '../../views/progress.ts';
import type { Connection } from '../connection.ts';
import { EVER, shifted } from '../times.ts';
import { type Context, isContested, type Placed, recordOf } from './context.ts';
import { Chronicle, laneOf } from './history.ts';
import { wrapperWasRunning } from './running.ts';

const CALLS_PER_CHECKPOINT = 2000;
const RECENT_CHECKPOINTS = 4;
const KEEP_EVERY = 32;

type Row = [
  seq: number,
  ts: string,
  route: number,
  imported: number,
  partner: number | null,
  session: string | null,
  outcome: Outcome,
  duration: number | null,
  bytes: number | null,
  argsHash: string | null,
  resultHash: string | null,
  resources: string | null,
  notable: number,
];

// Arrays, since objects cost three times as much to fetch.
const PAGE = `
  SELECT seq, ts, route, imported, partner, session, outcome, duration_ms, result_bytes, args_hash, result_hash,
    resources, notable
  FROM call_rows WHERE (ts, seq) > (?, ?) ORDER BY ts, seq LIMIT ${CALLS_PER_CHECKPOINT}`;

interface Checkpoint {
  checkpoint: number;
  ts: string;
  seq: number;
  state?: Buffer;
}

/** Goes back to the last checkpoint before `ts`, and forgets what was found after it. */
function rewind(index: Connection, ts: string): Checkpoint {
  const last = index.get<Checkpoint>(
    'SELECT * FROM checkpoints WHERE ts < ? ORDER BY checkpoint DESC LIMIT 1',
    ts,
  );
  const start = last ?? { checkpoint: 0, ts: EVER, seq: 0 };
  index.run('DELETE FROM checkpoints WHERE checkpoint > ?', start.checkpoint);
  index.run('DELETE FROM findings WHERE checkpoint >= ?', start.checkpoint);
  return start;
}

function save(index: Connection, { checkpoint, ts, seq }: Checkpoint, scanner: Scanner): void {
  index.run(
    'INSERT INTO checkpoints VALUES (?, ?, ?, ?)',
    checkpoint,
    ts,
    seq,
    serialize(scanner.snapshot()),
  );
  const old = checkpoint - RECENT_CHECKPOINTS;
  if (old % KEEP_EVERY !== 0) index.run('DELETE FROM checkpoints WHERE checkpoint = ?', old);
}

/** What evidence about other calls will need to know of this one. */
function chronicle(context: Context, history: Chronicle, row: Row, placed: Placed): void {
  const [seq, ts, routeId, , , , outcome, , , , , resources] = row;
  const { server_name, tool_name } = context.route(routeId);
  if (resources && placed.hasPeers)
    for (const resource of JSON.parse(resources)) history.worked(resource, placed.identity);
  if (!isContested(placed)) return;
  if (placed.rivals.some(({ collides }) => collides)) history.gotHit(placed.host, tool_name, server_name);
  context.index.run(
    'INSERT INTO verdicts (seq, ts, lane) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET ts = excluded.ts, lane = excluded.lane',
    [seq, ts, outcome === 'ok' ? laneOf(placed.host, server_name, tool_name) : null],
  );
  context.index.run('INSERT OR IGNORE INTO unjudged VALUES (?)', seq);
}

export function sweep(context: Context, staleSince: string, progress: Progress): void {
  const { index } = context;
  // A call's verdict can rest on the calls that soon follow it.
  const judgeSince = shifted(staleSince, -SOON_MS);
  index.run(
    'INSERT OR IGNORE INTO unjudged SELECT seq FROM call_rows c JOIN verdicts USING (seq) WHERE c.ts >= ?',
    judgeSince,
  );
  let at = index.transaction(() => rewind(index, staleSince));
  const scanner = new Scanner(at.state && deserialize(at.state));
  const history = new Chronicle(index);
  const total = index.value<number>('SELECT count(*) FROM call_rows WHERE ts >= ?', at.ts) ?? 0;

  const found = (kind: string, { seqs, detail, quote }: Finding) => {
    for (const seq of seqs) {
      index.run(
        'INSERT INTO findings SELECT ?, ts, route, session, id, ?, ?, ? FROM call_rows WHERE seq = ?',
        [kind, detail, quote, at.checkpoint, seq],
      );
    }
  };
  const visit = (row: Row) => {
    const [
      seq,
      ts,
      routeId,
      imported,
      partner,
      session,
      outcome,
      duration,
      bytes,
      argsHash,
      resultHash,
      ,
      notable,
    ] = row;
    if (imported && partner !== null) return;
    const route = context.route(routeId);
    const contest = context.place({ seq, ts, route: routeId, session, partner });
    if (ts >= staleSince) chronicle(context, history, row, contest);
    scanner.see(
      {
        seq,
        time: Date.parse(ts),
        server: route.server_name,
        tool: route.tool_name,
        outcome,
        duration,
        bytes,
        argsHash,
        resultHash,
        contest,
        imported: imported === 1,
        notable: notable === 1,
        wrapperWasRunning: () => wrapperWasRunning(index, route, ts),
        record: () => recordOf(context.row(seq).line),
      },
      found,
    );
  };

  for (let done = 0, more = true; more; done += CALLS_PER_CHECKPOINT) {
    progress.update('Finding rivals', done / total);
    more = index.transaction(() => {
      const rows = index.statement(PAGE).raw().all(at.ts, at.seq) as Row[];
      rows.forEach(visit);
      const last = rows[CALLS_PER_CHECKPOINT - 1];
      if (!last) return false;
      at = { checkpoint: at.checkpoint + 1, ts: last[1], seq: last[0] };
      save(index, at, scanner);
      return true;
    });
  }
}
