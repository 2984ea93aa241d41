// Runs an import: from the paths that the user named to sources, from those to files, and each file through the
// importer, all under one lock.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { errorCode, errorMessage, UserError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { progressBar } from '../../base/progress.ts';
import { readCatalogFile } from '../../configs/catalog-file.ts';
import { configuredServers } from '../../configs/configured.ts';
import { currentMachine, existingFiles } from '../../configs/discover.ts';
import type { ImportSummary } from '../../model/import-summary.ts';
import { saveCatalog } from '../../store/catalogs.ts';
import { privateFile } from '../../store/paths.ts';
import { withTranscript } from './files/open.ts';
import { skim } from './files/skim.ts';
import type { TranscriptLocation } from './format.ts';
import { formats } from './formats/index.ts';
import { Importer, StoreError } from './importer.ts';
import { discardLedger, type ImportLedger, isDamage, withLedger } from './ledger/ledger.ts';
import {
  findFiles,
  type Imports,
  readImports,
  type Source,
  type SourceFile,
  saveImports,
} from './sources.ts';
import { emptySummary } from './summary.ts';

export const usualLocations = (): (TranscriptLocation & { title: string })[] =>
  formats.flatMap(
    ({ locations, title }) => locations?.(currentMachine()).map((location) => ({ title, ...location })) ?? [],
  );

function checkedPath(path: string, store: string): Pick<Source, 'path'> {
  if (!existsSync(path))
    throw new UserError(`${path} does not exist. Name a transcript or a folder of them.`);
  const stats = statSync(path);
  if (!stats.isFile() && !stats.isDirectory())
    throw new UserError(`${path} is not a file. Save it to one first.`);
  if (existsSync(store) && (realpathSync(path) + sep).startsWith(realpathSync(store) + sep)) {
    throw new UserError(`${path} is part of the store, so its calls are counted already.`);
  }
  return { path: resolve(path) };
}

function storeCatalogs(file: string, store: string): Source['catalogs'] {
  const secrets = configuredServers().flatMap((server) => server.secrets);
  return readCatalogFile(file).map(({ name, tools, prefix }) => ({
    name,
    prefix,
    catalog: saveCatalog(store, tools, secrets),
  }));
}

/** The sources for the arguments of `import`. With no paths, they are the clients' own folders. */
export function prepareSources(paths: string[], catalog: string | undefined, store: string): Source[] {
  const usual = () =>
    usualLocations().flatMap(({ path, pattern, depth }) =>
      existingFiles(path).map((path) => ({ path, pattern: pattern?.source, depth })),
    );
  const locations = paths.length > 0 ? paths.map((path) => checkedPath(path, store)) : usual();
  const catalogs = catalog === undefined ? undefined : storeCatalogs(catalog, store);
  return locations.map((location) => ({ ...location, cwd: process.cwd(), catalogs }));
}

export const withImportLock = <T>(store: string, work: (imports: Imports) => T) =>
  withLock(privateFile(store, 'import', 'lock'), () => work(readImports(store)));

function unreadFile(file: string, error: unknown) {
  if (error instanceof UserError) return { file, reason: error.message };
  if (errorCode(error) === 'EACCES')
    return { file, reason: 'it may not be read. Check its owner and permissions.' };
  return { file, reason: `it cannot be read (${errorMessage(error)}).` };
}

// Older files are read first. A call that a fork copied with its time then stays with the parent conversation.
const createdAt = ({ stats }: SourceFile) => Math.min(stats.birthtimeMs || stats.mtimeMs, stats.mtimeMs);

/** A file that has a stamp is read on from where it was left. */
function importFiles(
  store: string,
  files: SourceFile[],
  imports: Imports,
  ledger: ImportLedger,
): ImportSummary {
  const summary = emptySummary();
  const importer = new Importer(store, ledger, summary);
  const bar = progressBar();
  const total = files.reduce((sum, { stats }) => sum + stats.size, 0);
  let done = 0;
  try {
    const queue = files.toSorted((a, b) => createdAt(a) - createdAt(b));
    for (const [at, found] of queue.entries()) {
      const { file, source, stamp, stats } = found;
      const show = (offset: number) =>
        bar.update('Reading transcripts', (done + Math.min(offset, stats.size)) / total);
      show(0);
      try {
        const isPostponed = withTranscript(file, (transcript) => {
          // A format that repeats another's calls goes to the end of the queue, so that the fuller one is known.
          if (transcript.format.copyOf && at < files.length) return true;
          importer.import(
            { transcript: skim(transcript) ?? transcript, source, isRefresh: file in imports.stamps },
            show,
          );
          return false;
        });
        if (isPostponed) {
          queue.push(found);
          continue;
        }
      } catch (error) {
        if (error instanceof StoreError) throw error.cause;
        summary.unread_files.push(unreadFile(file, error));
      }
      imports.stamps[file] = [stamp, Date.now()];
      done += stats.size;
    }
  } finally {
    bar.done();
  }
  // The stamps say that these files are done, so the ledger is saved before them.
  ledger.commit();
  const stamps = Object.entries(imports.stamps).filter(([file]) => existsSync(file));
  saveImports(store, { ...imports, stamps: Object.fromEntries(stamps) });
  return summary;
}

function runImport(store: string, files: SourceFile[], imports: Imports): ImportSummary {
  const importAll = (ledger: ImportLedger) => {
    // Stored lines without fingerprints are first matched to their own transcripts, so that no new call is taken for one.
    if (ledger.needsRereading) {
      const upcoming = new Set(files.map(({ file }) => file));
      const isEarlier = ({ file }: SourceFile) => file in imports.stamps && !upcoming.has(file);
      importFiles(store, findFiles(imports.sources, store).filter(isEarlier), imports, ledger);
      ledger.set('state', 'reread', true);
      ledger.startNewRun();
    }
    return importFiles(store, files, imports, ledger);
  };
  try {
    return withLedger(store, importAll);
  } catch (error) {
    if (!isDamage(error)) throw error;
    discardLedger(store);
    return withLedger(store, importAll);
  }
}

/** Reads these sources whole, since configs and catalogs may now say more, and remembers them. */
export const importSources = (store: string, sources: Source[]): Promise<ImportSummary> =>
  withImportLock(store, (imports) => {
    const paths = new Set(sources.map(({ path }) => path));
    const catalogsOf = ({ path }: Source) => imports.sources.find((old) => old.path === path)?.catalogs;
    const added = sources.map((source) => ({ ...source, catalogs: source.catalogs ?? catalogsOf(source) }));
    imports.sources = [...added, ...imports.sources.filter(({ path }) => !paths.has(path))];
    const unread: ImportSummary['unread_files'] = [];
    const files = findFiles(added, store, (file, error) => unread.push(unreadFile(file, error)));
    // Saved first, so that the next command finishes an import that was cut short.
    for (const { file } of files) delete imports.stamps[file];
    saveImports(store, imports);
    const summary = runImport(store, files, imports);
    summary.unread_files.push(...unread);
    return summary;
  });

export const importChanges = (store: string, findChanges: (imports: Imports) => SourceFile[]) =>
  withImportLock(store, (imports) => runImport(store, findChanges(imports), imports));
