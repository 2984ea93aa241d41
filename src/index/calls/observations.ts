// Reads observations from the index, in the form that analysis/matching/ takes.
import type { Search, Surroundings } from '../../analysis/matching/lookalikes.ts';
import type { Observation } from '../../model/observation.ts';
import { argumentsAgree } from '../../model/same-arguments.ts';
import type { Index } from '../connection.ts';
import { hostsRunning } from '../connections/running.ts';
import { queryObservedRecord } from './records.ts';

// This keeps a dense run of masked calls from taking quadratic time.
const MAX_MASKED_CANDIDATES = 200;

export interface StoredObservation extends Observation {
  target: number;
  conversation_id: string | null;
  is_masked: number;
  /** The `seq` of its call. */
  call: number;
  /** Its call has no other observation. */
  is_alone: number;
  /** The observation that it was matched to, whose source is nearer the server. */
  matched_to: number | null;
  matched_by: 'id' | 'time' | 'order' | null;
}

const SELECT = `
  SELECT seq, id, source, ts, ts_inferred, session, conversation, conversation_id, client_call_id, args_hash, outcome,
    duration_ms, candidates, has_request, is_masked, call, call_sources IS NULL AS is_alone, matched_to, matched_by,
    target, store, server_name, tool_name, client_id, project, attribution_gap
  FROM observations CROSS JOIN call_targets USING (target)`;

function* iterate(index: Index, condition: string, parameters: unknown[]): Generator<StoredObservation> {
  const rows = index.statement(`${SELECT} WHERE ${condition}`).iterate(parameters);
  for (const row of rows as Iterable<Omit<StoredObservation, 'candidates'> & { candidates: string | null }>) {
    yield Object.assign(row, {
      candidates: row.candidates === null ? [] : JSON.parse(row.candidates),
      ts_inferred: Boolean(row.ts_inferred),
      has_request: Boolean(row.has_request),
    });
  }
}

/** `condition` is SQL, and may end in an order and a limit. */
export const queryObservations = (index: Index, condition: string, ...parameters: unknown[]) => [
  ...iterate(index, condition, parameters),
];

/** Answers what matching asks about other observations. */
export class StoredSurroundings implements Surroundings {
  private readonly indexed = new Set<string>();

  constructor(private readonly index: Index) {}

  ofSameCall(observation: StoredObservation): StoredObservation[] {
    return observation.is_alone ? [observation] : queryObservations(this.index, 'call = ?', observation.call);
  }

  ranInSameHost(addressed: StoredObservation, wire: StoredObservation): boolean {
    const host = this.index.value<string>('SELECT host FROM connection_rows WHERE session = ?', wire.session);
    return hostsRunning(this.index, addressed).includes(host ?? '');
  }

  /**
   * A hash is taken after masking, and two sources may have masked differently, so masked observations are also
   * compared by their summaries.
   */
  *withSameArguments(own: StoredObservation, search: Search): Generator<StoredObservation> {
    const order = search.newestFirst ? 'DESC' : 'ASC';
    const available = `${this.indexAvailable(own, search)} AND ts BETWEEN ? AND ? ORDER BY ts ${order}, seq ${order}`;
    const parameters = [own.args_hash, search.since, search.until];
    yield* iterate(this.index, `args_hash = ? AND ${available}`, parameters);

    const eitherIsMasked = own.is_masked ? 'true' : 'is_masked';
    const masked = `args_hash != ? AND ${eitherIsMasked} AND ${available} LIMIT ${MAX_MASKED_CANDIDATES}`;
    const record = (seq: number) => queryObservedRecord(this.index, seq);
    for (const other of iterate(this.index, masked, parameters)) {
      if (argumentsAgree(record(own.seq), record(other.seq))) yield other;
    }
  }

  /**
   * Returns the condition for the observations that `own` could still be matched with. Its index leaves out those
   * that are taken, so that a long run of like calls stays linear. Only a store that needs it pays for it.
   */
  private indexAvailable(own: Observation, { source }: Search): string {
    const name = `${source}_without_${own.source}`;
    const condition = `source = '${source}' AND instr(coalesce(call_sources, ''), '${own.source}') = 0`;
    if (!this.indexed.has(name)) {
      this.index.db.exec(
        `CREATE INDEX IF NOT EXISTS ${name} ON observations (args_hash, ts) WHERE ${condition}`,
      );
      this.indexed.add(name);
    }
    return condition;
  }
}
