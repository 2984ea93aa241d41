import { hash } from 'node:crypto';
import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { storeDir } from '../base/store-dir.ts';
import { warn } from '../base/warn.ts';
import { keyFile } from '../store/hash-key.ts';

/** The stores that one command reads. */
export interface Stores {
  dirs: string[];
  /** The reader's own store. It takes labels, and nothing is ever written to any other. */
  home: string;
  indexFile: string;
}

const real = (dir: string) => (existsSync(dir) ? realpathSync(dir) : dir);

function isSomeoneElses(dir: string): boolean {
  const stat = statSync(dir, { throwIfNoEntry: false });
  if (!stat || dir === real(storeDir())) return false;
  try {
    accessSync(dir, constants.W_OK);
  } catch {
    return true;
  }
  // A store is shared without its private folder.
  const isSharedCopy = existsSync(join(dir, 'sessions')) && !existsSync(keyFile(dir));
  return isSharedCopy || stat.uid !== (process.getuid?.() ?? stat.uid);
}

/** From the values of `--store`. */
export function resolveStores(options: string[] = []): Stores {
  const dirs = [
    ...new Set((options.length > 0 ? options : [undefined]).map((option) => real(storeDir(option)))),
  ];
  for (const dir of dirs) {
    const stat = statSync(dir, { throwIfNoEntry: false });
    if (stat ? !stat.isDirectory() : dirs.length > 1) {
      throw new UserError(
        `${dir} is no store: there is no folder there. Give --store the folder that holds calls/.`,
      );
    }
    if (!stat && dir !== storeDir()) warn(`${dir} does not exist yet, so it is taken for a new store.`);
  }
  const [only] = dirs;
  if (only && dirs.length === 1 && !isSomeoneElses(only))
    return { dirs, home: only, indexFile: join(only, 'attrib.db') };
  const home = real(storeDir());
  return { dirs, home, indexFile: join(home, 'cache', `${hash('sha256', dirs.join('\n')).slice(0, 16)}.db`) };
}

/** For a command that removes something, which it may do only in the user's own store. */
export function resolveOwnStore(option: string | undefined): Stores {
  const stores = resolveStores(option ? [option] : []);
  if (stores.dirs.includes(stores.home)) return stores;
  throw new UserError(`${stores.dirs[0]} is someone else's store, so nothing is removed from it.`);
}
