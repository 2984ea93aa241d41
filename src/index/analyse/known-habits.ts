// Picks what goes into the habits file. The guard reads that file before each write, so every part has a limit.
import { groupBy } from '../../base/collections.ts';
import type { KnownHabits, RecentServer, Tally } from '../../model/habit.ts';
import type { Index } from '../connection.ts';

const MAX_SUBJECTS = { habit: 1000, new: 300, conversation: 100 };
const MAX_CONNECTIONS = 2000;
const MAX_CALLS = 5000;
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

/** No tool list passes a hook, so the tools of a server that only hooks see are known from the calls that worked. */
const CALLED_SERVERS = `
  WITH recent AS (SELECT target, ts FROM call_rows WHERE outcome = 'ok' ORDER BY ts DESC LIMIT ${MAX_CALLS})
  SELECT server_name AS name, client_id AS client, json_group_array(DISTINCT tool_name) AS tools
  FROM recent CROSS JOIN call_targets USING (target)
  WHERE attribution_gap IS NULL AND julianday(ts) > (SELECT julianday(max(ts)) - 30 FROM recent)
  GROUP BY 1, 2 ORDER BY max(ts) DESC LIMIT ${MAX_SERVERS}`;

function queryUnlistedServers(index: Index, listed: RecentServer[]): RecentServer[] {
  return index
    .all<{ name: string; client: string | null; tools: string }>(CALLED_SERVERS)
    .filter(
      ({ name, client }) =>
        !listed.some(
          (one) => one.name === name && (!one.client || one.client === client) && one.tools.length > 0,
        ),
    )
    .map(({ name, client, tools }) => ({
      name,
      client: client ?? undefined,
      tools: JSON.parse(tools).slice(0, MAX_TOOLS),
    }));
}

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
  const listed = queryRecentServers(index);
  const until = index.value<string>(
    "SELECT ts FROM call_rows WHERE outcome != 'unanswered' ORDER BY ts DESC LIMIT 1",
  );
  return { until, tallies, servers: [...listed, ...queryUnlistedServers(index, listed)] };
}
