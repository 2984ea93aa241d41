import { Cache } from '../../base/cache.ts';
import { findClient } from '../../model/clients/index.ts';
import type { CallTarget } from '../../model/observation.ts';
import type { Index } from '../connection.ts';

const clientIdOf = (client: string | null) => findClient(client ?? undefined)?.id ?? client;

const INSERT = `
  INSERT INTO call_targets
  VALUES (NULL, :key, :store, :server_name, :tool_name, :client, :client_id, :attribution_gap)
  ON CONFLICT DO UPDATE SET key = key RETURNING target`;

/** Gives each call target its number in the index. */
export class TargetIds {
  private readonly known = new Cache<number>(50_000);

  constructor(private readonly index: Index) {}

  of(target: CallTarget): number {
    const { store, server_name, tool_name, client, client_id, attribution_gap } = target;
    const key = [store, server_name, tool_name, client, client_id, attribution_gap].join('\0');
    return this.known.get(
      key,
      () =>
        this.index.value(INSERT, { ...target, key, client_id: client_id ?? clientIdOf(client) }) as number,
    );
  }
}
