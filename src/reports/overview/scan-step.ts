// The `scan` command that spells out the cure for a collision in the log. Only `scan` can tell which cure works.
import { existsSync } from 'node:fs';
import { distinct } from '../../base/collections.ts';
import { clientsReading, discoverConfigs } from '../../configs/discover.ts';
import { commandFor } from '../../configs/selection.ts';
import type { Presence } from '../../index/ingest/sessions.ts';
import { findClient } from '../../model/clients/index.ts';

/** It names the servers' configs only if a plain `scan` in this folder would miss one. */
export function findScanCommand(servers: Presence[]): string {
  const config = distinct(servers.flatMap(({ source }) => source ?? [])).filter(existsSync);
  const found = config.length > 0 ? discoverConfigs(process.cwd()) : [];
  if (config.every((file) => found.includes(file))) return commandFor({}, 'scan');
  const [client, ...others] = distinct(servers.map(({ client_id }) => findClient(client_id ?? undefined)));
  const isImplied = client && config.every((file) => clientsReading(file)[0] === client);
  return commandFor({ config, client: isImplied || others.length > 0 ? undefined : client?.id }, 'scan');
}
