// Entries that make their client refuse its whole config, by themselves or once they are merged.

import { listOf } from '../../base/wording.ts';
import { type ConfigSelection, unwrapCommandFor } from '../../configs/selection.ts';
import type { ConfiguredServer, Merge } from '../../configs/server.ts';
import type { Check } from './check.ts';

/** A key that the client does not take in this kind of entry. */
function refusedKey({ config, entry, launch }: ConfiguredServer): string | undefined {
  const { local = [], remote = [] } = config.layout.refuses ?? {};
  const refused = launch.words.length > 0 ? local : launch.url === undefined ? [] : remote;
  return refused.find((key) => entry.value[key] !== undefined);
}

/** Undefined if the client takes the entry wherever it is loaded. */
export function checkRefusal(
  server: ConfiguredServer,
  { options }: ConfigSelection,
): Pick<Check, 'status' | 'message' | 'fix'> | undefined {
  const alone: Merge[] = server.merged ? [] : [{ layers: [server], server }];
  for (const { layers, place, server: merged } of [...alone, ...server.merges]) {
    const key = refusedKey(merged);
    if (!key) continue;
    const others = layers.filter((layer) => layer !== server).map(({ source }) => source);
    const how = others.length > 0 ? `merged with the entry in ${listOf(others)}, ` : '';
    const [kind, transport] =
      merged.launch.words.length > 0 ? ['command', 'stdio'] : ['URL', 'streamable_http'];
    const wrapped = layers.find((layer) => layer.wrapped);
    return {
      status: 'problem',
      message: `${how}it has "${key}" beside a ${kind}. ${server.readers[0]?.title} then does not start${place ? ` in the ${place}` : ''}, and says "${key} is not supported for ${transport}"`,
      fix:
        wrapped && others.length > 0
          ? `Run: ${unwrapCommandFor(wrapped, options)}`
          : `Remove "${key}" or the ${kind}${others.length > 0 ? ', or give the entries different keys' : ''}.`,
    };
  }
  return undefined;
}
