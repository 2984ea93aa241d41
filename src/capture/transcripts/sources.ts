// The files and folders that were imported. Every reading command loads this, so it imports none of the formats.
import { type Dirent, existsSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { errorCode, errorMessage, UserError } from '../../base/errors.ts';
import { replaceFile } from '../../base/files.ts';
import { privateFile } from '../../store/paths.ts';

export interface Source {
  path: string;
  /** In a client's own folder, the paths below it that are transcripts. */
  pattern?: string;
  /** How many levels of folders to look down. All of them, if absent. */
  depth?: number;
  /** Where `import` ran, for transcripts that name no project. */
  cwd: string;
  /** Only these are read, from a file that holds others too. */
  conversations?: string[];
  /** From `--catalog`: each server with the hash of its tools. */
  catalogs?: { name: string; catalog: string; prefix?: string }[];
}

export interface Imports {
  /** The latest first. */
  sources: Source[];
  /** For each file, its stamp when it was last read, and the time of that reading. */
  stamps: Record<string, [string, number]>;
}

export interface SourceFile {
  file: string;
  source: Source;
  stamp: string;
  stats: Stats;
}

const NEVER_TRANSCRIPTS =
  /^(?:node_modules|\.git|\.mcp-attrib|\.DS_Store|\.project_root)$|-(?:wal|shm|journal)$/;
const DATABASE = /\.(?:db|sqlite3?)$/;

const sourcesFile = (store: string) => privateFile(store, 'import', 'sources.json');

/** Users edit this file. One that cannot be read is never taken for empty, or the next import would replace it. */
export function readImports(store: string): Imports {
  const file = sourcesFile(store);
  if (!existsSync(file)) return { sources: [], stamps: {} };
  try {
    const { sources = [], stamps = {} }: Partial<Imports> = JSON.parse(readFileSync(file, 'utf8').trim());
    if (!sources.every(({ path, cwd }) => path && cwd)) throw new Error('a source needs "path" and "cwd"');
    return { sources, stamps };
  } catch (error) {
    throw new UserError(
      `Cannot use ${file}: ${errorMessage(error)}. Mend it, or delete it and import again.`,
    );
  }
}

export const saveImports = (store: string, imports: Imports) =>
  replaceFile(sourcesFile(store), `${JSON.stringify(imports, null, 2)}\n`);

const isDatabase = (file: string) => DATABASE.test(file);

/** Changes whenever the file does. A database's latest changes are in its write-ahead log. */
export function readStamp(file: string, stats = statSync(file)): string {
  const log = isDatabase(file) ? statSync(`${file}-wal`, { throwIfNoEntry: false }) : undefined;
  return [stats, log]
    .map((one) => (one ? `${one.size} ${one.ctimeMs} ${one.mtimeMs}` : ''))
    .join(' ')
    .trim();
}

type OnError = (file: string, error: unknown) => void;

function* walk(folder: string, store: string, onError: OnError, depth = Infinity): Generator<string> {
  let entries: Dirent[] = [];
  try {
    if (folder !== store) entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    onError(folder, error);
  }
  for (const entry of entries) {
    if (NEVER_TRANSCRIPTS.test(entry.name)) continue;
    if (!entry.isDirectory()) yield join(folder, entry.name);
    else if (depth > 1) yield* walk(join(folder, entry.name), store, onError, depth - 1);
  }
}

/** The files that the sources hold now. One that is in several belongs to the latest that has a catalog. */
export function findFiles(sources: Source[], store: string, onError: OnError = () => {}): SourceFile[] {
  const found = new Map<string, SourceFile>();
  const statOf = (file: string) => {
    try {
      return statSync(file);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') onError(file, error);
      return undefined;
    }
  };
  for (const source of sources) {
    const pattern = new RegExp(source.pattern ?? '');
    for (const file of statOf(source.path)?.isDirectory()
      ? walk(source.path, store, onError, source.depth)
      : [source.path]) {
      const earlier = found.get(file);
      if (earlier && !earlier.source.catalogs && source.catalogs) earlier.source = source;
      if (earlier || !pattern.test(file.slice(source.path.length).replaceAll(sep, '/'))) continue;
      const stats = statOf(file);
      if (stats?.isFile()) found.set(file, { file, source, stats, stamp: readStamp(file, stats) });
    }
  }
  return [...found.values()];
}

// A database is copied to be read, which is too much to do every few seconds for a big one.
const BIG_DATABASE_BYTES = 50 << 20;
const BIG_DATABASE_REST_MS = 60_000;

export function findChangedFiles({ sources, stamps }: Imports, store: string): SourceFile[] {
  return findFiles(sources, store).filter(({ file, stamp, stats }) => {
    const [last, readAt = 0] = stamps[file] ?? [];
    const isResting =
      isDatabase(file) &&
      stats.size > BIG_DATABASE_BYTES &&
      Math.abs(Date.now() - readAt) < BIG_DATABASE_REST_MS;
    return stamp !== last && !isResting;
  });
}
