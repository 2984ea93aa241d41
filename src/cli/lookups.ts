// A report reads only the index. What else it needs, from configs and transcripts, is looked up here.
import { existsSync } from 'node:fs';
import { distinct } from '../base/collections.ts';
import { readPrompt } from '../capture/transcripts/prompt.ts';
import { clientsReading, discoverConfigs } from '../configs/discover.ts';
import { commandFor } from '../configs/selection.ts';
import { findClient } from '../model/clients/index.ts';
import type { Listing, Lookups, ServerSource } from '../reports/lookups.ts';
import { readHookStates, readServerEntries } from '../setup/coverage.ts';
import { readChangedConfigs } from '../setup/install/backups.ts';
import { loadCatalog } from '../store/catalogs.ts';
import { knownServers } from '../store/known-servers.ts';
import { readLastScan } from '../store/last-scan.ts';
import { readProtectedServers } from '../store/rules-file.ts';

/** The command names the servers' configs only if a plain `scan` in this folder would miss one. */
function findScanCommand(servers: ServerSource[], store: string): string {
  // A plain log names no config, and its collisions were found with the servers of the last scan.
  const scanned = servers.some(({ source }) => !source) ? readLastScan(store) : [];
  const sourceOf = ({ server_name, source }: ServerSource) =>
    source ?? scanned.find((server) => server.server_name === server_name)?.source ?? [];
  const config = distinct(servers.flatMap(sourceOf)).filter(existsSync);
  const found = config.length > 0 ? discoverConfigs(process.cwd()) : [];
  if (config.every((file) => found.includes(file))) return commandFor({}, 'scan');
  const [client, ...others] = distinct(servers.map(({ client_id }) => findClient(client_id ?? undefined)));
  const isImplied = client && config.every((file) => clientsReading(file)[0] === client);
  return commandFor({ config, client: isImplied || others.length > 0 ? undefined : client?.id }, 'scan');
}

const readListings = (store: string): Listing[] =>
  [...knownServers(store), ...readLastScan(store)].map(({ server_name, source, catalog_hash }) => ({
    server_name,
    source,
    readTools: () => loadCatalog(store, catalog_hash),
  }));

export const lookups: Lookups = {
  readListings,
  readProtectedServers,
  readServerEntries,
  readHookStates,
  readChangedConfigs,
  findScanCommand,
  readPrompt,
};
