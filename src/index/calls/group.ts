// Groups observations into calls. analysis/matching/ makes the decisions, and this file gives it the observations
// that the new ones can affect, so that the result equals that of a rebuild.
import { matchById } from '../../analysis/matching/by-id.ts';
import { MATCH_REACH_MS, matchByTime } from '../../analysis/matching/by-time.ts';
import { isCopy, ORIGINAL_FORMATS } from '../../analysis/matching/copies.ts';
import { matchInConversation } from '../../analysis/matching/in-conversation.ts';
import { dissolve, unmatch } from '../../analysis/matching/matches.ts';
import { Pool, type Surroundings } from '../../analysis/matching/pool.ts';
import { EARLIEST_MS, matchUntimed, UNTIMED_FORMATS } from '../../analysis/matching/untimed.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { earlierOf, laterOf, MAX_TIME, shifted } from '../../base/times.ts';
import { OBSERVATION_SOURCES, type Observation } from '../../model/observation.ts';
import { argumentsAgree } from '../../model/same-arguments.ts';
import { type Index, JSON_LIST } from '../connection.ts';
import { hostsRunning } from '../connections/running.ts';
import { Batch, type StoredObservation } from './batch.ts';
import { ChangedMatches } from './changed-matches.ts';
import { queryObservedRecord } from './records.ts';

/** How many observations of one source are grouped at a time, unless more are within reach of each other. */
const WINDOW = 2000;

const ON_CLIENT_SIDE = "source IN ('hook', 'transcript')";
const BETWEEN = "source IN ('hook', 'transcript', 'wire') AND ts >= ? AND ts < ? ORDER BY source, ts, seq";

// The formats are those of the transcripts that can lack a time or the arguments.
const UNPLACED = `format IN ('cursor', 'codex') AND session = ? AND coalesce(matched_by, 'order') = 'order'
  AND (ts_inferred OR (args_hash IS NULL AND outcome = 'rejected')) ORDER BY ts, seq`;

const OF_CLIENTS = `target IN (SELECT target FROM call_targets WHERE coalesce(client_id, '') IN ${JSON_LIST})`;

const surroundingsIn = (index: Index): Surroundings => ({
  argumentsAgree: (a, b) =>
    argumentsAgree(queryObservedRecord(index, a.seq), queryObservedRecord(index, b.seq)),
  ranInSameHost(addressed, wire) {
    const host = index.value<string>('SELECT host FROM connection_rows WHERE session = ?', wire.session);
    return hostsRunning(index, addressed).includes(host ?? '');
  },
});

// A copy is dated by when its file was last written, which is after its original began. So whichever of the
// two is new, the copy is among the observations from `since` on.
function dropCopies(index: Index, since: string): void {
  const candidates = index.all<{ seq: number; format: string; session: string }>(
    `SELECT seq, format, session FROM observations WHERE format IN ${JSON_LIST} AND ts >= ?`,
    [JSON.stringify(Object.keys(ORIGINAL_FORMATS)), since],
  );
  for (const { seq, format, session } of candidates) {
    const conversationHas = (other: string) =>
      index.value('SELECT 1 FROM observations WHERE format = ? AND session = ?', other, session) === 1;
    if (!isCopy(format, conversationHas)) continue;
    for (const table of ['observations', 'call_rows', 'verdicts'])
      index.run(`DELETE FROM ${table} WHERE seq = ?`, seq);
  }
}

class Grouping {
  private readonly surroundings: Surroundings;
  /** The clients and the conversations of all that was grouped, for the matches that times cannot make. */
  private readonly clients = new Set<string>();
  private readonly conversations = new Set<string | null>();

  constructor(
    private readonly index: Index,
    private readonly changes: ChangedMatches,
  ) {
    this.surroundings = surroundingsIn(index);
  }

  /** Goes through the observations a window of time at a time. Returns how far back an id has undone any match. */
  matchSince(start: string): string {
    let reachedBack = MAX_TIME;
    for (let since = start; since !== MAX_TIME; ) {
      const { until, reach } = this.planWindow(since);
      const batch = new Batch(this.index);
      // A match by time is made afresh if a new observation could overturn it, and it depends on those before it.
      const observations = batch.load(BETWEEN, shifted(since, -2 * reach), until);
      const earliest = this.matchByIds(batch, observations, since, until);
      if (earliest < since) reachedBack = earlierOf(reachedBack, earliest);
      if (reach > 0) this.matchByTimes(observations, shifted(since, -reach));
      for (const { client_id, source, session } of batch.bySeq.values()) {
        this.clients.add(client_id ?? '');
        if (source !== 'wire') this.conversations.add(session);
      }
      this.save(batch);
      since = until;
    }
    return reachedBack;
  }

