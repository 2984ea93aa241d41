// Stores which observations are one call. A match leads from an observation to one nearer the server, and the
// observations that matches connect make a call.
import { bestFor } from '../../analysis/matching/fields.ts';
import { groupBy } from '../../base/collections.ts';
import { MAX_TIME } from '../../base/times.ts';
import { OBSERVATION_SOURCES, originOf } from '../../model/observation.ts';
import type { Index } from '../connection.ts';
import { queryObservations, type StoredObservation } from './observations.ts';

type Method = NonNullable<StoredObservation['matched_by']>;

const COPIED = `seq, id, ts, project, session, outcome, duration_ms, waited_ms, result_bytes, args_hash, result_hash,
  client_call_id, resources, has_mismatch, unknown, rule_server, undoing, pruned`;

const INSERT_LONE_CALLS = `
  REPLACE INTO call_rows (${COPIED}, target, sources, origin, first_seq, conversation, conversation_id, request_from)
  SELECT ${COPIED}, target, json_array(source), iif(source = 'wire', 'wire', 'transcript'), seq, conversation,
    conversation_id, iif(has_request, seq, NULL)
  FROM changed_observations CROSS JOIN observations USING (seq) WHERE call_sources IS NULL`;

const INSERT_MERGED_CALL = `
  REPLACE INTO call_rows (${COPIED}, target, sources, origin, first_seq, conversation, conversation_id, request_from,
    addressed_target, addressed_project, addressed_session)
  SELECT ${COPIED}, ?, call_sources, ?, ?, ?, ?, ?, ?, ?, ? FROM observations WHERE seq = ?`;

const earliestOf = (observations: StoredObservation[]) =>
  observations.map(({ ts }) => ts).sort()[0] ?? MAX_TIME;

export class Matches {
  /** Most matches that are undone are then made again, and those change no verdict. */
  private readonly undone = new Map<number, { matched_to: number; earliest: string }>();
  private earliestChange = MAX_TIME;

  constructor(private readonly index: Index) {}

  /** Matches `own` to `other`. Both must be as they are stored now. */
  add(own: StoredObservation, other: StoredObservation, method: Method): void {
    const ofSameCall = (one: StoredObservation) => (one.is_alone ? [one] : this.queryCall(one.seq));
    const observations = [...ofSameCall(own), ...ofSameCall(other)];
    this.saveCall(
      observations.map((one) => (one.seq === own.seq ? this.link(one, other, method, observations) : one)),
    );
  }

  /** Makes one call of observations that are each alone, by matching the others to the first. */
  addById(observations: StoredObservation[]): void {
    const [nearest, ...others] = observations;
    if (!nearest || others.length === 0) return;
    this.saveCall([nearest, ...others.map((other) => this.link(other, nearest, 'id', observations))]);
  }

  /** Undoes an observation's own match, if it has one. Those that were matched to it stay with it. */
  remove(seq: number): void {
    const observations = this.queryCall(seq);
    const own = observations.find((one) => one.seq === seq);
    if (!own?.matched_to) return;
    this.undone.set(seq, { matched_to: own.matched_to, earliest: earliestOf(observations) });
    Object.assign(own, { matched_to: null, matched_by: null });
    const staysWithOwn = (one: StoredObservation) => one === own || one.matched_to === seq;
    for (const call of groupBy(observations, staysWithOwn).values()) this.saveCall(call);
  }

  /** Undoes all the matches of an observation's call. */
  dissolve(seq: number): void {
    for (const member of this.queryCall(seq)) this.remove(member.seq);
  }

  /** Tells the index from when on the matches so far have changed what a call is. */
  markStale(): void {
    for (const { earliest } of this.undone.values()) this.noteChange(earliest);
    this.undone.clear();
    if (this.earliestChange !== MAX_TIME) this.index.staleSince(this.earliestChange);
  }

  /** Writes the calls of the observations that are still alone. Those of the others were written with their match. */
  finish(): void {
    this.markStale();
    this.index.run(INSERT_LONE_CALLS);
    const merged =
      'SELECT seq FROM changed_observations CROSS JOIN observations USING (seq) WHERE call != seq';
    for (const table of ['call_rows', 'verdicts', 'verdict_queue'])
      this.index.run(`DELETE FROM ${table} WHERE seq IN (${merged})`);
    this.index.run('DELETE FROM changed_observations');
  }

  private link(own: StoredObservation, other: StoredObservation, method: Method, call: StoredObservation[]) {
    if (this.undone.get(own.seq)?.matched_to === other.seq) this.undone.delete(own.seq);
    else this.noteChange(earliestOf(call));
    return Object.assign(own, { matched_to: other.seq, matched_by: method });
  }

  private noteChange(ts: string): void {
    if (ts < this.earliestChange) this.earliestChange = ts;
  }

  private queryCall(seq: number): StoredObservation[] {
    return queryObservations(this.index, 'call = (SELECT call FROM observations WHERE seq = ?)', seq);
  }

  private saveCall(observations: StoredObservation[]): void {
    const { index } = this;
    const lead = bestFor('record', observations) as StoredObservation;
    const sources = OBSERVATION_SOURCES.filter((source) => observations.some((one) => one.source === source));
    const isAlone = observations.length === 1;
    for (const { seq, matched_to, matched_by } of observations) {
      index.run(
        'UPDATE observations SET matched_to = ?, matched_by = ?, merged_into = ?, call_sources = ? WHERE seq = ?',
        [
          matched_to,
          matched_by,
          seq === lead.seq ? null : lead.seq,
          isAlone ? null : JSON.stringify(sources),
          seq,
        ],
      );
      if (isAlone || seq !== lead.seq)
        index.run('INSERT OR IGNORE INTO changed_observations VALUES (?)', seq);
    }
    if (isAlone) return;
    const [target, addressed, conversation, request] = (
      ['target', 'addressed', 'conversation', 'request'] as const
    ).map((field) => bestFor(field, observations));
    index.run(INSERT_MERGED_CALL, [
      target?.target,
      originOf(sources),
      Math.min(...observations.map(({ seq }) => seq)),
      conversation?.conversation,
      conversation?.conversation_id ?? conversation?.conversation,
      request?.has_request ? request.seq : null,
      addressed?.target,
      addressed?.project,
      addressed?.session,
      lead.seq,
    ]);
  }
}
