// Each wrapper and hook may name a store of its own, which is where its calls, settings and backups are.
import { distinct } from '../base/collections.ts';
import { storeDir } from '../base/store-dir.ts';
import { flagValue } from '../configs/launch.ts';
import { type ConfigSelection, selectedHooks } from '../configs/selection.ts';
import type { ConfiguredServer } from '../configs/server.ts';
import type { Client } from '../model/clients/client.ts';

/** The store that an entry's wrapper writes to. */
export const storeOf = ({ wrapping, env, expand }: ConfiguredServer, fallback: string) => {
  const own = flagValue(wrapping, '--store') ?? env.MCP_ATTRIB_STORE;
  return own ? storeDir(expand(own)) : fallback;
};

/** The command's own store, and those of the selected wrappers and hooks. */
export function storesInUse(selection: ConfigSelection): string[] {
  const store = storeDir(selection.options.store);
  return distinct([
    store,
    ...selection.servers.map((server) => storeOf(server, store)),
    ...selectedHooks(selection).flatMap(({ command }) => (command?.store ? storeDir(command.store) : [])),
  ]);
}

/** The store that a client's wrappers write to, if they agree. A project's file has no say in that. */
export function storeOfWrappers({ servers }: ConfigSelection, client: Client): string | undefined {
  const wrapped = servers.filter(
    ({ wrapped, config, readers }) => wrapped && !config.project && readers.includes(client),
  );
  const [store, ...others] = distinct(wrapped.map((server) => storeOf(server, storeDir())));
  return others.length === 0 ? store : undefined;
}