  /** Any later call may be the one that a transcript without times tells of, so all of a client's are matched afresh. */
  matchUntimed(): void {
    const batch = new Batch(this.index);
    const untimed = batch.load(
      `format IN ${JSON_LIST} AND ts_inferred AND ${OF_CLIENTS} ORDER BY ts DESC, id`,
      [JSON.stringify(UNTIMED_FORMATS), JSON.stringify([...this.clients])],
    );
    const oldest = untimed.at(-1);
    if (!oldest) return;
    const candidates = batch.load(
      `source IN ('hook', 'wire') AND ts >= ? AND ${OF_CLIENTS} ORDER BY source, ts, seq`,
      [
        shifted(oldest.ts, EARLIEST_MS),
        JSON.stringify(distinct(untimed.map(({ client_id }) => client_id ?? ''))),
      ],
    );
    for (const one of untimed) if (one.matched_by === 'order') unmatch(one);
    matchUntimed(untimed, new Pool(candidates, this.surroundings));
    this.save(batch);
  }

  /** Matches what is left of the conversations that both a hook and a transcript saw. */
  matchInConversations(): void {
    if (!this.index.value("SELECT 1 FROM observations WHERE source = 'hook'")) return;
    for (const conversation of this.conversations) {
      const batch = new Batch(this.index);
      const transcripts = batch.load(UNPLACED, conversation);
      if (transcripts.length === 0) continue;
      for (const one of transcripts) unmatch(one);
      matchInConversation(
        transcripts,
        batch.load("source = 'hook' AND session = ? ORDER BY ts, seq", conversation),
      );
      this.save(batch);
    }
  }

  private planWindow(since: string): { until: string; reach: number } {
    const { index } = this;
    const nth = `SELECT ts FROM observations WHERE source = ? AND ts > ? ORDER BY ts LIMIT 1 OFFSET ${WINDOW}`;
    const full = OBSERVATION_SOURCES.map(
      (source) => index.value<string>(nth, source, since) ?? MAX_TIME,
    ).reduce(earlierOf);
    const inReach = `SELECT 1 FROM observations WHERE ${ON_CLIENT_SIDE} AND ts >= ? AND ts < ?`;
    if (!index.value(inReach, shifted(since, -MATCH_REACH_MS), full)) return { until: full, reach: 0 };
    // Each window reads the end of the one before again, so a shorter one would take quadratic time.
    const shortest = shifted(since, 2 * MATCH_REACH_MS);
    return { until: laterOf(full, shortest), reach: MATCH_REACH_MS };
  }

  /** Matches afresh all that share an id with a new observation. Returns the earliest time of a call that this touched. */
  private matchByIds(batch: Batch, observations: StoredObservation[], since: string, until: string): string {
    const changed = observations.filter(({ state }) => state !== 'saved');
    const ids = new Set(changed.map(({ client_call_id }) => client_call_id));
    ids.delete(null);
    batch.load(
      `client_call_id IN ${JSON_LIST} AND (ts < ? OR ts >= ?)`,
      JSON.stringify([...ids]),
      since,
      until,
    );
    const sharing = [...batch.bySeq.values()].filter(({ client_call_id }) => ids.has(client_call_id));
    let earliest = MAX_TIME;
    for (const one of [...changed, ...sharing])
      for (const { ts } of one.ofSameCall) earliest = earlierOf(earliest, ts);
    // A line that replaces another may give other times, arguments or ids.
    for (const one of changed) dissolve(one);
    for (const sameId of groupBy(sharing, ({ client_call_id }) => client_call_id).values()) matchById(sameId);
    return earliest;
  }

  private matchByTimes(observations: Observation[], since: string): void {
    const recent = observations.filter(({ ts, source }) => source !== 'wire' && ts >= since);
    for (const one of recent) if (one.matched_by === 'time') unmatch(one);
    // A match by order is the least certain, and is made again afterwards if both are still free.
    for (const { ofSameCall } of observations)
      for (const one of ofSameCall) if (one.matched_by === 'order') unmatch(one);
    matchByTime(recent, new Pool(observations, this.surroundings));
  }

  private save(batch: Batch): void {
    this.changes.noteAll(batch);
    batch.save();
  }
}

/** Brings `call_rows` up to date with the observations, and moves the index's stale time back to what changed. */
export function groupIntoCalls(index: Index, staleSince: string): void {
  dropCopies(index, staleSince);
  const changes = new ChangedMatches(staleSince);
  const grouping = new Grouping(index, changes);
  const reachedBack = grouping.matchSince(staleSince);
  if (reachedBack !== MAX_TIME) grouping.matchSince(reachedBack);
  grouping.matchUntimed();
  grouping.matchInConversations();
  index.staleSince(changes.earliest());
}
