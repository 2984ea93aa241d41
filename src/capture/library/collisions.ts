import { printable } from '../../base/printable.ts';
import { namingOf } from '../../model/clients/index.ts';
import { collisionsAmong, collisionsWithin } from '../../model/collision.ts';
import { fetchToolLists, type NamedServers } from './tool-lists.ts';

/** Tools that the client sees under one name: of several servers, or of one whose names it cuts or cleans. */
export interface NameCollision {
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

  constructor(readonly collisions: NameCollision[]) {
    const lines = collisions.map(({ name, servers, tools }) =>
      printable(
        servers.length > 1
          ? `  ${name} is on ${servers.join(' and ')}`
          : `  ${name} is ${tools.join(' and ')} on ${servers[0]}`,
      ),
    );
    const fix = 'Give each server a prefix: attribute(transport, { name, prefix }), or wrap --prefix.';
    super(['Tool names collide, so calls may reach the wrong server:', ...lines, fix].join('\n'));
  }
}

/** The collisions among named tool lists or connected clients. */
export async function findCollisions(
  servers: NamedServers,
  options: CollisionOptions = {},
): Promise<NameCollision[]> {
  const [lists, naming] = [await fetchToolLists(servers), namingOf(options.client)];
  return [...collisionsAmong(lists, naming), ...lists.flatMap((list) => collisionsWithin(list, naming))].map(
    ({ name, claims }) => ({
      name,
      servers: [...new Set(claims.map(({ server }) => server.name))],
      tools: [...new Set(claims.map(({ tool }) => tool.name))],
    }),
  );
}

/** Rejects with a `CollisionError` if any names collide. */
export async function assertNoCollisions(servers: NamedServers, options?: CollisionOptions): Promise<void> {
  const collisions = await findCollisions(servers, options);
  if (collisions.length > 0) throw new CollisionError(collisions);
}
