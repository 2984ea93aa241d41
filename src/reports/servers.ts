// What each server and tool is used for and what it costs, also where it never got a call.
import { distinct, groupBy, sumOf } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf, WAS_CONNECTED } from '../index/filters.ts';
import type { Stores } from '../index/stores.ts';
import { estimateTokens, estimateToolTokens } from '../model/catalog.ts';
import { safe } from '../model/clients/naming.ts';
import type { Filters } from '../model/filters.ts';
import { OBSERVATION_SOURCES, type ObservationSource } from '../model/observation.ts';
import { commonestError, type Failure, queryFailures } from './failures.ts';
import { entryMatches } from './filters.ts';
import type { Listing, Lookups, ServerEntry } from './lookups.ts';
import { selectFiltered } from './queries.ts';

/** An unknown figure is null. */
export interface Use {
  calls: number;
  errors: number;
  /** It may be from before the period. */
  last_used: string | null;
  top_error: string | null;
  /** What the tools' names, descriptions and schemas add to a request. */
  description_tokens: number | null;
  result_tokens: number | null;
}

export interface ServerSummary extends Use {
  server_name: string;
  /** The sources that saw its calls or its tools, or are set up to. It is empty if nothing watches the server. */
  seen_by: ObservationSource[];
  /**
   * A `hidden` server got no call, but another got calls that may have been meant for it. An `unwatched` one may have
   * had calls that nothing logged.
   */
  status: 'used' | 'unused' | 'hidden' | 'failed_to_start' | 'disabled' | 'unwatched';
  /** It is in one of the user's configs or plugins, and so is theirs to remove. */
  configured: boolean;
  /** For a server without a call, how many its clients made while they had it. Otherwise 0. */
  calls_elsewhere: number;
}

export interface ServerDetail extends ServerSummary {
  tools: ({ tool_name: string } & Use)[];
}

interface Called {
  server_name: string;
  tool_name: string;
  sources: string;
  meant_server: string | null;
  collides_with: string | null;
  calls: number;
  errors: number;
  last_used: string;
  result_bytes: number;
}

interface Connected {
  server_name: string;
  client_id: string | null;
  origin: string;
  first_started: string;
  has_run: number;
}

/** Some calls of one client on one day. `ts` is the time of the first. */
interface Activity {
  client_id: string | null;
  origin: string;
  folder: string | null;
  ts: string;
  calls: number;
}

interface ListedTool {
  tool_name: string;
  description_tokens: number | null;
}

const CALLED = `
  SELECT server_name, tool_name, sources, meant_server, collides_with, sum(calls) AS calls, sum(failures) AS errors,
    max(last_ts) AS last_used, sum(result_bytes) AS result_bytes
  FROM totals WHERE ${matchesFilters()} GROUP BY server_name, tool_name, sources, meant_server, collides_with`;

const CONNECTED = `
  SELECT server_name, client_id, origin, min(started) AS first_started, max(end_reason IS NOT 'start_failed') AS has_run
  FROM connections WHERE ${WAS_CONNECTED} GROUP BY server_name, client_id, origin`;

/** Only a transcript's own list of tools can show a server that got no call, and whose catalog is not known. */
const LISTS_ITS_SERVERS = `
  SELECT 1 FROM connection_rows r WHERE imported AND NOT complete AND client_id = ? AND NOT EXISTS (
    SELECT 1 FROM call_rows CROSS JOIN call_targets t USING (target)
    WHERE conversation = r.session AND t.server_name = r.server_name)`;

// The stored sums have no project, so asking for it means reading every call.
const activity = (byProject: boolean) => `
  SELECT client_id, origin, ${byProject ? 'project' : 'NULL'} AS folder, min(ts) AS ts, sum(calls) AS calls
  FROM totals WHERE ${matchesFilters()} GROUP BY client_id, origin, folder, day, server_name`;

// A transcript may give only the tools' names, so the latest list with schemas comes first.
const LISTED = `
  SELECT server_name, tool_name, description_tokens FROM (
    SELECT server_name, catalog_hash, hidden,
      max((catalog_hash IN (SELECT catalog_hash FROM catalog_tools WHERE description_tokens NOT NULL)) || started)
    FROM connection_rows WHERE catalog_hash NOT NULL AND ${WAS_CONNECTED} GROUP BY server_name
  ) JOIN catalog_tools USING (catalog_hash)
  WHERE tool_name NOT IN (SELECT value FROM json_each(hidden))`;

