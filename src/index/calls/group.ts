// Groups observations into calls. analysis/matching/ makes the decisions, and this file asks it about the
// observations that the new ones can affect, so that the result equals that of a rebuild.
import { matchById } from '../../analysis/matching/by-id.ts';
import { MATCH_REACH_MS, PASSES_BY_TIME } from '../../analysis/matching/by-time.ts';
import { isCopy, ORIGINAL_FORMATS } from '../../analysis/matching/copies.ts';
import { matchUntimed, UNTIMED_FORMATS } from '../../analysis/matching/untimed.ts';
import { groupBy } from '../../base/collections.ts';
import { shifted } from '../../base/times.ts';
import { OBSERVATION_SOURCES, type ObservationSource } from '../../model/observation.ts';
import type { Index } from '../connection.ts';
import { joinInHookedConversations } from './hooked.ts';
import { Matches } from './matches.ts';
import { queryObservations, type StoredObservation, StoredSurroundings } from './observations.ts';

const PAGE = 1000;

const OF_FORMATS = 'format IN (SELECT value FROM json_each(?))';
const CHANGED = 'changed_observations CROSS JOIN observations USING (seq)';

// A copy is dated by when its file was last written, which is after its original began. So whichever of the
// two is new, the copy is among the observations from `since` on.
function dropCopies(index: Index, matches: Matches, since: string): void {
  const candidates = index.all<{ seq: number; format: string; session: string }>(
    `SELECT seq, format, session FROM observations WHERE ${OF_FORMATS} AND ts >= ?`,
    [JSON.stringify(Object.keys(ORIGINAL_FORMATS)), since],
  );
  for (const { seq, format, session } of candidates) {
    const conversationHas = (other: string) =>
      index.value('SELECT 1 FROM observations WHERE format = ? AND session = ?', other, session) === 1;
    if (!isCopy(format, conversationHas)) continue;
    matches.dissolve(seq);
    for (const table of ['observations', 'call_rows', 'verdicts', 'verdict_queue'])
      index.run(`DELETE FROM ${table} WHERE seq = ?`, seq);
  }
}

/** All the observations that share a new one's id are matched afresh, since their order decides where it was reused. */
function joinById(index: Index, matches: Matches): void {
  const ids = index.column<string>(
    `SELECT client_call_id FROM observations WHERE client_call_id IN (SELECT client_call_id FROM ${CHANGED})
     GROUP BY client_call_id HAVING count(*) > 1`,
  );
  for (let at = 0; at < ids.length; at += PAGE) {
    const page = JSON.stringify(ids.slice(at, at + PAGE));
    const observations = queryObservations(index, 'client_call_id IN (SELECT value FROM json_each(?))', page);
    for (const sameId of groupBy(observations, ({ client_call_id }) => client_call_id).values()) {
      for (const { seq, is_alone } of sameId) if (!is_alone) matches.dissolve(seq);
      const alone = sameId.map((one) => Object.assign(one, { matched_to: null, matched_by: null }));
      for (const call of matchById(alone)) matches.addById(call);
    }
  }
}

function* queryUnmatched(
  index: Index,
  source: ObservationSource,
  since: string,
): Generator<StoredObservation> {
  let after = { ts: since, seq: 0 };
  for (;;) {
    const page = queryObservations(
      index,
      `source = ? AND matched_to IS NULL AND (ts, seq) > (?, ?) ORDER BY ts, seq LIMIT ${PAGE}`,
      source,
      after.ts,
      after.seq,
    );
    yield* page;
    if (page.length < PAGE) return;
    after = page.at(-1) as StoredObservation;
  }
}

/** A later observation can overturn any match that no id proves, so those in its reach are all made afresh. */
function joinWithoutIds(index: Index, matches: Matches, sources: ObservationSource[], since: string): void {
  const around = new StoredSurroundings(index);
  const untimed = `${OF_FORMATS} AND ts_inferred`;
  const formats = JSON.stringify(UNTIMED_FORMATS);
  const guessed = index.column<number>(
    `SELECT seq FROM observations WHERE source IN ('hook', 'transcript') AND ts >= ? AND matched_by = 'time'
     UNION ALL SELECT seq FROM observations WHERE ${untimed} AND matched_by = 'order'`,
    [since, formats],
  );
  for (const seq of guessed) matches.remove(seq);

  for (const { from, to, match } of PASSES_BY_TIME) {
    if (!sources.includes(to)) continue;
    for (const own of queryUnmatched(index, from, since)) {
      const other = match(own, around);
      if (other) matches.add(own, other as StoredObservation, 'time');
    }
  }
  for (const own of queryObservations(
    index,
    `${untimed} AND matched_to IS NULL ORDER BY ts DESC, id`,
    formats,
  )) {
    const other = matchUntimed(own, around);
    if (other) matches.add(own, other as StoredObservation, 'order');
  }
}

/** Brings `call_rows` up to date with the observations, and moves the index's stale time back to what changed. */
export function groupIntoCalls(index: Index): void {
  const staleSince = () => index.meta<string>('stale since') as string;
  const matches = new Matches(index);
  // These were replaced by a later line, which may give other times, arguments or ids.
  for (const seq of index.column<number>(`SELECT seq FROM ${CHANGED} WHERE call_sources NOT NULL`))
    matches.dissolve(seq);
  matches.markStale();
  dropCopies(index, matches, staleSince());

  const sources = OBSERVATION_SOURCES.filter((source) =>
    index.value('SELECT 1 FROM observations WHERE source = ?', source),
  );
  if (sources.length > 1) {
    joinById(index, matches);
    matches.markStale();
    joinWithoutIds(index, matches, sources, shifted(staleSince(), -MATCH_REACH_MS));
    if (sources.includes('hook')) joinInHookedConversations(index, matches);
  }
  matches.finish();
}
