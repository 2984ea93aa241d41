// Turns the lines of `sessions/` into connections and their catalogs.

import { findConnectionAnomalies } from '../../analysis/anomalies/index.ts';
import { Cache } from '../../base/cache.ts';
import type { JsonObject } from '../../base/json.ts';
import { canonicalTime } from '../../base/times.ts';
import { estimateToolTokens } from '../../model/catalog.ts';
import { findClient } from '../../model/clients/index.ts';
import { type OfferFact, parseSessionLine, type SessionFact } from '../../model/session.ts';
import { isWriteTool } from '../../model/writes.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import type { Index } from '../connection.ts';
import { hostKey, type ListedCatalog, serverKeyIn } from '../connections/schema.ts';
import { ConnectionWriter, type LoggedConnection } from './connection-writer.ts';
import type { LineReader } from './line-reader.ts';
import { staleMarker } from './stale.ts';
import type { TargetIds } from './targets.ts';

const toJson = (value: unknown) => (value === undefined ? null : JSON.stringify(value));

function toRow(fact: SessionFact | OfferFact, store: string) {
  const imported = fact.event === 'offer';
  const started = canonicalTime(imported ? fact.ts : fact.started);
  if (!started) return undefined;
  const { session, server_name, client = null, project = null, prefix = null, catalog_hash = null } = fact;
  const wrapper: Partial<SessionFact> = imported ? {} : fact;
  return {
    session,
    server_name,
    store,
    server_key: serverKeyIn(store, imported ? { server_name, project } : fact),
    imported: Number(imported),
    host: hostKey(store, wrapper.host ?? session),
    host_uncertain: Number(wrapper.host_uncertain === true),
    client: wrapper.announced_client ?? client,
    client_id: findClient(fact.client)?.id ?? client,
    project,
    source: wrapper.source ?? null,
    source_project: wrapper.source_project ?? null,
    prefix,
    server_info: toJson(wrapper.server_info),
    protocol: wrapper.protocol ?? null,
    transport: wrapper.transport ?? null,
    server_address: wrapper.server_address ?? null,
    started,
    ended: canonicalTime(wrapper.ended) ?? null,
    end_reason: wrapper.end_reason ?? null,
    catalog_hash,
    complete: Number(imported ? fact.complete === true : Boolean(catalog_hash) && !fact.catalog_outdated),
    hidden: toJson(wrapper.hidden),
  };
}

function saveTools(index: Index, store: string, catalog_hash: string): void {
  if (index.value('SELECT 1 FROM catalog_tools WHERE catalog_hash = ?', catalog_hash)) return;
  for (const tool of loadCatalog(store, catalog_hash) ?? []) {
    // A transcript may give only a tool's name, which says nothing of what the tool costs.
    const tokens = tool.inputSchema ? estimateToolTokens(tool) : null;
    index.run('INSERT OR IGNORE INTO catalog_tools VALUES (?, ?, ?, ?)', [
      catalog_hash,
      tool.name,
      tokens,
      Number(isWriteTool(tool)),
    ]);
  }
}

/** Notes a tool list that a wrapper saw its server give. Returns both lists if it gave another one last time. */
function saveCatalogChange(index: Index, { store, server_key }: LoggedConnection, [ts, hash]: ListedCatalog) {
  const before = index.value<string>(
    'SELECT catalog_hash FROM catalog_changes WHERE server_key = ? AND ts <= ? ORDER BY ts DESC, rowid DESC LIMIT 1',
    [server_key, ts],
  );
  if (before === hash) return undefined;
  index.run('INSERT INTO catalog_changes VALUES (?, ?, ?)', server_key, ts, hash);
  if (!before) return undefined;
  return { before: loadCatalog(store, before) ?? [], after: loadCatalog(store, hash) ?? [] };
}

const hasLoggedItsEnd = (row: LoggedConnection | undefined) =>
  Boolean(row?.ended) && row?.end_reason !== 'wrapper_killed';

/** Whether what is `known` of a connection outranks a line, written at `ts`, that was read after it. */
function outranks(known: LoggedConnection, row: LoggedConnection, ts: string): boolean {
  // A clock that stepped back can put a session's end in an earlier file than its start.
  const isLateStart = known.ended !== null && !row.ended && ts <= known.started;
  // The end of a killed wrapper is another process's guess.
  const isGuessedEnd = hasLoggedItsEnd(known) && row.end_reason === 'wrapper_killed';
  return known.store !== row.store || isLateStart || isGuessedEnd;
}

export function sessionReader(index: Index, targets: TargetIds, store: string): LineReader {
  const connections = new ConnectionWriter(index);
  const savedCatalogs = new Cache<void>();
  const staleSince = staleMarker(index);
  const read = (line: JsonObject): boolean => {
    const fact = parseSessionLine(line);
    const row = fact && toRow(fact, store);
    const ts = canonicalTime(fact?.ts);
    if (!fact || !row || !ts) return false;
    const { session, server_name, client, client_id, project } = row;
    const { row: known, catalogs = [] } = connections.find(row) ?? {};
    if (known && outranks(known, row, ts)) return true;
    const differs = (...fields: (keyof LoggedConnection)[]) =>
      fields.some((field) => known?.[field] !== row[field]);

    const { catalog_hash, hidden, complete } = row;
    const listed: ListedCatalog | undefined = catalog_hash ? [ts, catalog_hash, hidden, complete] : undefined;
    const isNewList = listed && differs('catalog_hash', 'hidden', 'complete');
    if (isNewList) {
      // A conversation's last line stands for all of it.
      if (row.imported) catalogs.length = 0;
      catalogs.splice(catalogs.findLastIndex(([earlier]) => earlier <= ts) + 1, 0, listed);
      savedCatalogs.get(listed[1], () => saveTools(index, store, listed[1]));
    }
    connections.set({ row, catalogs });

    const wrapper = fact.event === 'offer' ? undefined : fact;
    // An update with the same list may be the server's confirmation of a remembered one.
    const isFromServer = wrapper && !wrapper.catalog_remembered && (isNewList || wrapper.event === 'update');
    const anomalies = findConnectionAnomalies({
      catalogs: listed && isFromServer ? saveCatalogChange(index, row, listed) : undefined,
      ending: row.ended && !hasLoggedItsEnd(known) ? wrapper : undefined,
    });
    for (const { kind, detail } of anomalies) {
      const target = targets.of({
        store,
        server_name,
        tool_name: '',
        client,
        client_id,
        attribution_gap: null,
      });
      index.run('INSERT INTO findings VALUES (?, ?, ?, ?, ?, NULL, ?, NULL, NULL)', [
        kind,
        ts,
        target,
        project,
        session,
        detail,
      ]);
    }

    // A server's first catalog also stands for the time before it was listed.
    const holdsSinceStart =
      row.imported || differs('client_id', 'server_info') || (!known?.catalog_hash && row.catalog_hash);
    staleSince(holdsSinceStart && row.started < ts ? row.started : ts);
    // A wrapper that was taken for dead has been a rival all along.
    if (known?.ended && differs('ended')) staleSince(known.ended);
    return true;
  };
  return { read, save: () => connections.save() };
}
