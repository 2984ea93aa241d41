import { describeChange } from '../../analysis/anomalies/definition-changed.ts';
import { crashOf } from '../../analysis/anomalies/server-crashed.ts';
import type { JsonObject } from '../../base/json.ts';
import { shortKey } from '../../base/short-key.ts';
import { canonicalTime } from '../../base/times.ts';
import { estimateTokens } from '../../model/catalog.ts';
import type { Session } from '../../model/session.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import type { Index } from '../connection.ts';
import type { Sink } from './files.ts';
import { clientIdOf, type Routes, text } from './routes.ts';

export type ConnectionRow = NonNullable<ReturnType<typeof toConnectionRow>>;

/** The store is part of it, so there are no rivals across stores. */
export const hostKey = (store: string, host: string | null) => shortKey(store, host);

function toConnectionRow(fact: JsonObject, store: string) {
  const imported = fact.event === 'offer';
  const [session, server_name] = [text(fact.session), text(fact.server_name)];
  const started = canonicalTime(imported ? fact.ts : fact.started);
  if (fact.v !== 1 || session === null || server_name === null || !started) return undefined;
  return {
    session,
    server_name,
    store,
    imported: Number(imported),
    host: hostKey(store, imported ? session : (text(fact.host) ?? session)),
    host_uncertain: Number(fact.host_uncertain === true),
    client: text(fact.announced_client) ?? text(fact.client),
    client_id: clientIdOf(text(fact.client)),
    project: text(fact.project),
    source: text(fact.source),
    source_project: text(fact.source_project),
    prefix: text(fact.prefix),
    server_info: fact.server_info ? JSON.stringify(fact.server_info) : null,
    protocol: text(fact.protocol),
    transport: text(fact.transport),
    server_address: text(fact.server_address),
    started,
    ended: canonicalTime(fact.ended) ?? null,
    end_reason: text(fact.end_reason),
    catalog_hash: text(fact.catalog_hash),
    complete: Number(
      imported ? fact.complete === true : Boolean(fact.catalog_hash) && !fact.catalog_outdated,
    ),
    hidden: Array.isArray(fact.hidden) ? JSON.stringify(fact.hidden) : null,
  };
}

function save(index: Index, presence: ConnectionRow): void {
  const earlier = presence.imported
    ? undefined
    : index.get<{ prefix: string | null }>(
        `SELECT prefix FROM connection_rows WHERE server_name = :server_name AND started < :started AND NOT imported
           AND store = :store AND source IS :source AND (source NOT NULL OR project IS :project)
           AND end_reason IS NOT 'start_failed'
         ORDER BY started DESC LIMIT 1`,
        presence,
      );
  const changed =
    earlier !== undefined && earlier.prefix !== presence.prefix && presence.end_reason !== 'start_failed';
  const row = { ...presence, earlier_prefix: earlier?.prefix ?? null, prefix_changed: Number(changed) };
  const columns = Object.keys(row);
  index.run(`REPLACE INTO connection_rows (${columns}) VALUES (${columns.map((name) => `:${name}`)})`, row);
}

function saveTools(index: Index, { store, catalog_hash }: ConnectionRow): void {
  if (index.value('SELECT 1 FROM catalog_tools WHERE catalog_hash = ?', catalog_hash)) return;
  for (const tool of loadCatalog(store, catalog_hash ?? undefined) ?? []) {
    const tokens = tool.inputSchema ? estimateTokens(Buffer.byteLength(JSON.stringify(tool))) : null;
    index.run('INSERT OR IGNORE INTO catalog_tools VALUES (?, ?, ?)', catalog_hash, tool.name, tokens);
  }
}

/** Adds to the session's catalogs. Returns what changed, if this entry listed other tools last time. */
function saveListing(
  index: Index,
  presence: ConnectionRow,
  ts: string,
  remembered: boolean,
): string | undefined {
  const { store, source, project, server_name, session, catalog_hash, imported } = presence;
  const entry = imported || remembered ? null : shortKey(store, source, project, server_name);
  const before = index.value<string>(
    'SELECT catalog_hash FROM connection_catalogs WHERE entry = ? AND ts <= ? ORDER BY ts DESC, rowid DESC LIMIT 1',
    [entry, ts],
  );
  if (imported)
    index.run('DELETE FROM connection_catalogs WHERE session = ? AND server_name = ?', session, server_name);
  index.run(
    'INSERT INTO connection_catalogs VALUES (:session, :server_name, :entry, :ts, :catalog_hash, :hidden, :complete)',
    {
      ...presence,
      entry,
      ts,
    },
  );
  saveTools(index, presence);
  if (!before || before === catalog_hash) return undefined;
  return describeChange(
    loadCatalog(store, before) ?? [],
    loadCatalog(store, catalog_hash ?? undefined) ?? [],
  );
}

export function sessionSink(index: Index, routes: Routes, store: string): Sink['take'] {
  return (fact) => {
    const presence = toConnectionRow(fact, store);
    const ts = canonicalTime(fact.ts);
    if (!presence || !ts) return false;
    const { session, server_name } = presence;
    const known = index.get<ConnectionRow>(
      'SELECT * FROM connection_rows WHERE session = ? AND server_name = ?',
      session,
      server_name,
    );
    // A clock that stepped back can put a session's end in an earlier file than its start.
    if (known && (known.store !== store || (known.ended && !presence.ended && ts <= known.started)))
      return true;
    // The end of a killed wrapper is another process's guess, which never outranks the wrapper's own word.
    const endedItself = known?.ended && known.end_reason !== 'wrapper_killed';
    if (endedItself && presence.end_reason === 'wrapper_killed') return true;
    const differs = (...fields: (keyof ConnectionRow)[]) =>
      fields.some((field) => known?.[field] !== presence[field]);
    const found = (kind: string, detail: string | undefined) => {
      if (detail === undefined) return;
      const { client, client_id, project } = presence;
      const route = routes.idOf({ store, server_name, tool_name: '', client, client_id, project, gap: null });
      index.run(
        'INSERT INTO findings VALUES (?, ?, ?, ?, NULL, ?, NULL, NULL)',
        kind,
        ts,
        route,
        session,
        detail,
      );
    };

    save(index, presence);
    // A remembered catalog that the server then confirms is a listing too, for the next one to differ from.
    const relisted = differs('catalog_hash', 'hidden', 'complete') || fact.event === 'update';
    if (presence.catalog_hash && relisted) {
      found('definition_changed', saveListing(index, presence, ts, fact.catalog_remembered === true));
    }
    if (presence.ended && !endedItself) found('server_crashed', crashOf(fact as unknown as Session));
    // A server's first catalog also stands for the time before it was listed.
    const sinceItsStart =
      presence.imported ||
      differs('client_id', 'server_info') ||
      (!known?.catalog_hash && presence.catalog_hash);
    index.staleSince(sinceItsStart && presence.started < ts ? presence.started : ts);
    // A wrapper that was taken for dead has been a rival all along.
    if (known?.ended && differs('ended')) index.staleSince(known.ended);
    return true;
  };
}
