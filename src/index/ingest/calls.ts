import { isUndoing } from '../../analysis/undoing.ts';
import { canonicalTime, MAX_TIME } from '../../base/times.ts';
import { type CallRecord, parseCallRecord } from '../../model/call.ts';
import { resourcesIn } from '../../model/resources.ts';
import type { Index } from '../connection.ts';
import type { Sink } from './files.ts';
import { type Routes, text } from './routes.ts';

// SQLite's JSON functions fail past 1,000 levels, which a shorter line cannot reach.
const SURELY_SHALLOW_LENGTH = 2000;
// One statement for this many rows costs two thirds of one for each.
const BATCH = 16;

const COLUMNS = `id, line, ts, route, imported, session, outcome, duration_ms, result_bytes, args_hash,
  result_hash, client_call_id, resources, notable, undoing, pruned`;
const VALUES = `(${COLUMNS.replace(/\w+/g, '?')})`;
const insertOf = (rows: number) =>
  `INSERT OR IGNORE INTO call_rows (${COLUMNS}) VALUES ${Array(rows).fill(VALUES)}`;
const INSERTS = Array.from({ length: BATCH + 1 }, (_, rows) => insertOf(rows));

type Row = [id: string, line: string, ...rest: (string | number | null)[]];

const amount = (value: unknown) =>
  typeof value === 'number' && value >= 0 && value < 2 ** 53 ? value : null;

function rowOf(
  record: CallRecord,
  line: string,
  ts: string,
  route: number,
  imported: boolean,
  pruned: boolean,
): Row {
  const resources = record.outcome === 'ok' ? resourcesIn(record) : [];
  return [
    record.id,
    line,
    ts,
    route,
    Number(imported),
    text(record.session),
    record.outcome,
    amount(record.duration_ms),
    amount(record.result_bytes),
    text(record.args_hash),
    text(record.result_hash),
    text(record.client_call_id),
    resources.length > 0 ? resources.join('\n') : null,
    Number(Boolean(record.mismatch || record.unknown_server || record.unknown_tool || record.rule_server)),
    Number(isUndoing(record)),
    Number(pruned),
  ];
}

/** The last line per id wins. A call that two stores hold stays with the first. */
function supersede(index: Index, store: string, row: Row): void {
  const earlier = index.get<{ seq: number; ts: string }>(
    'SELECT seq, ts FROM call_rows JOIN routes USING (route) WHERE id = ? AND line != ? AND store = ?',
    [row[0], row[1], store],
  );
  if (!earlier) return;
  index.run(`UPDATE call_rows SET (${COLUMNS}) = ${VALUES} WHERE seq = ?`, row, earlier.seq);
  index.staleSince(earlier.ts);
}

/** A `pruned` call is kept only because a later call's verdict rests on it, and is never shown. */
export function callSink(
  index: Index,
  routes: Routes,
  store: string,
  imported: boolean,
  pruned = false,
): Sink {
  let rows: Row[] = [];
  let earliest = MAX_TIME;

  const flush = () => {
    if (rows.length === 0) return;
    const { changes } = index.run(INSERTS[rows.length] as string, ...([] as unknown[]).concat(...rows));
    if (changes < rows.length) for (const row of rows) supersede(index, store, row);
    rows = [];
  };
  const take: Sink['take'] = (fact, line) => {
    const record = parseCallRecord(fact);
    if (!record) return false;
    const ts = canonicalTime(record.ts);
    if (!ts || (line.length > SURELY_SHALLOW_LENGTH && !index.value('SELECT json_valid(?)', line)))
      return false;
    const route = routes.idOf({
      store,
      server_name: record.server_name,
      tool_name: record.tool_name,
      client: text(record.client),
      client_id: text(record.client_id),
      project: text(record.project),
      gap: record.unattributable ? 'unattributable' : record.candidates ? 'unresolved' : null,
    });
    if (rows.push(rowOf(record, line, ts, route, imported, pruned)) === BATCH) flush();
    if (ts < earliest) {
      earliest = ts;
      index.staleSince(ts);
    }
    return true;
  };
  return { take, flush };
}
