import { groupBy, sumOf } from '../../base/collections.ts';
import { asArray } from '../../base/json.ts';
import { parseRecord } from '../../index/calls/records.ts';
import type { Index } from '../../index/connection.ts';
import { matchesFilters, parametersOf, WAS_CONNECTED } from '../../index/filters.ts';
import { unreadableLines } from '../../index/ingest/files.ts';
import { findStoresWithoutRules } from '../../index/store-rules.ts';
import type { Stores } from '../../index/stores.ts';
import { findClient } from '../../model/clients/index.ts';
import type { Filters } from '../../model/filters.ts';
import { entryMatches } from '../filters.ts';
import type { HookStates, Lookups, ServerEntry } from '../lookups.ts';
import { selectFiltered } from '../queries.ts';
import type { Coverage } from './shape.ts';

interface Called {
  server_name: string;
  origin: string;
  gap: string | null;
  client: string | null;
  hit: number;
  by_hook: number;
  calls: number;
  call_id: string;
}

interface Connected {
  server_name: string;
  imported: number;
  source: string | null;
  store: string;
  listed: number;
  uncertain: number;
}

const sortedSet = (names: string[]) => [...new Set(names)].sort();
const namesOf = (rows: { server_name: string }[]) => sortedSet(rows.map(({ server_name }) => server_name));
const sortedNames = (servers: { name: string }[]) => sortedSet(servers.map(({ name }) => name));

/** The user's configs are read as they are now, and never for someone else's store. */
function readConfigured(stores: Stores, connected: Connected[], lookups: Lookups): ServerEntry[] | undefined {
  if (!stores.dirs.includes(stores.home)) return undefined;
  const files = sortedSet(
    connected.flatMap(({ source, store }) => (source && store === stores.home ? source : [])),
  );
  return lookups.readServerEntries(files);
}

/** Of someone else's machine, only the calls tell which clients have our hook. */
const hookStatesAmong = (called: Called[]): HookStates =>
  new Map(called.flatMap(({ client, by_hook }) => (by_hook && client ? [[client, 'registered']] : [])));

/** A server that no wrapper logs. */
type Unwrapped = Pick<ServerEntry, 'name' | 'hooked' | 'installCommand'>;

/** For a server that is known only from its calls, it all depends on whether their client has our hook. */
function unconfiguredOf({ server_name: name, client }: Called, states: HookStates): Unwrapped {
  const state = states.get(client ?? '');
  return {
    name,
    hooked: state === 'registered',
    installCommand: state === 'available' ? `mcp-attrib install --no-wrap --client ${client}` : undefined,
  };
}

const installSteps = (unlogged: Unwrapped[]): Coverage['install_steps'] =>
  [...groupBy(unlogged, ({ installCommand }) => installCommand)].flatMap(([command, servers]) =>
    command ? { command, servers: sortedNames(servers) } : [],
  );

/** A `--name` that differs from the entry's key is the user's choice, unless it is the key of another entry. */
function misnamedAmong(configured: ServerEntry[], loggedNames: string[]): Coverage['misnamed_servers'] {
  const enabled = configured.filter(({ disabled }) => !disabled);
  const taken = loggedNames.filter((logged) => enabled.some(({ name }) => name === logged));
  return taken.flatMap((logged_as) => {
    const copies = enabled.filter(({ name, loggedAs }) => loggedAs === logged_as && name !== logged_as);
    return sortedNames(copies).map((server_name) => ({ server_name, logged_as }));
  });
}

