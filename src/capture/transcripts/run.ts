import { existsSync } from 'node:fs';
import { errorCode, errorMessage, UserError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { progressBar } from '../../base/progress.ts';
import { privateFile } from '../../store/paths.ts';
import { withTranscript } from './files/open.ts';
import { Importer, StoreError } from './importer.ts';
import { discardLedger, isDamage, withLedger } from './ledger.ts';
import {
  changedFiles,
  findFiles,
  type Imports,
  readImports,
  type Source,
  type SourceFile,
  saveImports,
} from './sources.ts';
import { ImportSummary } from './summary.ts';

export const withImportLock = <T>(store: string, work: (imports: Imports) => T) =>
  withLock(privateFile(store, 'import', 'lock'), () => work(readImports(store)));

function reasonOf(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (errorCode(error) === 'EACCES') return 'it may not be read. Check its owner and permissions.';
  return `it cannot be read (${errorMessage(error)}).`;
}

// A fork is made after its parent, and of two copies of a call with one time the first to be read stays.
const created = ({ stats }: SourceFile) => Math.min(stats.birthtimeMs || stats.mtimeMs, stats.mtimeMs);

/** A file that has a stamp is read on from where it was left. */
function readFiles(store: string, files: SourceFile[], imports: Imports): ImportSummary {
  const summary = new ImportSummary();
  const importer = new Importer(store, summary);
  const bar = progressBar();
  const total = files.reduce((sum, { stats }) => sum + stats.size, 0);
  let done = 0;
  try {
    importer.ledger.catchUp();
    const queue = files.toSorted((a, b) => created(a) - created(b));
    for (const [at, found] of queue.entries()) {
      const { file, source, stamp, stats } = found;
      const show = (offset: number) =>
        bar.update('Reading transcripts', (done + Math.min(offset, stats.size)) / total);
      show(0);
      try {
        const isPostponed = withTranscript(file, (transcript) => {
          // A format that repeats another's calls goes to the end of the queue, so that the fuller one is known.
          if (transcript.format.copyOf && at < files.length) return true;
          importer.read(transcript, source, file in imports.stamps, show);
          return false;
        });
        if (isPostponed) {
          queue.push(found);
          continue;
        }
      } catch (error) {
        if (error instanceof StoreError) throw error.cause;
        summary.unreadFiles.push({ file, reason: reasonOf(error) });
      }
      imports.stamps[file] = [stamp, Date.now()];
      done += stats.size;
    }
    importer.ledger.commit('now');
  } finally {
    bar.done();
    importer.ledger.close();
  }
  const stamps = Object.entries(imports.stamps).filter(([file]) => existsSync(file));
  saveImports(store, { ...imports, stamps: Object.fromEntries(stamps) });
  return summary;
}

/** Stored lines without fingerprints meet their own transcripts first, so that no new call is taken for one. */
function rereadIfNeeded(store: string, upcoming: SourceFile[], imports: Imports): void {
  if (!withLedger(store, (ledger) => ledger.needsRereading)) return;
  const skipped = new Set(upcoming.map(({ file }) => file));
  const known = findFiles(imports.sources, store).filter(
    ({ file }) => file in imports.stamps && !skipped.has(file),
  );
  readFiles(store, known, imports);
  withLedger(store, (ledger) => ledger.set('state', 'reread', true));
}

function read(store: string, files: SourceFile[], imports: Imports): ImportSummary {
  const readAll = () => {
    rereadIfNeeded(store, files, imports);
    return readFiles(store, files, imports);
  };
  try {
    return readAll();
  } catch (error) {
    if (!isDamage(error)) throw error;
    discardLedger(store);
    return readAll();
  }
}

/** Reads these sources whole, since configs and catalogs may now say more, and remembers them. */
export const importSources = (store: string, sources: Source[]): Promise<ImportSummary> =>
  withImportLock(store, (imports) => {
    const paths = new Set(sources.map(({ path }) => path));
    const catalogsOf = ({ path }: Source) => imports.sources.find((old) => old.path === path)?.catalogs;
    const added = sources.map((source) => ({ ...source, catalogs: source.catalogs ?? catalogsOf(source) }));
    imports.sources = [...added, ...imports.sources.filter(({ path }) => !paths.has(path))];
    const unread: ImportSummary['unreadFiles'] = [];
    const files = findFiles(added, store, (file, error) => unread.push({ file, reason: reasonOf(error) }));
    // Saved first, so that the next command finishes an import that was cut short.
    for (const { file } of files) delete imports.stamps[file];
    saveImports(store, imports);
    const summary = read(store, files, imports);
    summary.unreadFiles.push(...unread);
    return summary;
  });

export const importChanges = (store: string) =>
  withImportLock(store, (imports) => read(store, changedFiles(imports, store), imports));
