import { hash } from 'node:crypto';
import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { distinct } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { realPath } from '../base/files.ts';
import { shellWord } from '../base/printable.ts';
import { storeDir, storeOption } from '../base/store-dir.ts';
import { didYouMean } from '../base/suggest.ts';
import { keyFile } from '../store/hash-key.ts';

/** The stores that one command reads. */
export interface Stores {
  dirs: string[];
  /** What `--store` named, where that may be a folder of stores. */
  given?: string[];
  /** The user's own store. Labels are saved there, and nothing is ever written to any other. */
  home: string;
  indexFile: string;
}

const LOG_FOLDERS = ['calls', 'sessions', 'imported'];
/** What a store may hold before its first call. */
const SETUP_FILES = [
  'private',
  'catalogs',
  'attrib.db',
  'rules.json',
  'servers.json',
  'settings.json',
  'labels.jsonl',
];

function isSomeoneElses(dir: string): boolean {
  const stat = statSync(dir, { throwIfNoEntry: false });
  if (!stat || dir === realPath(storeDir())) return false;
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

const isStore = (dir: string) => holdsAny(dir, [...LOG_FOLDERS, ...SETUP_FILES]);

/** Hidden folders are left out, since clients keep folders of their own named sessions/ in them. */
const readVisibleNames = (dir: string) =>
  readdirSync(dir)
    .filter((name) => !name.startsWith('.'))
    .sort();

/** The stores at a path: the store that it is, or those directly inside it. Anything else is refused. */
function findStores(dir: string, isOnly: boolean): string[] {
  const refusal = (cause: string) =>
    new UserError(
      `${dir} is no store: ${cause} Give --store a folder that holds calls/, or a folder of such folders.`,
    );
  const stat = statSync(dir, { throwIfNoEntry: false });
  const isDefault = dir === realPath(storeDir());
  if (stat ? !stat.isDirectory() : !isDefault) {
    const beside = existsSync(dirname(dir))
      ? readdirSync(dirname(dir)).filter((name) => name !== basename(dir))
      : [];
    throw refusal(`there is no folder there.${didYouMean(basename(dir), beside)}`);
  }
  if (isDefault || holdsAny(dir, LOG_FOLDERS)) return [dir];
  const names = readVisibleNames(dir);
  const inside = names.map((name) => realPath(join(dir, name)));
  if (inside.some((member) => holdsAny(member, LOG_FOLDERS))) return inside.filter(isStore);
  // A single store gets the index written into it, which must not happen to a folder of other things.
  if (isOnly && !isStore(dir) && names.length > 0) throw refusal('it holds other files.');
  return [dir];
}

/** From the values of `--store`. */
export function resolveStores(options: string[] = []): Stores {
  const given = distinct(
    (options.length > 0 ? options : [undefined]).map((option) => realPath(storeDir(option))),
  );
  const dirs = distinct(given.flatMap((dir) => findStores(dir, given.length === 1)));
  const [first] = given as [string];
  if (dirs.length === 1 && dirs[0] === first && !isSomeoneElses(first))
    return { dirs, home: first, indexFile: join(first, 'attrib.db') };
  const home = realPath(storeDir());
  const indexFile = join(home, 'cache', `${hash('sha256', given.join('\n')).slice(0, 16)}.db`);
  return { dirs, given, home, indexFile };
}

/** For a command that changes a store, which it may do only in the user's own store. */
export function resolveOwnStore(option: string | undefined): Stores {
  const stores = resolveStores(option ? [option] : []);
  if (stores.dirs.every((dir) => dir === stores.home)) return stores;
  const [dir] = stores.given ?? stores.dirs;
  const what = dir === stores.dirs[0] ? "someone else's store" : 'a folder of stores';
  throw new UserError(`${dir} is ${what}, so nothing in it is changed.`);
}

/** The options that make a suggested command read the same stores, with a leading space. */
export const storeOptions = ({ dirs, given = dirs }: Stores) =>
  given.length === 1
    ? storeOption(given[0] as string)
    : given.map((dir) => ` --store ${shellWord(dir)}`).join('');
