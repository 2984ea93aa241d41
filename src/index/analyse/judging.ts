import type { Rival } from '../../analysis/rivals.ts';
import { decideVerdict } from '../../analysis/verdict.ts';
import { asArray } from '../../base/json.ts';
import type { Progress } from '../../base/progress.ts';
import { isWriteCall } from '../../model/writes.ts';
import { checkSchema } from './check-schema.ts';
import { type CallRow, type Context, isContested, parseRecord } from './context.ts';
import { historyOf } from './history.ts';

const PAGE = 1000;

// Fetched as arrays, which cost half as much as objects.
const WAITING = `
  SELECT seq, ts, route, imported, partner, session, line
  FROM unjudged CROSS JOIN call_rows USING (seq) ORDER BY seq LIMIT ${PAGE}`;

const SAVE = `
  INSERT INTO verdicts VALUES (?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET (rivals, collides_with, twins, is_write, verdict, meant_server, evidence, looked_ahead) =
    (excluded.rivals, excluded.collides_with, excluded.twins, excluded.is_write, excluded.verdict,
     excluded.meant_server, excluded.evidence, excluded.looked_ahead)
  WHERE verdict IS NOT excluded.verdict OR rivals IS NOT excluded.rivals OR evidence IS NOT excluded.evidence
    OR collides_with IS NOT excluded.collides_with OR twins IS NOT excluded.twins OR is_write IS NOT excluded.is_write
    OR looked_ahead IS NOT excluded.looked_ahead`;

const namesOf = (rivals: Rival[]) =>
  rivals.length > 0 ? JSON.stringify(rivals.map(({ name }) => name).sort()) : null;

/** Returns whether the call's verdict changed. */
function judgeCall(context: Context, call: CallRow): boolean {
  const { index } = context;
  const record = parseRecord(call.line);
  const placed = call.imported && call.partner !== null ? undefined : context.place(call, record);
  if (!placed || !isContested(placed))
    return index.run('DELETE FROM verdicts WHERE seq = ?', call.seq).changes > 0;

  const { host, serverKey, tool, unlisted, rivals, partner, addressed, label } = placed;
  const { prompt } = partner ? parseRecord(partner.line) : record;
  const isWrite = isWriteCall(tool ?? { name: record.tool_name }, record);
  const history = historyOf(index, call, placed, record.tool_name, record.server_name);
  const { verdict, meant_server, evidence } = decideVerdict({
    host,
    serverKey,
    tool,
    unlisted,
    rivals,
    addressed,
    label,
    record,
    isWrite,
    prompted: asArray(prompt?.servers) as string[],
    rules: context.rules(context.route(call.route)),
    history,
    checkSchema,
  });
  const saved = index.run(
    SAVE,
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
  );
  return saved.changes > 0;
}

/** Gives a verdict to every call that is waiting for one. */
export function judgeWaiting(context: Context, progress: Progress): void {
  const { index } = context;
  const total = index.value<number>('SELECT count(*) FROM unjudged') ?? 0;
  for (let done = 0; done < total; done += PAGE) {
    progress.update('Weighing evidence', done / total);
    index.transaction(() => {
      const calls = (index.statement(WAITING).raw().all() as unknown[][]).map(
        ([seq, ts, route, imported, partner, session, line]) =>
          ({ seq, ts, route, imported, partner, session, line }) as CallRow,
      );
      const changed = calls.filter((call) => judgeCall(context, call)).map(({ ts }) => ts);
      index.run('DELETE FROM unjudged WHERE seq <= ?', calls.at(-1)?.seq);
      index.run(
        'DELETE FROM spans WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE value >= since AND value < until)',
        JSON.stringify(changed),
      );
    });
  }
}
