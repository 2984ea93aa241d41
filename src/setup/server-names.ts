import { configuredServers } from '../configs/configured.ts';
import { flagValue } from '../configs/launch.ts';
import type { ConfigSelection } from '../configs/selection.ts';
import { clients } from '../model/clients/index.ts';
import { readServerNames as readHookedNames } from '../store/hooks.ts';
import { knownServers } from '../store/known-servers.ts';
import { readSessionFacts } from './listing/stored.ts';

/** The servers in the configs, and those that the store has seen elsewhere: in code, in a transcript or in another file. */
export function readServerNames(
  { servers, pluginServers, configs, cwd }: ConfigSelection,
  store: string,
): string[] {
  const read = new Set(configs.map(({ path }) => path));
  const names = new Set(
    [...servers, ...pluginServers, ...configuredServers({ cwd })].flatMap(({ name, wrapping }) => [
      name,
      flagValue(wrapping, '--name') ?? name,
    ]),
  );
  for (const seen of [knownServers(store), readSessionFacts(store)]) {
    for (const fact of seen) {
      const isRemoved = 'source' in fact && fact.source !== undefined && read.has(fact.source);
      if (!isRemoved) names.add(fact.server_name);
    }
  }
  const hooked = clients.flatMap(({ id }) => readHookedNames(store, id));
  return [...new Set([...names, ...hooked])].sort();
}
