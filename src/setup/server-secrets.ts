// The secrets of the user's config entries, for masking calls that are already in a store.
import { groupBy } from '../base/collections.ts';
import { loadConfigs } from '../configs/configured.ts';
import { knownServers } from '../store/known-servers.ts';
import type { ServerSecrets } from '../store/scrubbing.ts';

/** From the configs that are found from here, and from those whose servers have run with this store. */
export function readServerSecrets(store: string): ServerSecrets {
  const files = [...new Set(knownServers(store).flatMap(({ source }) => source ?? []))];
  const byName = groupBy([...loadConfigs().servers, ...loadConfigs({ files }).servers], ({ name }) => name);
  return new Map(
    [...byName].map(([name, entries]) => [name, [...new Set(entries.flatMap(({ secrets }) => secrets))]]),
  );
}