const byServer = <Row extends { server_name: string }>(rows: Row[]) =>
  groupBy(rows, ({ server_name }) => server_name);

function toUse(called: Called[], failures: Failure[], listed: ListedTool[]): Use {
  const calls = sumOf(called, (row) => row.calls);
  const bytes = sumOf(called, (row) => row.result_bytes);
  const costs = listed.flatMap(({ description_tokens }) => description_tokens ?? []);
  return {
    calls,
    errors: sumOf(called, (row) => row.errors),
    last_used:
      called
        .map(({ last_used }) => last_used)
        .sort()
        .at(-1) ?? null,
    top_error: commonestError(failures),
    description_tokens: costs.length > 0 ? sumOf(costs, (tokens) => tokens) : null,
    // Calls without a single byte of result come from a source that does not record results.
    result_tokens: calls > 0 && bytes === 0 ? null : estimateTokens(bytes),
  };
}

function seenBy(called: Called[], connected: Connected[], entries: ServerEntry[]): ObservationSource[] {
  const seen = new Set<string>(called.flatMap(({ sources }) => JSON.parse(sources)));
  if (connected.some(({ origin }) => origin === 'wire') || entries.some(({ wrapped }) => wrapped))
    seen.add('wire');
  if (entries.some(({ hooked }) => hooked)) seen.add('hook');
  if (seen.size === 0 && connected.length > 0) seen.add('transcript');
  return OBSERVATION_SOURCES.filter((source) => seen.has(source));
}

/**
 * How many calls a server could have got. A client's hook or transcripts show all of its calls, so they count for a
 * configured server, unless its transcripts list the servers that it had. Any other call counts only once the server
 * was seen to be there.
 */
function countChances(
  index: Index,
  activities: Activity[],
  connected: Connected[],
  entries: ServerEntry[],
): number {
  const isListed =
    connected.some(({ origin }) => origin === 'transcript') ||
    entries.some(({ client }) => index.value(LISTS_ITS_SERVERS, client));
  const hadServer = ({ client_id, origin, folder, ts }: Activity) => {
    const inScope = entries.filter(({ project }) => !project || project === folder);
    if (entries.length > 0 && inScope.length === 0) return false;
    if (connected.some((one) => one.client_id === client_id && one.first_started <= ts)) return true;
    return !isListed && origin !== 'wire' && inScope.some(({ client }) => client === client_id);
  };
  return sumOf(activities.filter(hadServer), ({ calls }) => calls);
}

function statusWithoutCalls(connected: Connected[], entries: ServerEntry[], chances: number) {
  if (entries.length > 0 && entries.every(({ disabled }) => disabled)) return 'disabled';
  if (connected.length > 0) return connected.some(({ has_run }) => has_run) ? 'unused' : 'failed_to_start';
  return chances > 0 ? 'unused' : 'unwatched';
}

/** The log's list of a server's tools or, if that has no schemas to count, what the server last listed to a scan. */
function readCostedTools(logged: ListedTool[], listing: Listing | undefined): ListedTool[] {
  if (logged.some(({ description_tokens }) => description_tokens !== null)) return logged;
  const tools = listing?.readTools()?.filter(({ inputSchema }) => inputSchema) ?? [];
  if (tools.length === 0) return logged;
  return tools.map((tool) => ({ tool_name: tool.name, description_tokens: estimateToolTokens(tool) }));
}

function toTools(called: Called[], failures: Failure[], listed: ListedTool[]): ServerDetail['tools'] {
  const byTool = <Row extends { tool_name: string }>(rows: Row[]) => groupBy(rows, (row) => row.tool_name);
  const [calls, errors, costs] = [byTool(called), byTool(failures), byTool(listed)];
  return distinct([...calls.keys(), ...costs.keys()])
    .map((name) => ({
      tool_name: name,
      ...toUse(calls.get(name) ?? [], errors.get(name) ?? [], costs.get(name) ?? []),
    }))
    .sort(busiestFirst);
}

/** The calls from before the period. They count for nothing but the time of last use. */
const queryEarlierUse = (index: Index, { since, ...filters }: Filters): Called[] =>
  (since ? selectFiltered<Called>(index, CALLED, { ...filters, until: since }) : []).map((row) => ({
    ...row,
    calls: 0,
    errors: 0,
    result_bytes: 0,
  }));

