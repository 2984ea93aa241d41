// Reads observations from the index, in the form that analysis/matching/ takes.
import type { Search, Surroundings, Target } from '../../analysis/matching/lookalikes.ts';
import { Cache } from '../../base/cache.ts';
import { rivalKey } from '../../model/collision.ts';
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

const SELECT_FROM = `
  SELECT seq, id, source, ts, ts_inferred, session, conversation, conversation_id, client_call_id, args_hash, outcome,
    duration_ms, waited_ms, candidates, has_request, is_masked, call, call_sources IS NULL AS is_alone, matched_to, matched_by,
    target, store, server_name, tool_name, client_id, project, attribution_gap
  FROM observations`;
const JOIN_TARGET = 'CROSS JOIN call_targets USING (target)';
const SELECT = `${SELECT_FROM} ${JOIN_TARGET}`;

type Row = Omit<StoredObservation, 'candidates'> & { candidates: string | null };

const fromRow = (row: Row): StoredObservation =>
  Object.assign(row, {
    candidates: row.candidates === null ? [] : JSON.parse(row.candidates),
    ts_inferred: Boolean(row.ts_inferred),
    has_request: Boolean(row.has_request),
  });

/** `condition` is SQL, and may end in an order and a limit. */
export const queryObservations = (index: Index, condition: string, ...parameters: unknown[]) =>
  index.all<Row>(`${SELECT} WHERE ${condition}`, ...parameters).map(fromRow);

/** Answers what matching asks about other observations. */
export class StoredSurroundings implements Surroundings {
  private readonly statements = new Cache<Record<'sameHash' | 'masked', string>>();
  private readonly targets = new Cache<Target[]>();

  constructor(private readonly index: Index) {}

  ofSameCall(observation: StoredObservation): StoredObservation[] {
    return observation.is_alone ? [observation] : queryObservations(this.index, 'call = ?', observation.call);
  }

  ranInSameHost(addressed: StoredObservation, wire: StoredObservation): boolean {
    const host = this.index.value<string>('SELECT host FROM connection_rows WHERE session = ?', wire.session);
    return hostsRunning(this.index, addressed).includes(host ?? '');
  }

  targetsOfClient({ store, client_id, tool_name }: Observation): Target[] {
    return this.targets.get(JSON.stringify([store, client_id, tool_name]), () =>
      this.index
        .all<Target>('SELECT * FROM call_targets WHERE store = ? AND client_id IS ?', store, client_id)
        .filter((target) => rivalKey(target.tool_name) === rivalKey(tool_name)),
    );
  }

  /**
   * A hash is taken after masking, and two sources may have masked differently, so masked observations are also
   * compared by their summaries.
   */
  *withSameArguments(own: StoredObservation, search: Search): Generator<StoredObservation> {
    const { sameHash, masked } = this.statementsFor(own, search);
    const parameters = [own.args_hash, search.since, search.until, ...(search.target ? [search.target] : [])];
    for (const row of this.index.iterate<Row>(sameHash, ...parameters)) yield fromRow(row);

    const record = (seq: number) => queryObservedRecord(this.index, seq);
    for (const row of this.index.iterate<Row>(masked, ...parameters)) {
      if (argumentsAgree(record(own.seq), record(row.seq))) yield fromRow(row);
    }
  }

  /**
   * The queries for the observations that `own` could still be matched with. Their index leaves out those that are
   * taken or ruled out, so that a long run of like calls stays linear. Only a store that needs it pays for it.
   */
  private statementsFor(own: StoredObservation, { source, target, withoutId, newestFirst }: Search) {
    const name = `${source}_without_${own.source}${withoutId ? '_or_id' : ''}${target ? '_by_target' : ''}`;
    return this.statements.get(`${name} ${own.is_masked} ${newestFirst}`, () => {
      const available = `source = '${source}' AND instr(coalesce(call_sources, ''), '${own.source}') = 0
        ${withoutId ? 'AND client_call_id IS NULL' : ''}`;
      const columns = target ? 'args_hash, target, ts' : 'args_hash, ts';
      this.index.db.exec(
        `CREATE INDEX IF NOT EXISTS ${name} ON observations (${columns}) WHERE ${available}`,
      );
      const order = newestFirst ? 'DESC' : 'ASC';
      const rest = `${available} AND ts BETWEEN ? AND ? ${target ? 'AND target = ?' : ''} ORDER BY ts ${order}, seq ${order}`;
      const eitherIsMasked = own.is_masked ? 'true' : 'is_masked';
      return {
        sameHash: `${SELECT_FROM} INDEXED BY ${name} ${JOIN_TARGET} WHERE args_hash = ? AND ${rest}`,
        masked: `${SELECT} WHERE args_hash != ? AND ${eitherIsMasked} AND ${rest} LIMIT ${MAX_MASKED_CANDIDATES}`,
      };
    });
  }
}
