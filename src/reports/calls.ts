import { justAfter, MAX_TIME, MIN_TIME } from '../base/times.ts';
import { parseRecord } from '../index/calls/records.ts';
import { ACCOUNT, CONVERSATION, JOIN_LINE } from '../index/calls/schema.ts';
import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf } from '../index/filters.ts';
import { HAS_FAILED } from '../index/schema.ts';
import type { CallRecord } from '../model/call.ts';
import type { Filters } from '../model/filters.ts';
import type { ObservationSource, Origin } from '../model/observation.ts';
import type { Evidence, Verdict } from '../model/verdict.ts';
import { argumentsWrite, isWriteTool } from '../model/writes.ts';

/** What the index adds to a record. */
export interface CallAnalysis {
  verdict: Verdict;
  rivals: string[];
  meant_server: string | null;
  evidence: Evidence[];
  collides_with: string[];
  twins: string[];
  /** Known for contested calls, and in a selection of writes. */
  is_write: boolean | null;
  origin: Origin;
  sources: ObservationSource[];
  store: string;
  conversation: string | null;
  /** The user has said that it needs no more attention, without saying whether it was right. */
  dismissed: boolean;
}

/** Where a call stands in the order of time. */
export interface CallCursor {
  ts: string;
  /** Grows as calls are indexed, but only within one build of the index. */
  seq: number;
}

export interface IndexedCall extends CallCursor {
  /** The record as it stands in the log, but with the conversation that the client's side gives. */
  line: string;
  /** The `seq` of the first of its observations to be indexed. */
  first_seq: number;
  /** The `seq` of the observation that points to the user's request. */
  request_from: number | null;
  analysis: CallAnalysis;
}

export interface CallSelection extends Filters {
  verdict?: Verdict | Verdict[];
  writes?: boolean;
  failed?: boolean;
  /** For use within reports/ only: a further condition on `c` (call_rows), `call_targets`, `v` (verdicts) and `line`. */
  where?: { sql: string; parameters?: Record<string, unknown> };
}

type SelectedRow = Omit<IndexedCall, 'analysis'> &
  Record<Exclude<keyof CallAnalysis, 'is_write' | 'dismissed'>, string | null> & {
    is_write: number | null;
    dismissed: number;
  };

const PAGE = 2000;

// A call that several sources saw takes its conversation, and perhaps its server and tool, from another of them.
const LINE = `iif(addressed_target IS NULL, line, json_patch(line, json_object(
  'conversation_id', conversation_id, 'account', ${ACCOUNT}, 'server_name', server_name, 'tool_name', tool_name,
  'candidates', iif(attribution_gap IS NULL, NULL, line -> 'candidates'))))`;

const withLabel = (condition: string) =>
  `c.seq IN (SELECT call FROM labels CROSS JOIN observations USING (id) WHERE ${condition})`;
const DISMISSAL = "label = 'skip' AND via = 'choice'";

const IS_UNCHECKED_WRITE =
  "verdict = 'undecided' AND is_write AND collides_with NOT NULL AND evidence IS NULL";

/**
 * A flagged call, or a write whose name collided, needs attention until it is labelled or dismissed. An answer in a
 * review is not enough, since nobody cleans up during one.
 */
export const needsAttention = (withUnchecked: boolean) =>
  `(verdict IN ('wrong', 'suspect') ${withUnchecked ? `OR (${IS_UNCHECKED_WRITE})` : ''})
   AND NOT ${withLabel("via = 'choice' AND label != 'none'")}`;

export const HAS_OPEN_ANOMALY = `c.id IN (SELECT call_id FROM findings) AND NOT ${withLabel(DISMISSAL)}`;

export const wasDismissedSince = (index: Index, id: string, time: string) =>
  index.value(`SELECT 1 FROM labels WHERE id = ? AND ts >= ? AND ${DISMISSAL}`, id, time) === 1;

// A verdict says whether a call writes. Any other call is judged in the same order: by its arguments, and then by its tool.
const IS_WRITE = `coalesce(is_write, line ->> '$.writes', arguments_write(tool_name, line -> '$.args_summary'),
  (SELECT writes FROM connection_rows r CROSS JOIN catalog_tools t USING (catalog_hash)
   WHERE r.session = c.session AND r.server_name = call_targets.server_name AND t.tool_name = call_targets.tool_name),
  name_writes(tool_name))`;

const prepared = new WeakSet<Index>();

function defineWriteFunctions(index: Index): void {
  if (prepared.has(index)) return;
  prepared.add(index);
  index.db.function('name_writes', (name) => Number(isWriteTool({ name: String(name) })));
  index.db.function('arguments_write', (tool, summary) => {
    const writes = argumentsWrite(String(tool), JSON.parse(String(summary)));
    return writes === undefined ? null : Number(writes);
  });
}

