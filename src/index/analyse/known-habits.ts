// Picks what goes into the habits file. The guard reads that file before each write, so every part has a limit.
import { groupBy } from '../../base/collections.ts';
import type { KnownHabits, RecentServer, Tally } from '../../model/habit.ts';
import type { Index } from '../connection.ts';

const MAX_SUBJECTS = { habit: 1000, new: 300, conversation: 100 };
const MAX_CONNECTIONS = 2000;
const MAX_SERVERS = 100;
const MAX_TOOLS = 300;

const RECENT_TALLIES = `
  SELECT subject, server, calls, stated FROM habits WHERE store = :store AND subject IN (
    SELECT subject FROM habits WHERE class = :class ORDER BY last_used DESC LIMIT :limit)`;

/** A server that was not connected within a month of the latest one has most likely been removed. */
const RECENT_SERVERS = `
  WITH recent AS (SELECT * FROM connection_rows ORDER BY rowid DESC LIMIT ${MAX_CONNECTIONS})
  SELECT server_name AS name, client_id AS client, source_project AS project,
    json_group_array(DISTINCT catalog_hash) AS catalogs
  FROM recent WHERE ended IS NULL AND NOT imported
    OR julianday(started) > (SELECT julianday(max(started)) - 30 FROM recent)
  GROUP BY 1, 2, 3 ORDER BY max(started) DESC LIMIT ${MAX_SERVERS}`;

const TOOLS = `
  SELECT DISTINCT tool_name FROM catalog_tools WHERE catalog_hash IN (SELECT value FROM json_each(?))
  LIMIT ${MAX_TOOLS}`;

function queryRecentServers(index: Index): RecentServer[] {
  type Row = Record<'name' | 'catalogs', string> & Record<'client' | 'project', string | null>;
  return index.all<Row>(RECENT_SERVERS).map(({ name, client, project, catalogs }) => ({
    name,
    client: client ?? undefined,
    project: project ?? undefined,
    tools: index.column<string>(TOOLS, catalogs),
  }));
}

/** For an index of one store. */
export function queryKnownHabits(index: Index, store: string): KnownHabits {
  const tallies = new Map<string, Tally[]>();
  for (const [name, limit] of Object.entries(MAX_SUBJECTS)) {
    const rows = index.all<Tally & { subject: string }>(RECENT_TALLIES, { store, class: name, limit });
    for (const [subject, group] of groupBy(rows, (row) => row.subject))
      tallies.set(
        subject,
        group.map(({ server, calls, stated }) => ({ server, calls, stated })),
      );
  }
  return { tallies, servers: queryRecentServers(index) };
}
