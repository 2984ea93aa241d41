// Pairs each transcript call with the wire call that it became, so that the two count as one.

import { asArray } from '../../base/json.ts';
import { shifted } from '../../base/times.ts';
import { type CallRecord, isFailure, isSuccess } from '../../model/call.ts';
import { rivalKey } from '../../model/collision.ts';
import { argumentsAgree } from '../../model/same-arguments.ts';
import type { Index } from '../connection.ts';
import { type CallRow, type Context, parseRecord } from './context.ts';
import { hostsRunning, mayBeSameClient } from './running.ts';

const SLACK_MS = 5000;
// A call waits in the client while the user is asked, so the wire may be this much later.
const USUAL_WAIT_MS = 60_000;
export const LONGEST_WAIT_MS = 3_600_000;
const PAGE = 1000;
// Keeps a dense run of masked calls from taking quadratic time.
const MAX_MASKED_CANDIDATES = 200;
const MASKED = '"masked":[';

export function pair(index: Index, a: number, b: number): void {
  index.run('UPDATE call_rows SET partner = :a + :b - seq WHERE seq IN (:a, :b)', { a, b });
}

export function unpair(index: Index, seq: number): void {
  index.run(
    `UPDATE call_rows SET partner = NULL
     WHERE partner NOT NULL AND seq IN (:seq, (SELECT partner FROM call_rows WHERE seq = :seq))`,
    { seq },
  );
}

export function analyseAgain(index: Index, seqs: (number | null)[]): void {
  const earliest = index.value<string | null>(
    'SELECT min(ts) FROM call_rows WHERE seq IN (SELECT value FROM json_each(?))',
    JSON.stringify(seqs),
  );
  if (earliest) index.staleSince(earliest);
}

/** The client's own id is proof, whatever the times say. */
function joinById(context: Context): void {
  const { index } = context;
  const pairs = index.all<{ fresh: number; other: number }>(
    `SELECT c.seq AS fresh, other.seq AS other
     FROM call_rows c NOT INDEXED CROSS JOIN call_rows other USING (client_call_id)
     WHERE c.seq > ? AND other.seq < c.seq AND other.imported != c.imported`,
    index.meta('joined through') ?? 0,
  );
  const isProven = (call: CallRow) =>
    call.partner && context.row(call.partner).client_call_id === call.client_call_id;
  const changed = [];
  for (const { fresh, other } of pairs) {
    const [a, b] = [context.row(fresh), context.row(other)];
    if (context.route(a.route).store !== context.route(b.route).store || isProven(a) || isProven(b)) continue;
    unpair(index, a.seq);
    unpair(index, b.seq);
    pair(index, a.seq, b.seq);
    changed.push(a.seq, b.seq, a.partner, b.partner);
  }
  analyseAgain(index, changed);
  index.setMeta('joined through', index.value<number>('SELECT max(seq) FROM call_rows') ?? 0);
}

function* unpairedTranscriptCalls(index: Index, since: string): Generator<CallRow> {
  for (let after = { ts: since, seq: 0 }; ; ) {
    const page = index.all<CallRow>(
      `SELECT * FROM call_rows WHERE imported AND partner IS NULL AND (ts, seq) > (?, ?)
       ORDER BY ts, seq LIMIT ${PAGE}`,
      [after.ts, after.seq],
    );
    yield* page;
    if (page.length < PAGE) return;
    after = page.at(-1) as CallRow;
  }
}

const latestFor = (call: CallRow) =>
  shifted(call.ts, Math.min(call.duration_ms ?? USUAL_WAIT_MS, LONGEST_WAIT_MS) + SLACK_MS);

const canJoin = (call: CallRow) =>
  call.args_hash !== null &&
  call.outcome !== 'rejected' &&
  !(call.line.includes('ts_inferred') && parseRecord(call.line).ts_inferred);

/**
 * The unpaired calls on the other side that have this one's arguments, in a span of time. A hash is taken after
 * masking, and the two sides may have masked differently, so masked calls are also compared by their summaries.
 */
function* withSameArguments(index: Index, call: CallRow, since: string, until: string): Generator<CallRow> {
  const unpaired = (condition: string, limit: number) =>
    index
      .statement(
        `SELECT * FROM call_rows WHERE ${condition} AND ts BETWEEN ? AND ? AND partner IS NULL AND imported = ?
         ORDER BY ts, seq LIMIT ${limit}`,
      )
      .iterate(call.args_hash, since, until, 1 - call.imported) as Iterable<CallRow>;
  yield* unpaired('args_hash = ?', -1);
  const eitherIsMasked = call.line.includes(MASKED) ? 'true' : `instr(line, '${MASKED}')`;
  let record: CallRecord | undefined;
  for (const other of unpaired(`args_hash != ? AND ${eitherIsMasked}`, MAX_MASKED_CANDIDATES)) {
    record ??= parseRecord(call.line);
    if (argumentsAgree(record, parseRecord(other.line))) yield other;
  }
}

