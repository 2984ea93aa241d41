import { hash } from 'node:crypto';
import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { shellWord } from '../base/printable.ts';
import { storeDir } from '../base/store-dir.ts';
import { warn } from '../base/warn.ts';
import { listOf } from '../base/wording.ts';
import { keyFile } from '../store/hash-key.ts';

/** The stores that one command reads. */
export interface Stores {
  dirs: string[];
  /** The user's own store. Labels are saved there, and nothing is ever written to any other. */
  home: string;
  indexFile: string;
}

const LOG_FOLDERS = ['calls', 'sessions', 'imported'];
/** What a store may hold before its first call. */
const SETUP_FILES = ['private', 'catalogs', 'attrib.db', 'rules.json', 'settings.json', 'labels.jsonl'];

const real = (dir: string) => (existsSync(dir) ? realpathSync(dir) : dir);

function isSomeoneElses(dir: string): boolean {
  const stat = statSync(dir, { throwIfNoEntry: false });
  if (!stat || dir === real(storeDir())) return false;
  try {
    accessSync(dir, constants.W_OK);
  } catch {
    return true;
  }
  // People share a store without its private folder, so a missing key marks a copy.
  const isSharedCopy = existsSync(join(dir, 'sessions')) && !existsSync(keyFile(dir));
  return isSharedCopy || stat.uid !== (process.getuid?.() ?? stat.uid);
}

const holdsAny = (dir: string, names: string[]) => names.some((name) => existsSync(join(dir, name)));

/** Refuses a path that is a file, a folder of stores, or one of several stores that is missing. */
function checkStore(dir: string, isOnly: boolean): void {
  const refusal = (cause: string) =>
    new UserError(
      `${dir} is no store: ${cause}. Give --store the folder that holds calls/, once for each store.`,
    );
  const stat = statSync(dir, { throwIfNoEntry: false });
  if (stat ? !stat.isDirectory() : !isOnly) throw refusal('there is no folder there');
  if (dir === real(storeDir()) || holdsAny(dir, LOG_FOLDERS)) return;
  if (!stat) warn(`${dir} does not exist yet, so it is taken for a new store.`);
  const names = stat ? readdirSync(dir) : [];
  const inside = names.filter((name) => holdsAny(join(dir, name), LOG_FOLDERS));
  if (inside.length > 0) throw refusal(`its stores are one level down, in ${listOf(inside, 3)}`);
  // A single store gets the index written into it, which must not happen to a folder of other things.
  if (isOnly && !holdsAny(dir, SETUP_FILES) && names.some((name) => !name.startsWith('.')))
    throw refusal('it holds other files');
}

/** From the values of `--store`. */
export function resolveStores(options: string[] = []): Stores {
  const dirs = [
    ...new Set((options.length > 0 ? options : [undefined]).map((option) => real(storeDir(option)))),
  ];
  for (const dir of dirs) checkStore(dir, dirs.length === 1);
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

/** The options that make a suggested command read the same stores, with a leading space. The default store needs none. */
export const storeOptions = ({ dirs }: Stores) =>
  dirs.every((dir) => dir === real(storeDir()))
    ? ''
    : dirs.map((dir) => ` --store ${shellWord(dir)}`).join('');
