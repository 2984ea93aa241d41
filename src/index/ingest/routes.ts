import { findClient } from '../../model/clients/index.ts';
import type { Index } from '../connection.ts';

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

const isSame = (a: Omit<Route, 'route'>, b: Omit<Route, 'route'>) =>
  a.project === b.project &&
  a.client === b.client &&
  a.client_id === b.client_id &&
  a.gap === b.gap &&
  a.store === b.store;

export class Routes {
  /** The route that each server's tool had last, which the next call nearly always has too. */
  private readonly latest = new Map<string, Map<string, Route>>();
  private readonly known = new Map<string, number>();

  constructor(private readonly index: Index) {}

  idOf(route: Omit<Route, 'route'>): number {
    const ofServer = this.latest.get(route.server_name) ?? new Map<string, Route>();
    const latest = ofServer.get(route.tool_name);
    if (latest && isSame(latest, route)) return latest.route;

    const key = Object.values(route).join('\0');
    const id = this.known.get(key) ?? this.insert(key, route);
    this.known.set(key, id);
    this.latest.set(route.server_name, ofServer.set(route.tool_name, { ...route, route: id }));
    return id;
  }

  private insert(key: string, route: Omit<Route, 'route'>): number {
    return this.index.value(
      `INSERT INTO routes VALUES (NULL, :key, :store, :server_name, :tool_name, :client, :client_id, :project, :gap)
       ON CONFLICT DO UPDATE SET key = key RETURNING route`,
      { ...route, key, client_id: route.client_id ?? clientIdOf(route.client) },
    ) as number;
  }
}
