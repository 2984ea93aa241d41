import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../base/lock.ts';
import { removeIndex } from './index-file.ts';
import { indexLock } from './read.ts';
import type { Stores } from './stores.ts';

/**
 * Removes every index that has lines of the user's store, and runs `work` before any can be built again. The indexes
 * go first, so that a kill leaves none that holds what the log no longer does.
 */
export function withIndexesRemoved(stores: Stores, work: () => void): Promise<void> {
  return withLock(indexLock(stores), () => {
    for (const file of [stores.indexFile, `${stores.indexFile}.new`]) removeIndex(file);
    // These are of several stores read as one.
    const cache = join(stores.home, 'cache');
    if (!existsSync(cache)) return work();
    return withLock(indexLock({ ...stores, indexFile: join(cache, 'any.db') }), () => {
      for (const name of readdirSync(cache).filter((one) => /\.db(?:$|[.-])/.test(one)))
        removeIndex(join(cache, name));
      work();
    });
  });
}
