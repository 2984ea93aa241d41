import { resourcesIn } from '../../analysis/resources.ts';
import { isUndoing } from '../../analysis/undoing.ts';
import { isCallRecord } from '../../record/call.ts';
import type { Connection } from '../connection.ts';
import { canonicalTime, NEVER } from '../times.ts';
import type { Sink } from './files.ts';
import { type Routes, text } from './routes.ts';

// SQLite's JSON functions fail past 1,000 levels, which a shorter line cannot reach.
const SURELY_SHALLOW_LENGTH = 2000;

const COLUMNS = `ts, route, imported, session, outcome, duration_ms, result_bytes, args_hash, result_hash,
  client_call_id, resources, notable, undoing, line, id`;
const VALUES = COLUMNS.replace(/\w+/g, '?');
const INSERT = `INSERT OR IGNORE INTO call_rows (${COLUMNS}) VALUES (${VALUES})`;
const SUPERSEDE = `UPDATE call_rows SET (${COLUMNS}) = (${VALUES}) WHERE seq = ?`;

const amount = (value: unknown) =>
  typeof value === 'number' && value >= 0 && value < 2 ** 53 ? value : null;

export function callSink(index: Connection, routes: Routes, store: string, imported: boolean): Sink {
  const insert = index.statement(INSERT);
  let earliest = NEVER;
  return (record, line) => {
    if (!isCallRecord(record)) return false;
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
    const resources = record.outcome === 'ok' ? resourcesIn(record.args_summary) : [];
    const row = [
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
      Number(Boolean(record.mismatch || record.unknown_server)),
      Number(isUndoing(record)),
      line,
      record.id,
    ];

    if (insert.run(...row).changes === 0) {
      // The last line per id wins. A call that two stores hold stays with the first.
      const earlier = index.get<{ seq: number; ts: string }>(
        'SELECT seq, ts FROM call_rows JOIN routes USING (route) WHERE id = ? AND store = ? AND line != ?',
        [record.id, store, line],
      );
      if (!earlier) return true;
      index.run(SUPERSEDE, row, earlier.seq);
      index.staleSince(earlier.ts);
    }
    if (ts < earliest) {
      earliest = ts;
      index.staleSince(ts);
    }
    return true;
  };
}
