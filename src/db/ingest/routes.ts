import { findClient } from '../../clients/index.ts';
import type { Connection } from '../connection.ts';

export interface Route {
  route: number;
  store: string;
  server_name: string;
  tool_name: string;
  client: string | null;
  client_id: string | null;
  project: string | null;
  /** Why the call cannot be judged: its server is `unresolved`, or it is `unattributable` to a tool. */
  gap: string | null;
}

/** An optional field of a line that anyone may have written. */
export const text = (value: unknown) => (typeof value === 'string' ? value : null);

export const clientIdOf = (client: string | null) => findClient(client ?? undefined)?.id ?? client;

export class Routes {
  private readonly known = new Map<string, number>();

  constructor(private readonly index: Connection) {}

  idOf(route: Omit<Route, 'route'>): number {
    const { store, server_name, tool_name, client, client_id, project, gap } = route;
    const key = `${tool_name}\n${server_name}\n${client}\n${client_id}\n${project}\n${gap}\n${store}`;
    let id = this.known.get(key);
    if (id === undefined) {
      id = this.index.value<number>(
        `INSERT INTO routes VALUES (NULL, :key, :store, :server_name, :tool_name, :client, :client_id, :project, :gap)
         ON CONFLICT DO UPDATE SET key = key RETURNING route`,
        { ...route, key, client_id: client_id ?? clientIdOf(client) },
      ) as number;
      this.known.set(key, id);
    }
    return id;
  }
}
