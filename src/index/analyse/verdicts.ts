// Gathers the case of each queued call, and stores the verdict that analysis/verdict.ts gives it.
import type { Rival } from '../../analysis/rivals.ts';
import { decideVerdict } from '../../analysis/verdict.ts';
import type { Progress } from '../../base/progress.ts';
import { isWriteCall } from '../../model/writes.ts';
import { queryObservedRecord } from '../calls/records.ts';
import { CALL_COLUMNS, type CallReader, type CallRow, isContested } from './call-reader.ts';
import { checkSchema } from './check-schema.ts';
import { storedHistory } from './history.ts';
import { queryJudgement } from './judgements.ts';

const PAGE = 1000;

type QueuedCall = CallRow & { request_from: number | null };

const QUEUED = `
  SELECT ${CALL_COLUMNS}, request_from FROM verdict_queue CROSS JOIN call_rows USING (seq) ORDER BY seq LIMIT ${PAGE}`;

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

const namesOf = (rivals: Rival[]) =>
  rivals.length > 0 ? JSON.stringify(rivals.map(({ name }) => name).sort()) : null;

/** Returns whether the call's verdict changed. */
function updateVerdict(reader: CallReader, call: QueuedCall): boolean {
  const { index } = reader;
  const contest = reader.contest(call);
  if (!isContested(contest)) return index.run('DELETE FROM verdicts WHERE seq = ?', call.seq).changes > 0;

  const { rivals, tool } = contest;
  const record = queryObservedRecord(index, call.seq);
  const request = call.request_from === null ? undefined : queryObservedRecord(index, call.request_from);
  const isWrite = isWriteCall(tool ?? { name: record.tool_name }, record);
  const history = storedHistory(index, call, contest, record.tool_name, record.server_name);
  const { verdict, meant_server, evidence } = decideVerdict({
    record,
    isWrite,
    prompted: request?.prompt?.servers ?? [],
    rules: reader.rules(reader.target(call.target)),
    judgement: queryJudgement(index, call.seq),
    history,
    checkSchema,
    ...contest,
  });
  const saved = index.run(SAVE_IF_CHANGED, [
    call.seq,
    call.ts,
    namesOf(rivals) ?? '[]',
    namesOf(rivals.filter(({ collides }) => collides)),
    namesOf(rivals.filter(({ twin }) => twin)),
    Number(isWrite),
    verdict,
    meant_server,
    evidence.length > 0 ? JSON.stringify(evidence) : null,
    Number(history.lookedAhead),
  ]);
  return saved.changes > 0;
}

export function updateVerdicts(reader: CallReader, progress: Progress): void {
  const { index } = reader;
  const total = index.value<number>('SELECT count(*) FROM verdict_queue') ?? 0;
  for (let done = 0; done < total; done += PAGE) {
    progress.update('Weighing evidence', done / total);
    index.transaction(() => {
      const calls = index.all<QueuedCall>(QUEUED);
      const changed = calls.filter((call) => updateVerdict(reader, call)).map(({ ts }) => ts);
      index.run('DELETE FROM verdict_queue WHERE seq <= ?', calls.at(-1)?.seq);
      // The stored sums of a day no longer hold once one of its verdicts has changed.
      index.run(
        'DELETE FROM spans WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE value >= since AND value < until)',
        JSON.stringify(changed),
      );
    });
  }
}
