// Turns the tool lists of configured servers, or of a saved catalog, into the result of `scan`.

import type { Scanned } from '../../analysis/scan/finding.ts';
import { findingsIn, ranked } from '../../analysis/scan/index.ts';
import { distinct } from '../../base/collections.ts';
import { keyInSeveralScopes, keysTwiceIn } from '../../configs/duplicate-keys.ts';
import type { ProvidedServer } from '../../configs/provided/index.ts';
import { type ConfigSelection, isPicked } from '../../configs/selection.ts';
import { finalServer, type Server } from '../../configs/server.ts';
import { type Setup, setupsOf } from '../../configs/setups.ts';
import { unknownShapeIn } from '../../configs/unknown-shape.ts';
import { estimateTokens, type Tool } from '../../model/catalog.ts';
import type { Client } from '../../model/clients/client.ts';
import type { Offering } from '../../model/collision.ts';
import type { Finding } from '../../model/finding.ts';
import type { Listing } from '../listing/list.ts';
import { scannedOf, shownTools } from '../scan-input.ts';
import { canBeWrapped, installersFor } from './advice.ts';

export interface ScannedServer {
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
  provider?: ProvidedServer['provider'];
  /** For such a server, why its tools are not known or do not count. */
  note?: string;
}

export interface ScanResult {
  servers: ScannedServer[];
  findings: Finding[];
}

/** What the model is sent about each tool, roughly. */
function sizeOf(tools: Tool[] | undefined): Pick<ScannedServer, 'tools' | 'description_tokens'> {
  const sent = tools?.map(({ name, description, inputSchema }) =>
    JSON.stringify({ name, description, inputSchema }),
  );
  return {
    tools: sent?.length ?? null,
    description_tokens: sent ? estimateTokens(Buffer.byteLength(sent.join(''))) : null,
  };
}

/** The selection without the servers that `--server` and `--skip` leave out. */
function picked(selection: ConfigSelection): ConfigSelection {
  const isIn = ({ name }: Server) => isPicked(selection.options, name);
  return { ...selection, servers: selection.servers.filter(isIn), provided: selection.provided.filter(isIn) };
}

export const pickedSetups = (selection: ConfigSelection): Setup[] => setupsOf(picked(selection));

function rowOf(server: Server, { tools }: Listing, readers: Client[]): ScannedServer {
  const { name, source, prefix, filter } = finalServer(server);
  const clients = distinct(readers.map(({ id }) => id));
  return {
    name,
    ...sizeOf(tools && shownTools(tools, filter)),
    client: clients[0] as string,
    clients,
    source,
    prefix,
  };
}

/** The user cannot mend such a server's entry, so that it could not be listed is a note and no finding. */
function providedRow(server: ProvidedServer, listing: Listing = {}): ScannedServer {
  const { provider, hiddenBy, readers } = server;
  const note = hiddenBy
    ? `The client leaves it out, since ${hiddenBy.name} in ${hiddenBy.source} is the same server.`
    : listing.error && `Its tools could not be listed: ${listing.error}.`;
  return { ...rowOf(server, hiddenBy ? { tools: [] } : listing, readers), provider, note };
}

function unreachable({ name }: Server, { error, fix = '' }: Listing): Finding[] {
  const message = `The tools of ${name} could not be checked: ${error}.`;
  return error
    ? [{ kind: 'unreachable', severity: 'warning', servers: [name], tools: [], message, fix }]
    : [];
}

export function judgeConfigs(
  selection: ConfigSelection,
  setups: Setup[],
  listings: Map<Server, Listing>,
): ScanResult {
  const { options, configs } = selection;
  const listingOf = (server: Server) => listings.get(server) ?? {};
  const configured = distinct(setups.flatMap(({ servers }) => servers));
  const readersOf = (server: Server) =>
    setups.flatMap(({ client, servers }) => (servers.includes(server) ? client : []));
  const installerOf = installersFor(selection, listings);

  const findingsOf = (setup: Setup) => {
    const entries = new Map(
      setup.servers.map((server): [Scanned, Server] => [
        { ...scannedOf(server, listingOf(server)), unwrappable: !canBeWrapped(server, selection) },
        server,
      ]),
    );
    const provided = setup.provided.map((server) => ({
      ...scannedOf(server, listingOf(server)),
      unwrappable: true,
      provided: true,
    }));
    const installer = installerOf(setup, entries);
    return [
      ...findingsIn({ client: setup.client, installer, servers: [...entries.keys(), ...provided] }),
      ...setup.repeated.map(keyInSeveralScopes),
    ];
  };

  return {
    servers: [
      ...configured.map((server) => ({
        ...rowOf(server, listingOf(server), readersOf(server)),
        error: listingOf(server).error,
      })),
      ...picked(selection).provided.map((server) => providedRow(server, listings.get(server))),
    ],
    findings: ranked([
      ...configs
        .flatMap(keysTwiceIn)
        .filter(({ servers }) => servers.every((name) => isPicked(options, name))),
      ...configs.flatMap(unknownShapeIn),
      ...configured.flatMap((server) => unreachable(server, listingOf(server))),
      ...setups.flatMap(findingsOf),
    ]),
  };
}

export function judgeCatalogs(client: Client, offerings: Offering[]): ScanResult {
  const servers = offerings.map((server) => ({ ...server, wantedPrefix: server.prefix }));
  return {
    servers: servers.map(({ name, tools, prefix }) => ({
      name,
      ...sizeOf(tools),
      client: client.id,
      clients: [client.id],
      prefix,
    })),
    findings: ranked(findingsIn({ client, servers })),
  };
}
