// Turns the tool lists of configured servers, or of a saved catalog, into the result of `scan`.

import { findingsIn, ranked } from '../../analysis/scan/index.ts';
import type { ScannedServer } from '../../analysis/scan/input.ts';
import { distinct } from '../../base/collections.ts';
import { storeDir } from '../../base/store-dir.ts';
import {
  duplicateKeyFindings,
  entryLocation,
  keyInSeveralScopes,
  unknownShapeFindings,
} from '../../configs/findings.ts';
import type { PluginServer } from '../../configs/plugins/index.ts';
import { type ConfigSelection, isPicked } from '../../configs/selection.ts';
import { type ConfiguredServer, finalServer } from '../../configs/server.ts';
import { type ClientSetup, setupsOf } from '../../configs/setups.ts';
import { estimateToolTokens, filterTools, type Tool } from '../../model/catalog.ts';
import type { Client } from '../../model/clients/client.ts';
import type { Finding } from '../../model/finding.ts';
import type { Server } from '../../model/server.ts';
import { readProtectedServers } from '../../store/rules-file.ts';
import type { ListResult, ListResults } from '../listing/list.ts';
import { toScannedServer } from '../scan-input.ts';
import { canBeWrapped, installersFor } from './advice.ts';

/** One of the `servers` of `scan --json`. */
export interface ServerRow {
  name: string;
  /** Null, like the tokens, where they are not known. */
  tools: number | null;
  description_tokens: number | null;
  error?: string;
  /** The first of `clients`. */
  client: string;
  /** Each client that it was judged for. */
  clients: string[];
  source?: string;
  prefix?: string;
  /** The plugin, extension or connector that brings it. */
  provider?: PluginServer['provider'];
  /** For such a server, why its tools are not known or do not count. */
  note?: string;
}

export interface ScanResult {
  servers: ServerRow[];
  findings: Finding[];
}

const sizeOf = (tools: Tool[] | undefined) => ({
  tools: tools?.length ?? null,
  description_tokens: tools?.reduce((sum, tool) => sum + estimateToolTokens(tool), 0) ?? null,
});

/** The selection without the servers that `--server` and `--skip` leave out. */
function picked(selection: ConfigSelection): ConfigSelection {
  const isIn = ({ name }: ConfiguredServer) => isPicked(selection.options, name);
  return {
    ...selection,
    servers: selection.servers.filter(isIn),
    pluginServers: selection.pluginServers.filter(isIn),
  };
}

export const pickedSetups = (selection: ConfigSelection): ClientSetup[] => setupsOf(picked(selection));

function rowOf(server: ConfiguredServer, { tools }: ListResult, readers: Client[]): ServerRow {
  const { name, source, prefix, filter } = finalServer(server);
  const clients = distinct(readers.map(({ id }) => id));
  return {
    name,
    ...sizeOf(tools && filterTools(tools, filter).tools),
    client: clients[0] as string,
    clients,
    source,
    prefix,
  };
}

/** The user cannot mend such a server's entry, so that it could not be listed is a note and no finding. */
function pluginRow(server: PluginServer, listing: ListResult = {}): ServerRow {
  const { provider, hiddenBy, readers } = server;
  const note = hiddenBy
    ? `The client leaves it out, since ${hiddenBy.name} in ${hiddenBy.source} is the same server.`
    : listing.error && `Its tools could not be listed: ${listing.error}.`;
  return { ...rowOf(server, hiddenBy ? { tools: [] } : listing, readers), provider, note };
}

function unreachable(server: ConfiguredServer, { error, fix = '' }: ListResult): Finding[] {
  const { name } = server;
  const message = `The tools of ${name} could not be checked: ${error}.`;
  return error
    ? [
        {
          kind: 'unreachable',
          severity: 'warning',
          servers: [name],
          tools: [],
          message,
          fix,
          locations: [entryLocation(server)],
        },
      ]
    : [];
}

export function scanConfigs(
  selection: ConfigSelection,
  setups: ClientSetup[],
  listings: ListResults,
): ScanResult {
  const { options, configs } = selection;
  const listingOf = (server: ConfiguredServer) => listings.get(server) ?? {};
  const configured = distinct(setups.flatMap(({ servers }) => servers));
  const readersOf = (server: ConfiguredServer) =>
    setups.flatMap(({ client, servers }) => (servers.includes(server) ? client : []));
  const installerOf = installersFor(selection, listings);
  const protectedServers = readProtectedServers(storeDir(options.store));

  const findingsOf = (setup: ClientSetup) => {
    const entries = new Map(
      setup.servers.map((server): [ScannedServer, ConfiguredServer] => [
        {
          ...toScannedServer(server, listingOf(server)),
          location: entryLocation(server),
          unwrappable: !canBeWrapped(server, selection),
        },
        server,
      ]),
    );
    const pluginServers = setup.pluginServers.map((server) => ({
      ...toScannedServer(server, listingOf(server)),
      location: entryLocation(server),
      unwrappable: true,
      fromPlugin: true,
    }));
    const installer = installerOf(setup, entries);
    return [
      ...findingsIn({
        client: setup.client,
        installer,
        store: options.store,
        protectedServers,
        servers: [...entries.keys(), ...pluginServers],
      }),
      ...setup.repeated.map(keyInSeveralScopes),
    ];
  };

  return {
    servers: [
      ...configured.map((server) => ({
        ...rowOf(server, listingOf(server), readersOf(server)),
        error: listingOf(server).error,
      })),
      ...picked(selection).pluginServers.map((server) => pluginRow(server, listings.get(server))),
    ],
    findings: ranked([
      ...configs
        .flatMap(duplicateKeyFindings)
        .filter(({ servers }) => servers.every((name) => isPicked(options, name))),
      ...configs.flatMap(unknownShapeFindings),
      ...configured.flatMap((server) => unreachable(server, listingOf(server))),
      ...setups.flatMap(findingsOf),
    ]),
  };
}

export function judgeCatalogs(client: Client, saved: Server[], store?: string): ScanResult {
  const servers = saved.map((server) => ({ ...server, wantedPrefix: server.prefix }));
  return {
    servers: servers.map(({ name, tools, prefix }) => ({
      name,
      ...sizeOf(tools),
      client: client.id,
      clients: [client.id],
      prefix,
    })),
    findings: ranked(findingsIn({ client, servers, store })),
  };
}
