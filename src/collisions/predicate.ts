import type { Naming } from '../clients/client.ts';
import type { Tool } from '../record/catalog.ts';
import type { ServerInfo } from '../record/session.ts';

/** A server and the tools that its client is shown, under their own names. */
export interface Offering {
  name: string;
  prefix?: string;
  serverInfo?: ServerInfo;
  tools: Tool[];
}

export interface Claim {
  server: Offering;
  tool: Tool;
}

/** Tools of two or more servers that the client sees under one name. */
export interface Collision {
  name: string;
  claims: Claim[];
}

/** The name after our prefix and the client's own namespacing, sanitising and truncation. */
export const finalName = (naming: Naming, server: Omit<Offering, 'tools'>, tool: string) =>
  naming.toolName(server, (server.prefix ?? '') + tool);

/** Tools with equal keys are rivals: a model could take one for the other. */
export const rivalKey = (tool: string) => tool.toLowerCase().replace(/[\s_.:/-]/g, '');

/** The one definition of a collision. Two offerings of one name are copies of a server, not two servers. */
export function collisionsAmong(servers: Offering[], naming: Naming): Collision[] {
  const claimsByName = new Map<string, Claim[]>();
  for (const server of servers) {
    for (const tool of server.tools) {
      const name = finalName(naming, server, tool.name);
      const claims = claimsByName.get(name) ?? [];
      claims.push({ server, tool });
      claimsByName.set(name, claims);
    }
  }
  return [...claimsByName]
    .filter(([, claims]) => claims.some(({ server }) => server.name !== claims[0]?.server.name))
    .map(([name, claims]) => ({ name, claims }));
}