/** The unpaired calls on the other side that have this one's tool and arguments, in a span of time. */
export function* lookalikes(
  context: Context,
  call: CallRow,
  since: string,
  until: string,
): Generator<CallRow> {
  const own = context.route(call.route);
  for (const other of withSameArguments(context.index, call, since, until)) {
    const { store, tool_name, client_id } = context.route(other.route);
    const bothHaveIds = call.client_call_id !== null && other.client_call_id !== null;
    const sameTool = rivalKey(tool_name) === rivalKey(own.tool_name);
    if (store === own.store && sameTool && !bothHaveIds && mayBeSameClient(client_id, own.client_id))
      yield other;
  }
}

const wireLookalikes = (context: Context, call: CallRow) =>
  lookalikes(context, call, shifted(call.ts, -SLACK_MS), latestFor(call));

function firstOnItsServer(context: Context, call: CallRow, wires: Iterable<CallRow>): CallRow | undefined {
  const { server_name, gap } = context.route(call.route);
  const servers = [server_name, ...(gap ? asArray(parseRecord(call.line).candidates) : [])];
  for (const wire of wires) if (servers.includes(context.route(wire.route).server_name)) return wire;
  return undefined;
}

/** Of like calls close together, each goes to the transcript's call during which it was made. */
function matchWhileOpen(context: Context, call: CallRow): CallRow | undefined {
  if (call.duration_ms === null) return undefined;
  const closed = shifted(latestFor(call), -SLACK_MS);
  return firstOnItsServer(context, call, lookalikes(context, call, call.ts, closed));
}

const matchNearby = (context: Context, call: CallRow) =>
  firstOnItsServer(context, call, wireLookalikes(context, call));

/** This join accuses the client, so it needs a unique pair and a wrapper that would have seen the call. */
function matchElsewhere(context: Context, call: CallRow): CallRow | undefined {
  const { index } = context;
  if (call.outcome === 'unanswered') return undefined;
  const [wire, second] = wireLookalikes(context, call);
  if (!wire || second || (isFailure(call.outcome) && isSuccess(wire.outcome))) return undefined;
  // A client can only deliver to its own servers. Another window's like call is a coincidence.
  const host = index.value<string>('SELECT host FROM connection_rows WHERE session = ?', wire.session);
  if (!hostsRunning(index, context.route(call.route), call.ts).includes(host ?? '')) return undefined;
  const claimants = [
    ...lookalikes(context, wire, shifted(wire.ts, -LONGEST_WAIT_MS), shifted(wire.ts, SLACK_MS)),
  ];
  return claimants.filter((other) => canJoin(other) && latestFor(other) >= wire.ts).length === 1
    ? wire
    : undefined;
}

/** Any pair without ids can be overturned by a later call, so they are all made afresh. */
function joinByTime(context: Context, since: string): void {
  const { index } = context;
  const guessed = () =>
    new Map(
      index
        .statement(
          `SELECT c.seq, c.partner FROM call_rows c CROSS JOIN call_rows wire ON wire.seq = c.partner
           WHERE c.imported AND c.ts >= ? AND (c.client_call_id = wire.client_call_id) IS NOT 1`,
        )
        .raw()
        .all(since) as [number, number][],
    );
  const before = guessed();
  for (const seq of before.keys()) unpair(index, seq);
  for (const match of [matchWhileOpen, matchNearby, matchElsewhere]) {
    for (const call of unpairedTranscriptCalls(index, since)) {
      const wire = canJoin(call) ? match(context, call) : undefined;
      if (wire) pair(index, call.seq, wire.seq);
    }
  }
  const after = guessed();
  const changed = [...before, ...after].filter(([seq]) => before.get(seq) !== after.get(seq));
  analyseAgain(index, changed.flat());
}

export function join(context: Context, staleSince: string): void {
  const { index } = context;
  const kinds =
    'SELECT EXISTS (SELECT 1 FROM call_rows WHERE imported) AND EXISTS (SELECT 1 FROM call_rows WHERE NOT imported)';
  if (!index.value(kinds)) return;
  // Only a store that has both kinds of call pays for these indexes.
  index.db.exec(`
    CREATE INDEX IF NOT EXISTS unpaired_by_args ON call_rows (args_hash, ts) WHERE partner IS NULL;
    CREATE INDEX IF NOT EXISTS unpaired_masked ON call_rows (imported, ts)
      WHERE partner IS NULL AND instr(line, '${MASKED}')`);
  joinById(context);
  joinByTime(context, shifted(staleSince, -LONGEST_WAIT_MS - 2 * SLACK_MS));
}