function queryDetails(index: Index, stores: Stores, given: Filters, lookups: Lookups): ServerDetail[] {
  // A hidden server shows only in the calls that other servers got.
  const filters = { ...given, server: undefined };
  const allCalled = selectFiltered<Called>(index, CALLED, filters);
  const passedOver = new Set(
    allCalled.flatMap((row): string[] => [row.meant_server, ...JSON.parse(row.collides_with ?? '[]')]),
  );
  const called = byServer(allCalled);
  const earlier = byServer(queryEarlierUse(index, filters));
  const failures = byServer(queryFailures(index, given));
  const connected = byServer(index.all<Connected>(CONNECTED, parametersOf(filters)));
  const listed = byServer(index.all<ListedTool & { server_name: string }>(LISTED, parametersOf(filters)));
  // This machine's configs say nothing about someone else's store.
  const isOwn = stores.dirs.includes(stores.home);
  const listings = isOwn ? lookups.readListings(stores.home) : [];
  // The configs are read as they are now, with those that a scan or a wrapper has named.
  const configured = isOwn
    ? lookups.readServerEntries(distinct(listings.flatMap(({ source }) => source ?? [])))
    : [];
  // Until a hook has learnt the true name of a plugin's server, the log has the spelling of the client's transcripts.
  const nameInLog = ({ name, loggedAs, fromPlugin }: ServerEntry) =>
    fromPlugin && (called.has(safe(name)) || connected.has(safe(name))) ? safe(name) : (loggedAs ?? name);
  const entries = groupBy(
    configured.filter((entry) => entryMatches(entry, filters)),
    nameInLog,
  );
  const byProject = [...entries].some(
    ([name, own]) => !called.has(name) && own.some(({ project }) => project),
  );
  const activities = selectFiltered<Activity>(index, activity(byProject), filters);

  const describe = (server_name: string): ServerDetail => {
    const own = <Row>(rows: Map<string, Row[]>) => rows.get(server_name) ?? [];
    const listing = listings.find((one) => one.server_name === server_name);
    const tools = readCostedTools(own(listed), listing).filter(
      ({ tool_name }) => tool_name === (given.tool ?? tool_name),
    );
    const chances = called.has(server_name)
      ? 0
      : countChances(index, activities, own(connected), own(entries));
    const idle = passedOver.has(server_name)
      ? 'hidden'
      : statusWithoutCalls(own(connected), own(entries), chances);
    const uses = [...own(called), ...own(earlier)];
    return {
      server_name,
      seen_by: seenBy(own(called), own(connected), own(entries)),
      ...toUse(uses, own(failures), tools),
      status: called.has(server_name) ? 'used' : idle,
      configured: entries.has(server_name),
      calls_elsewhere: chances,
      tools: toTools(uses, own(failures), tools),
    };
  };
  return distinct([...called.keys(), ...connected.keys(), ...entries.keys()])
    .sort()
    .map(describe)
    .sort(busiestFirst);
}

const busiestFirst = (a: Use, b: Use) =>
  b.calls - a.calls || (b.description_tokens ?? 0) - (a.description_tokens ?? 0);

/** Every server that is configured, was offered or got a call, busiest first. */
export const queryServerDetails = (index: Index, stores: Stores, filters: Filters, lookups: Lookups) =>
  queryDetails(index, stores, filters, lookups)
    .filter(({ server_name }) => server_name === (filters.server ?? server_name))
    .filter(({ tools }) => !filters.tool || tools.length > 0);

export const queryServers = (index: Index, stores: Stores, filters: Filters, lookups: Lookups) =>
  queryServerDetails(index, stores, filters, lookups).map(
    ({ tools: _, ...summary }): ServerSummary => summary,
  );

export function queryServer(
  index: Index,
  stores: Stores,
  name: string,
  filters: Filters,
  lookups: Lookups,
): ServerDetail {
  const servers = queryDetails(index, stores, { ...filters, server: name }, lookups);
  const found = servers.find(({ server_name }) => server_name === name);
  if (found) return found;
  const names = servers.map(({ server_name }) => server_name);
  throw new UserError(`No server named "${name}" is configured or was seen.${didYouMean(name, names)}`);
}
