import type { Client } from '../clients/client.ts';
import type { Finding } from '../collisions/findings/finding.ts';
import { findingsIn, ranked } from '../collisions/findings/index.ts';
import type { Offering } from '../collisions/predicate.ts';
import { estimateTokens, type Tool } from '../record/catalog.ts';
import { keyInSeveralScopes, keysTwiceIn } from './duplicate-keys.ts';
import type { Listing } from './listing/list.ts';
import { scannedOf, shownTools } from './scene.ts';
import { commandFor, isPicked, type Selection } from './selection.ts';
import type { Server } from './server.ts';
import { type Setup, setupsOf } from './setups.ts';

export interface ScannedServer {
  name: string;
  /** Null, like the tokens, where they are not known. */
  tools: number | null;
  description_tokens: number | null;
  error?: string;
  client: string;
  source?: string;
  prefix?: string;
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

export const pickedSetups = (selection: Selection): Setup[] =>
  setupsOf({
    ...selection,
    servers: selection.servers.filter(({ name }) => isPicked(selection.options, name)),
  });

export function judgeConfigs(
  selection: Selection,
  setups: Setup[],
  listings: Map<Server, Listing>,
): ScanResult {
  const { options, configs } = selection;
  const install = (words: string) => commandFor(options, `install ${words}`);
  const servers = [...listings].map(([server, { tools, error }]) => {
    const { name, source, prefix, filter } = server;
    const client = setups.find((setup) => setup.servers.includes(server))?.client.id as string;
    return { name, ...sizeOf(tools && shownTools(tools, filter)), error, client, source, prefix };
  });
  const unreachable = [...listings].flatMap(([server, { error, fix = '' }]): Finding[] => {
    const message = `The tools of ${server.name} could not be checked: ${error}.`;
    return error
      ? [{ kind: 'unreachable', severity: 'warning', servers: [server.name], tools: [], message, fix }]
      : [];
  });
  const findings = [
    ...configs.flatMap(keysTwiceIn).filter(({ servers }) => servers.every((name) => isPicked(options, name))),
    ...unreachable,
    ...setups.flatMap(({ client, servers, repeated }) => [
      ...findingsIn({
        client,
        install,
        servers: servers.map((server) => scannedOf(server, listings.get(server))),
      }),
      ...repeated.map(keyInSeveralScopes),
    ]),
  ];
  return { servers, findings: ranked(findings) };
}

export function judgeCatalogs(client: Client, offerings: Offering[]): ScanResult {
  const servers = offerings.map((server) => ({ ...server, wantedPrefix: server.prefix }));
  return {
    servers: servers.map(({ name, tools, prefix }) => ({
      name,
      ...sizeOf(tools),
      client: client.id,
      prefix,
    })),
    findings: ranked(findingsIn({ client, servers })),
  };
}
