import { namingOf } from '../clients/index.ts';
import { collisionsAmong } from '../collisions/predicate.ts';
import { printable } from '../record/printable.ts';
import { listsOf, type NamedServers } from './tool-lists.ts';

/** Tools of two or more servers that the client sees under one name. */
export interface Collision {
  /** The name as the client finally sees it. */
  name: string;
  servers: string[];
  /** The tools as their servers list them. They differ from `name` where the client renames them. */
  tools: string[];
}

export interface CollisionOptions {
  /** The client whose naming applies, as for `--client`. Default: one table of bare names. */
  client?: string;
}

export class CollisionError extends Error {
  override readonly name = 'CollisionError';

  constructor(readonly collisions: Collision[]) {
    const lines = collisions.map(({ name, servers }) =>
      printable(`  ${name} is on ${servers.join(' and ')}`),
    );
    const fix = 'Give each server a prefix: attribute(transport, { name, prefix }), or wrap --prefix.';
    super(['Tool names collide, so calls may reach the wrong server:', ...lines, fix].join('\n'));
  }
}

/** The collisions among named tool lists or connected clients. */
export async function findCollisions(
  servers: NamedServers,
  options: CollisionOptions = {},
): Promise<Collision[]> {
  return collisionsAmong(await listsOf(servers), namingOf(options.client)).map(({ name, claims }) => ({
    name,
    servers: [...new Set(claims.map(({ server }) => server.name))],
    tools: [...new Set(claims.map(({ tool }) => tool.name))],
  }));
}

/** Rejects with a `CollisionError` if any names collide. */
export async function assertNoCollisions(servers: NamedServers, options?: CollisionOptions): Promise<void> {
  const collisions = await findCollisions(servers, options);
  if (collisions.length > 0) throw new CollisionError(collisions);
}
