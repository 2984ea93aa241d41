// Walks the calls in order of time. It gathers the case of each contested one, stores the verdict that
// analysis/verdict.ts gives it, and adds what it teaches to the habits.
import { learnFrom } from '../../analysis/learning.ts';
import { dropDisprovedCollisions, type Rival } from '../../analysis/rivals.ts';
import type { PlannedCall } from '../../analysis/signs/planned-call.ts';
import { weighRequest } from '../../analysis/signs/request.ts';
import { storedRequestWords } from '../../analysis/signs/request-words.ts';
import { decideVerdict } from '../../analysis/verdict.ts';
import type { Progress } from '../../base/progress.ts';
import type { JudgeAnswer } from '../../model/judgement.ts';
import { namedIn } from '../../model/resources.ts';
import { isWriteCall } from '../../model/writes.ts';
import { queryCallRecord, queryObservedRecord } from '../calls/records.ts';
import type { Index } from '../connection.ts';
import { CALL_COLUMNS, type CallContest, type CallReader, type CallRow, isContested } from './call-reader.ts';
import { checkSchema } from './check-schema.ts';
import { HabitCounts } from './habits.ts';
import { storedHistory } from './history.ts';

const PAGE = 1000;

interface WalkedCall extends CallRow {
  request_from: number | null;
  conversation: string | null;
  /** The resources that the call named, one on each line, if it succeeded. */
  resources: string | null;
  may_be_contested: number;
}

/** A call that names no resource and has no rival gets no verdict and teaches nothing, so it is skipped. */
const IS_WALKED = '(resources NOT NULL OR EXISTS (SELECT 1 FROM verdicts WHERE seq = c.seq))';

const NEXT_CALLS = `
  SELECT ${CALL_COLUMNS}, request_from, conversation, resources,
    EXISTS (SELECT 1 FROM verdicts WHERE seq = c.seq) AS may_be_contested
  FROM call_rows c WHERE (ts, seq) > (?, ?) AND ${IS_WALKED} ORDER BY ts, seq LIMIT ${PAGE}`;

const QUEUED = 'FROM verdict_queue CROSS JOIN call_rows USING (seq)';

const DECIDED = [
  'rivals',
  'collides_with',
  'twins',
  'is_write',
  'verdict',
  'meant_server',
  'evidence',
  'looked_ahead',
];
const NEW_VALUES = DECIDED.map((column) => `excluded.${column}`);

const SAVE_IF_CHANGED = `
  INSERT INTO verdicts (seq, ts, ${DECIDED}) VALUES (?, ?, ${DECIDED.map(() => '?')})
  ON CONFLICT DO UPDATE SET (${DECIDED}) = (${NEW_VALUES}) WHERE (${DECIDED}) IS NOT (${NEW_VALUES})`;

const LATEST_JUDGEMENT = `
  SELECT verdict, meant, why FROM observations CROSS JOIN judgements USING (id)
  WHERE call = ? ORDER BY judgements.ts DESC LIMIT 1`;

/** The model's latest answer for a call, under the id of any of its observations. */
function queryJudgement(index: Index, seq: number): JudgeAnswer | undefined {
  const row = index.get<Pick<JudgeAnswer, 'verdict'> & Record<'meant' | 'why', string | null>>(
    LATEST_JUDGEMENT,
    seq,
  );
  return row && { verdict: row.verdict, meant: row.meant ?? undefined, why: row.why ?? undefined };
}

const namesOf = (rivals: Rival[]) =>
  rivals.length > 0 ? JSON.stringify(rivals.map(({ name }) => name).sort()) : null;

function gatherCase(reader: CallReader, habits: HabitCounts, call: WalkedCall, contest: CallContest) {
  const { index } = reader;
  const { rivals, tool } = contest;
  const target = index.target(call.target);
  const record = queryCallRecord(index, call.seq, target);
  const { request_from } = call;
  const { prompt } =
    request_from === null || request_from === call.seq ? record : queryObservedRecord(index, request_from);
  const isWrite = isWriteCall(tool ?? { name: record.tool_name }, record);
  const history = storedHistory(index, call, contest, record.tool_name, record.server_name);
  const planned: PlannedCall = {
    server: record.server_name,
    rivals: rivals.map(({ name }) => name),
    hasTwin: rivals.some(({ alike }) => alike),
    args: record.args_summary,
    resources: namedIn(record),
    isWrite,
    project: call.project ?? undefined,
    conversation: call.conversation ?? undefined,
    request: prompt && storedRequestWords(prompt),
    notes: reader.notes(target),
    talliesOf: (subject) => habits.talliesOf(target.store, subject),
  };
  return {
    record,
    isWrite,
    planned,
    request: weighRequest(planned),
    guard: reader.guardNotes.get(call.seq),
    rules: reader.rules(target),
    judgement: queryJudgement(index, call.seq),
    history,
    checkSchema,
    ...contest,
    rivals: dropDisprovedCollisions(contest, history.gotHits),
  };
}

