import { isUndoing } from '../../analysis/undoing.ts';
import { Cache } from '../../base/cache.ts';
import type { JsonObject } from '../../base/json.ts';
import { canonicalTime } from '../../base/times.ts';
import { type CallRecord, parseCallRecord } from '../../model/call.ts';
import { conversationIdIn } from '../../model/conversation.ts';
import type { ObservationSource } from '../../model/observation.ts';
import { resourcesIn } from '../../model/resources.ts';
import { lostItsArguments } from '../../model/same-arguments.ts';
import type { Index } from '../connection.ts';
import { saveHookedTool } from '../connections/hooked.ts';
import type { LineReader } from './line-reader.ts';
import { staleMarker } from './stale.ts';
import type { TargetIds } from './targets.ts';

// SQLite's JSON functions fail past 1,000 levels, which a shorter line cannot reach.
const SURELY_SHALLOW_LENGTH = 2000;

// The new line can make another observation the call's record, so the time is the earliest that any of them has.
const REPLACED = `SELECT seq, call, (SELECT min(ts) FROM observations WHERE call = o.call) AS ts
  FROM observations o JOIN call_targets USING (target) WHERE id = ? AND line != ? AND store = ?`;

/** Where some lines of the log come from. */
interface LogFolder {
  store: string;
  /** The source of those lines that name none. */
  source: ObservationSource;
  pruned: boolean;
}

function columnsOf(record: CallRecord, line: string, ts: string, target: number, folder: LogFolder) {
  const source = record.source ?? folder.source;
  const resources = record.outcome === 'ok' ? resourcesIn(record) : [];
  return {
    id: record.id,
    source,
    ts,
    target,
    ts_inferred: Number(Boolean(record.ts_inferred)),
    project: record.project,
    session: record.session,
    conversation: conversationIdIn(record, source),
    conversation_id: record.conversation_id,
    outcome: record.outcome,
    duration_ms: record.duration_ms,
    waited_ms: record.waited_ms,
    result_bytes: record.result_bytes,
    args_hash: record.args_hash,
    result_hash: record.result_hash,
    client_call_id: record.client_call_id,
    resources: resources.length > 0 ? resources.join('\n') : null,
    candidates: record.candidates && JSON.stringify(record.candidates),
    format: record.format,
    is_masked: Number(Boolean(record.masked) || lostItsArguments(record)),
    has_request: Number(Boolean(record.prompt)),
    has_mismatch: Number(Boolean(record.mismatch)),
    unknown: record.unknown_server ? 'server' : record.unknown_tool ? 'tool' : null,
    rule_server: record.rule_server,
    guard: record.guard && JSON.stringify(record.guard),
    undoing: Number(isUndoing(record)),
    pruned: Number(folder.pruned),
    line,
  };
}

function statementsFor(columns: string[]) {
  const values = `(${columns.map(() => '?')})`;
  return {
    insert: `INSERT OR IGNORE INTO observations (${columns}) VALUES ${values}`,
    update: `UPDATE observations SET (${columns}) = ${values} WHERE seq = ?`,
  };
}

export function observationReader(index: Index, targets: TargetIds, folder: LogFolder): LineReader {
  const { store } = folder;
  let statements: ReturnType<typeof statementsFor> | undefined;
  const staleSince = staleMarker(index);
  const projects = new Cache();

  /** The last line with an id wins, as when a hook logs a call's start and then its end. Returns whether it is news. */
  const save = (columns: ReturnType<typeof columnsOf>): boolean => {
    statements ??= statementsFor(Object.keys(columns));
    const inserted = index.run(statements.insert, ...Object.values(columns));
    if (inserted.changes > 0) return true;
    // A call that two stores hold stays with the first.
    const earlier = index.get<{ seq: number; call: number; ts: string }>(REPLACED, [
      columns.id,
      columns.line,
      store,
    ]);
    if (!earlier) return false;
    index.run(statements.update, Object.values(columns), earlier.seq);
    staleSince(earlier.ts);
    index.run('UPDATE call_rows SET is_outdated = 1 WHERE seq = ?', earlier.call);
    return true;
  };

  const read = (fact: JsonObject, line: string): boolean => {
    const record = parseCallRecord(fact);
    const ts = canonicalTime(record?.ts);
    if (!record || !ts) return false;
    if (line.length > SURELY_SHALLOW_LENGTH && !index.value('SELECT json_valid(?)', line)) return false;
    const target = targets.of({
      store,
      server_name: record.server_name,
      tool_name: record.tool_name,
      client: record.client ?? null,
      client_id: record.client_id ?? null,
      attribution_gap: record.unattributable ? 'unattributable' : record.candidates ? 'unresolved' : null,
    });
    if (!save(columnsOf(record, line, ts, target, folder))) return true;
    const { project } = record;
    if (project) projects.get(project, () => index.run('INSERT OR IGNORE INTO projects VALUES (?)', project));
    if (record.source === 'hook' && project && !record.candidates && !record.unknown_tool)
      saveHookedTool(index, target, project, ts);
    staleSince(ts);
    return true;
  };
  return { read };
}