/** The gaps in what was seen, such as unwrapped servers and unknown tool lists. */
export function queryCoverage(index: Index, stores: Stores, filters: Filters, lookups: Lookups): Coverage {
  const called = selectFiltered<Called>(
    index,
    `SELECT server_name, origin, gap, client_id AS client, max(collides_with NOT NULL) AS hit, sum(calls) AS calls,
       max(call_id) AS call_id, max(sources LIKE '%hook%') AS by_hook
     FROM totals WHERE ${matchesFilters()} GROUP BY server_name, origin, gap, client_id`,
    filters,
  );
  const connected = index.all<Connected>(
    `SELECT server_name, imported, source, store, max(host_uncertain) AS uncertain,
       max(catalog_hash IN (SELECT catalog_hash FROM catalog_tools) AND (complete OR NOT imported)) AS listed
     FROM (SELECT DISTINCT server_name, imported, source, store, host_uncertain, catalog_hash, complete
       FROM connection_rows WHERE ${WAS_CONNECTED})
     GROUP BY server_name, imported, source, store`,
    parametersOf(filters),
  );
  const wrapped = connected.filter(({ imported }) => !imported);
  const wrappedNames = namesOf(wrapped);
  const listed = namesOf(connected.filter((server) => server.listed));
  const configured = readConfigured(stores, connected, lookups);
  const entriesOf = (server: string) =>
    configured?.filter(({ name, fromPlugin }) => name === server && !fromPlugin);
  const hookStates = configured ? lookups.readHookStates() : hookStatesAmong(called);
  const inConfigs = (configured ?? []).filter(
    (entry) => !entry.wrapped && !entry.disabled && !entry.fromPlugin && entryMatches(entry, filters),
  );
  // A server that `install` has just wrapped has had no wrapper running yet, and needs no second `install`.
  const onlyInCalls = called
    .filter(({ origin, gap }) => origin === 'transcript' && gap !== 'unresolved')
    .filter(
      ({ server_name: name }) =>
        !wrappedNames.includes(name) && !entriesOf(name)?.some((entry) => entry.wrapped),
    )
    .filter(({ server_name }) => !inConfigs.some(({ name }) => name === server_name))
    .map((row) => unconfiguredOf(row, hookStates));
  // Codex has a flag to run hooks that were never trusted, and then only the calls show that ours runs.
  const seenByHook = namesOf(called.filter(({ by_hook }) => by_hook));
  const unwrapped: Unwrapped[] = [
    ...inConfigs.map((entry) => ({
      ...entry,
      hooked: entry.hooked || (entry.awaitsTrust && seenByHook.includes(entry.name)),
    })),
    ...onlyInCalls,
  ];
  const unlogged = unwrapped.filter(({ hooked }) => !hooked);
  const countCalls = (rows: Called[]) => sumOf(rows, ({ calls }) => calls);
  const unresolved = called.filter(({ gap }) => gap === 'unresolved');

  return {
    unreadable_lines: unreadableLines(index),
    stores_without_rules: findStoresWithoutRules(stores),
    hooked_servers: sortedNames(unwrapped.filter(({ hooked }) => hooked)),
    unwrapped_servers: sortedNames(unlogged),
    unconfigured_servers: sortedNames(unlogged).filter((name) => entriesOf(name)?.length === 0),
    install_steps: installSteps(unlogged),
    misnamed_servers: misnamedAmong(configured ?? [], wrappedNames),
    unknown_catalogs: namesOf([...called, ...wrapped]).filter((name) => !listed.includes(name)),
    unresolved_servers: namesOf(unresolved).map((server_name) => {
      const rows = unresolved.filter((row) => row.server_name === server_name);
      const line = index.value<string>(
        'SELECT line FROM observations WHERE id = ?',
        rows[0]?.call_id,
      ) as string;
      return {
        server_name,
        candidates: asArray(parseRecord(line).candidates).map(String),
        calls: countCalls(rows),
      };
    }),
    unattributable_calls: countCalls(called.filter(({ gap }) => gap === 'unattributable')),
    uncertain_hosts: namesOf(wrapped.filter(({ uncertain }) => uncertain)),
    assumed_flat: sortedSet(
      called
        .filter(({ hit, client }) => hit && !findClient(client ?? undefined))
        .map(({ client }) => client ?? 'unnamed'),
    ),
  };
}
