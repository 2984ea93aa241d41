// Reads observations into memory, where analysis/matching/ works on them, and writes back the calls that result.
import { bestFor } from '../../analysis/matching/fields.ts';
import { makeOneCall } from '../../analysis/matching/matches.ts';
import { groupBy } from '../../base/collections.ts';
import { type CallTarget, OBSERVATION_SOURCES, type Observation, originOf } from '../../model/observation.ts';
import { type Index, JSON_LIST } from '../connection.ts';

export interface StoredObservation extends Observation {
  conversation_id: string | null;
  /** The `seq` of its call in the index, where a call has that of the observation that is its record. */
  call: number;
  /** Whether the index has that call, and if so, whether a later line has replaced one of its observations. */
  state: 'new' | 'saved' | 'outdated';
  /** What the index has of its match, and how many observations its call has there. */
  saved: Pick<Observation, 'matched_to' | 'matched_by'> & { size: number };
}

const SELECT = `
  SELECT seq, id, source, ts, ts_inferred, target, project, session, conversation, conversation_id, client_call_id,
    args_hash, outcome, duration_ms, waited_ms, candidates, has_request, is_masked, matched_to, matched_by, call,
    (SELECT is_outdated FROM call_rows c WHERE c.seq = o.call) AS is_outdated
  FROM observations o`;

type Row = Omit<StoredObservation, 'candidates'> & { candidates: string | null; is_outdated: number | null };

const NO_CANDIDATES: string[] = [];

function fromRow(row: Row, target: CallTarget): StoredObservation {
  const { matched_to, matched_by } = row;
  const observation: StoredObservation = {
    seq: row.seq,
    id: row.id,
    source: row.source,
    ts: row.ts,
    time: Date.parse(row.ts),
    ts_inferred: Boolean(row.ts_inferred),
    target: row.target,
    store: target.store,
    server_name: target.server_name,
    tool_name: target.tool_name,
    client_id: target.client_id,
    attribution_gap: target.attribution_gap,
    project: row.project,
    session: row.session,
    conversation: row.conversation,
    conversation_id: row.conversation_id,
    client_call_id: row.client_call_id,
    args_hash: row.args_hash,
    outcome: row.outcome,
    duration_ms: row.duration_ms,
    waited_ms: row.waited_ms,
    candidates: row.candidates === null ? NO_CANDIDATES : JSON.parse(row.candidates),
    has_request: Boolean(row.has_request),
    is_masked: Boolean(row.is_masked),
    matched_to,
    matched_by,
    ofSameCall: [],
    call: row.call,
    state: row.is_outdated === null ? 'new' : row.is_outdated ? 'outdated' : 'saved',
    saved: { matched_to, matched_by, size: 1 },
  };
  observation.ofSameCall = [observation];
  return observation;
}

const COPIED = `seq, id, ts, project, session, outcome, duration_ms, waited_ms, result_bytes, args_hash, result_hash,
  client_call_id, resources, has_mismatch, unknown, rule_server, undoing, pruned`;

const SAVE_CALL = `
  REPLACE INTO call_rows (${COPIED}, target, sources, origin, first_seq, conversation, conversation_id, request_from,
    addressed_target, addressed_project, addressed_session)
  SELECT ${COPIED}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM observations WHERE seq = ?`;

const SAVE_MATCH = 'UPDATE observations SET matched_to = ?, matched_by = ?, merged_into = ? WHERE seq = ?';

const hasOtherMatch = ({ saved, matched_to, matched_by }: StoredObservation) =>
  saved.matched_to !== matched_to || saved.matched_by !== matched_by;

/** Each observation is read once, and with the rest of its call. Do not use a batch after it is saved. */
export class Batch {
  readonly bySeq = new Map<number, StoredObservation>();

  constructor(private readonly index: Index) {}

  /** `condition` is SQL, and may end in an order. */
  load(condition: string, ...parameters: unknown[]): StoredObservation[] {
    const added: StoredObservation[] = [];
    const add = (row: Row) => {
      const observation = fromRow(row, this.index.target(row.target));
      this.bySeq.set(row.seq, observation);
      if (observation.state !== 'new') added.push(observation);
      return observation;
    };
    const query = (sql: string, values: unknown[]) =>
      this.index
        .all<Row>(`${SELECT} WHERE ${sql}`, ...values)
        .map((row) => this.bySeq.get(row.seq) ?? add(row));

    const found = query(condition, parameters);
    if (added.length === 0) return found;
    const [calls, seqs] = [added.map(({ call }) => call), added.map(({ seq }) => seq)];
    query(`call IN ${JSON_LIST} AND seq NOT IN ${JSON_LIST}`, [JSON.stringify(calls), JSON.stringify(seqs)]);
    for (const call of groupBy(added, ({ call }) => call).values()) {
      makeOneCall(call);
      for (const { saved } of call) saved.size = call.length;
    }
    return found;
  }

  /** Writes the calls that are new or have changed. */
  save(): void {
    for (const one of this.bySeq.values()) {
      const call = one.ofSameCall;
      const isAsSaved = (each: StoredObservation) =>
        each.state === 'saved' && each.saved.size === call.length && !hasOtherMatch(each);
      if (bestFor('record', call) === one && !call.every(isAsSaved)) this.saveCall(one, call);
    }
  }

  private saveCall(record: StoredObservation, call: StoredObservation[]): void {
    const { index } = this;
    for (const one of call) {
      const { seq, matched_to, matched_by } = one;
      if (hasOtherMatch(one) || one.call !== record.seq)
        index.run(SAVE_MATCH, matched_to, matched_by, one === record ? null : record.seq, seq);
      const wasRecord = one.state !== 'new' && one.call === seq;
      if (wasRecord && one !== record)
        for (const table of ['call_rows', 'verdicts']) index.run(`DELETE FROM ${table} WHERE seq = ?`, seq);
    }
    const sources = OBSERVATION_SOURCES.filter((source) => call.some((one) => one.source === source));
    const conversation = bestFor('conversation', call);
    const request = bestFor('request', call);
    const addressed = call.length > 1 ? bestFor('addressed', call) : undefined;
    index.run(
      SAVE_CALL,
      bestFor('target', call)?.target,
      JSON.stringify(sources),
      originOf(sources),
      Math.min(...call.map(({ seq }) => seq)),
      conversation?.conversation,
      conversation?.conversation_id ?? (addressed && conversation?.conversation),
      request?.has_request ? request.seq : null,
      addressed?.target,
      addressed?.project,
      addressed?.session,
      record.seq,
    );
  }
}
