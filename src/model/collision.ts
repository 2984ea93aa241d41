import { memoizeByName } from '../base/cache.ts';
import { type Group, groupBy } from '../base/collections.ts';
import type { Tool } from './catalog.ts';
import type { Namer, Naming } from './clients/client.ts';
import type { Server } from './server.ts';

export interface Claim {
  server: Server;
  tool: Tool;
}

/** Tools that the client sees under one name. */
export interface Collision {
  name: string;
  claims: Claim[];
}

/** The name after our prefix and the client's own namespacing, sanitising and truncation. */
export const finalName = (naming: Naming, server: Omit<Server, 'tools'>, tool: string) =>
  naming.toolName(server, (server.prefix ?? '') + tool);

/** Tools with equal keys are rivals: a model could take one for the other. */
export const rivalKey = memoizeByName((tool) => tool.toLowerCase().replace(/[\s_.:/-]/g, ''));

const toClaims = (servers: Server[]) =>
  servers.flatMap((server) => server.tools.map((tool): Claim => ({ server, tool })));

const differInServer = (a: Claim, b: Claim) => a.server.name !== b.server.name;

/** The tools of different servers to which `nameOf` gives one name. */
export function sharedNames(servers: Server[], nameOf: (claim: Claim) => string): Collision[] {
  return [...groupBy(toClaims(servers), nameOf)]
    .filter(([, claims]) => claims.some((claim) => differInServer(claim, claims[0])))
    .map(([name, claims]) => ({ name, claims }));
}

/** The groups of servers whose keys the client turns into one namespace, such as `my_kb` and `my.kb`. */
export function sharedNamespaces<S extends Server>(servers: S[], { namespace }: Naming): Group<S>[] {
  if (!namespace) return [];
  return [...groupBy(servers, namespace).values()].filter((group) =>
    group.some(({ name }) => name !== group[0].name),
  );
}

/** Names each tool of these servers as the model sees it, once the client has renamed those that clash. */
export function namerAmong(servers: Server[], naming: Naming): (claim: Claim) => string {
  const { nameOnClash, nameInSharedNamespace } = naming;
  const by = (toolName: Namer, { server, tool }: Claim) => finalName({ toolName }, server, tool.name);
  const sharing = new Set(nameInSharedNamespace && sharedNamespaces(servers, naming).flat());
  const firstName = (claim: Claim) =>
    by((sharing.has(claim.server) && nameInSharedNamespace) || naming.toolName, claim);
  if (!nameOnClash) return firstName;
  const clashing = new Set(
    [...groupBy(toClaims(servers), firstName)]
      .filter(([, [first, ...rest]]) =>
        rest.some((claim) => differInServer(claim, first) || claim.tool.name !== first.tool.name),
      )
      .map(([name]) => name),
  );
  return (claim) => {
    const name = firstName(claim);
    return clashing.has(name) ? by(nameOnClash, claim) : name;
  };
}

/**
 * The one definition of a collision between servers. Two servers of one name are copies of each other, and do not
 * collide. Tools that a client renames apart in the same way at every start only overlap. A number that it hands
 * out in order of arrival settles nothing, since the same name leads to another server after a restart.
 */
export const collisionsAmong = (servers: Server[], naming: Naming): Collision[] =>
  sharedNames(servers, namerAmong(servers, naming));

/** The collisions in which `own` has a part. */
export const collisionsWith = (own: Server, peers: Server[], naming: Naming): Collision[] =>
  collisionsAmong([own, ...peers], naming).filter(({ claims }) =>
    claims.some(({ server }) => server === own),
  );

/** The tools of one server that the client's cutting or sanitising gives one name. */
export const collisionsWithin = (server: Server, naming: Naming): Collision[] =>
  [...groupBy(toClaims([server]), namerAmong([server], naming))]
    .filter(([, claims]) => claims.some(({ tool }) => tool.name !== claims[0].tool.name))
    .map(([name, claims]) => ({ name, claims }));