/** A call without a rival shows where a repo or a table is. It says nothing of its folder, since there was no choice. */
const RESOURCES_ALONE = { project: null, conversation: null, labelled: 0, requested: 0 };

/** Returns whether the call's verdict changed. */
function updateVerdict(reader: CallReader, habits: HabitCounts, call: WalkedCall): boolean {
  const { index } = reader;
  const { store, server_name } = index.target(call.target);
  const contest = call.may_be_contested ? reader.contest(call) : undefined;
  if (!contest || !isContested(contest)) {
    if (call.resources) habits.learn({ ...call, ...RESOURCES_ALONE, store, server: server_name });
    return contest !== undefined && index.run('DELETE FROM verdicts WHERE seq = ?', call.seq).changes > 0;
  }

  const gathered = gatherCase(reader, habits, call, contest);
  const decided = decideVerdict(gathered);
  const teaching = learnFrom(gathered, decided);
  if (teaching) {
    habits.learn({
      ...call,
      store,
      server: teaching.server,
      resources: gathered.planned.resources.join('\n') || null,
      labelled: Number(teaching.labelled),
      requested: Number(teaching.requested),
    });
  }
  const { rivals } = gathered;
  const { verdict, meant_server, evidence } = decided;
  const saved = index.run(SAVE_IF_CHANGED, [
    call.seq,
    call.ts,
    namesOf(rivals) ?? '[]',
    namesOf(rivals.filter(({ collides }) => collides)),
    namesOf(rivals.filter(({ twin }) => twin)),
    Number(gathered.isWrite),
    verdict,
    meant_server,
    evidence.length > 0 ? JSON.stringify(evidence) : null,
    Number(gathered.history.lookedAhead),
  ]);
  return saved.changes > 0;
}

/** Marks the verdicts from `ts` on to be decided again. */
export function decideAgainSince(index: Index, ts: string | undefined): void {
  const earlier = index.meta<string>('undecided since');
  if (ts !== undefined && (earlier === undefined || ts < earlier)) index.setMeta('undecided since', ts);
}

/** A verdict changes what its call teaches, so all that follow the earliest queued call are decided again. */
export function updateVerdicts(reader: CallReader, progress: Progress): void {
  const { index } = reader;
  const habits = new HabitCounts(index);
  const since = index.transaction(() => {
    decideAgainSince(index, index.value(`SELECT min(ts) ${QUEUED}`));
    // A label can make a call contested that had no rival when it was analysed.
    index.run(`INSERT OR IGNORE INTO verdicts (seq, ts) SELECT seq, ts ${QUEUED}`);
    index.run('DELETE FROM verdict_queue');
    const ts = index.meta<string>('undecided since');
    if (ts !== undefined) habits.forgetSince(ts);
    return ts;
  });
  if (since === undefined) return;

  const total =
    index.value<number>(`SELECT count(*) FROM call_rows c WHERE ts >= ? AND ${IS_WALKED}`, since) ?? 0;
  let last: { ts: string; seq: number } | undefined = { ts: since, seq: 0 };
  for (let done = 0; last; done += PAGE) {
    progress.update('Weighing evidence', done / total);
    const calls: WalkedCall[] = index.all(NEXT_CALLS, last.ts, last.seq);
    last = calls[PAGE - 1];
    index.transaction(() => {
      const changed = calls.filter((call) => updateVerdict(reader, habits, call)).map(({ ts }) => ts);
      habits.save();
      index.setMeta('undecided since', last?.ts ?? null);
      // The stored sums of a day no longer hold once one of its verdicts has changed.
      index.run(
        'DELETE FROM spans WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE value >= since AND value < until)',
        JSON.stringify(changed),
      );
    });
  }
}
