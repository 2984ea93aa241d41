import type { Naming } from '../clients/client.ts';
import type { Tool } from '../record/catalog.ts';
import { remembered } from '../record/remember.ts';
import type { ServerInfo } from '../record/session.ts';
import { groupBy } from './group-by.ts';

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
export const rivalKey = remembered((tool) => tool.toLowerCase().replace(/[\s_.:/-]/g, ''));

/** The tools of different servers to which `nameOf` gives one name. */
export function sharedNames(servers: Offering[], nameOf: (claim: Claim) => string): Collision[] {
  const claims = servers.flatMap((server) => server.tools.map((tool) => ({ server, tool })));
  return [...groupBy(claims, nameOf)]
    .filter(([, claims]) => claims.some(({ server }) => server.name !== claims[0].server.name))
    .map(([name, claims]) => ({ name, claims }));
}

/**
 * The one definition of a collision. Two offerings of one name are copies of a server, not two servers.
 * Tools that a client renames apart in the same way at every start only overlap. A number that it hands out
 * in order of arrival settles nothing, since the same name leads to another server after a restart.
 */
export function collisionsAmong(servers: Offering[], naming: Naming): Collision[] {
  const firstName = ({ server, tool }: Claim) => finalName(naming, server, tool.name);
  const clashes = sharedNames(servers, firstName);
  const { nameOnClash } = naming;
  if (!nameOnClash || clashes.length === 0) return clashes;
  const clashing = new Set(clashes.map(({ name }) => name));
  return sharedNames(servers, (claim) => {
    const name = firstName(claim);
    return clashing.has(name) ? finalName({ toolName: nameOnClash }, claim.server, claim.tool.name) : name;
  });
}