function fromSelection(index: Index, { where, verdict, writes, failed }: CallSelection, scan = ''): string {
  if (writes) defineWriteFunctions(index);
  const conditions = [
    verdict && "coalesce(verdict, 'uncontested') IN (SELECT value FROM json_each(:verdicts))",
    failed && HAS_FAILED,
    writes && IS_WRITE,
    where && `(${where.sql})`,
  ];
  return `
    FROM call_rows c ${scan} CROSS JOIN call_targets USING (target) LEFT JOIN verdicts v USING (seq) ${JOIN_LINE}
    WHERE ${['NOT pruned', matchesFilters('c.ts'), ...conditions].filter(Boolean).join(' AND ')}`;
}

const selectionParameters = (selection: CallSelection) => ({
  ...parametersOf(selection),
  verdicts: JSON.stringify([selection.verdict].flat()),
  ...selection.where?.parameters,
});

export const countCalls = (index: Index, selection: CallSelection) =>
  index.value<number>(
    `SELECT count(*) ${fromSelection(index, selection)}`,
    selectionParameters(selection),
  ) as number;

function select(
  index: Index,
  selection: CallSelection,
  tail: string,
  parameters: object,
  scan = '',
): IndexedCall[] {
  const rows = index.all<SelectedRow>(
    `SELECT c.seq, c.ts, ${LINE} AS line, first_seq, request_from, verdict, rivals, meant_server, evidence, collides_with,
       twins, ${selection.writes ? 1 : 'is_write'} AS is_write, origin, sources, store, ${CONVERSATION} AS conversation,
       ${withLabel(DISMISSAL)} AS dismissed
     ${fromSelection(index, selection, scan)} ${tail}`,
    { ...selectionParameters(selection), ...parameters },
  );
  const list = (json: string | null) => (json === null ? [] : JSON.parse(json));
  return rows.map(({ seq, ts, line, first_seq, request_from, ...row }) => ({
    seq,
    ts,
    line,
    first_seq,
    request_from,
    analysis: {
      verdict: (row.verdict ?? 'uncontested') as Verdict,
      rivals: list(row.rivals),
      meant_server: row.meant_server,
      evidence: list(row.evidence),
      collides_with: list(row.collides_with),
      twins: list(row.twins),
      is_write: row.is_write === null ? null : row.is_write === 1,
      origin: row.origin as Origin,
      sources: list(row.sources),
      store: row.store as string,
      conversation: row.conversation,
      dismissed: row.dismissed === 1,
    },
  }));
}

/** Oldest first. */
export function callsAfter(
  index: Index,
  selection: CallSelection,
  { ts, seq }: CallCursor = { ts: MIN_TIME, seq: 0 },
  limit = PAGE,
) {
  // The period's own bound is moved up to the position, so that the scan starts there.
  const since = (selection.since ?? MIN_TIME) > ts ? selection.since : ts;
  return select(index, selection, 'AND (c.ts > :ts OR c.seq > :seq) ORDER BY c.ts, c.seq LIMIT :limit', {
    since,
    ts,
    seq,
    limit,
  });
}

/** Oldest first, and read a page at a time. */
export function* allCalls(index: Index, selection: CallSelection): Generator<IndexedCall> {
  let page: IndexedCall[] = [];
  do {
    page = callsAfter(index, selection, page.at(-1));
    yield* page;
  } while (page.length === PAGE);
}

/** Newest first. */
export function callsBefore(
  index: Index,
  selection: CallSelection,
  { ts, seq }: CallCursor = { ts: MAX_TIME, seq: 0 },
  limit = PAGE,
) {
  const until = (selection.until ?? MAX_TIME) <= ts ? selection.until : justAfter(ts);
  const tail = 'AND (c.ts < :ts OR c.seq < :seq) ORDER BY c.ts DESC, c.seq DESC LIMIT :limit';
  return select(index, selection, tail, { until, ts, seq, limit });
}

/** In the order in which they were indexed, which is how a long call that ends late is still seen. */
export const callsIndexedAfter = (index: Index, selection: CallSelection, seq: number, limit = PAGE) =>
  select(index, selection, 'AND c.seq > :seq ORDER BY c.seq LIMIT :limit', { seq, limit }, 'NOT INDEXED');

/** The id of any of a call's observations finds it. */
export function callById(index: Index, id: string): IndexedCall | undefined {
  const seq = index.value<number>('SELECT call FROM observations WHERE id = ?', id);
  return seq === undefined ? undefined : select(index, {}, 'AND c.seq = :seq', { seq })[0];
}

export const recordIn = (call: IndexedCall): CallRecord => parseRecord(call.line);

/** A line of `calls --json`. The record's own text is kept, big integers and unknown fields included. */
export const toJsonLine = ({ line, analysis }: IndexedCall) =>
  `${line.slice(0, -1)},${JSON.stringify(analysis).slice(1)}`;
