import { hash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { isObject, tryParseJson } from '../../base/json.ts';
import { type Line, readFileLines } from '../../base/lines.ts';
import type { Progress } from '../../base/progress.ts';
import { canonicalTime } from '../../base/times.ts';
import { parseJudgement } from '../../model/judgement.ts';
import { parseLabelFact } from '../../model/label.ts';
import { labelsFile } from '../../store/labels.ts';
import { dailyFiles } from '../../store/paths.ts';
import { witnessFile } from '../../store/witnesses.ts';
import { type Index, OutdatedIndex } from '../connection.ts';
import type { Stores } from '../stores.ts';
import type { LineReader } from './line-reader.ts';
import { observationReader } from './observations.ts';
import { sessionReader } from './sessions.ts';
import { TargetIds } from './targets.ts';
import { loadRenamer } from './true-names.ts';

const labelReader = (index: Index): LineReader => ({
  read(line) {
    const fact = parseLabelFact(line);
    const ts = canonicalTime(fact?.ts);
    if (!fact || !ts) return false;
    const { id, via = 'choice', label, meant = null } = fact;
    index.run('REPLACE INTO labels VALUES (?, ?, ?, ?, ?)', [id, via, label, meant, ts]);
    index.run('INSERT OR IGNORE INTO verdict_queue SELECT call FROM observations WHERE id = ?', id);
    return true;
  },
});

const SAVE_IF_LATEST = `
  INSERT INTO judgements VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
  SET (verdict, meant, why, ts) = (excluded.verdict, excluded.meant, excluded.why, excluded.ts) WHERE excluded.ts >= ts`;

const judgementReader = (index: Index): LineReader => ({
  read(line) {
    const fact = parseJudgement(line);
    const ts = canonicalTime(fact?.ts);
    if (!fact || !ts) return false;
    index.run(SAVE_IF_LATEST, [fact.id, fact.verdict, fact.meant, fact.why, ts]);
    index.run('INSERT OR IGNORE INTO verdict_queue SELECT call FROM observations WHERE id = ?', fact.id);
    return true;
  },
});

const CALL_FOLDERS = ['calls', 'imported'] as const;
const BYTES_PER_COMMIT = 8 << 20;
const FINGERPRINT_BYTES = 512;
const RECORD_START = '{"v":1,"ts":';

interface FileCursor {
  path: string;
  offset: number;
  fingerprint: string;
  size: number;
  mtime: number;
  unreadable: number;
  torn: number;
}

/** Inodes are reused, so a file is known by its first bytes and by those just before the cursor. */
function fingerprint(path: string, offset: number): string {
  const length = Math.min(offset, FINGERPRINT_BYTES);
  const bytes = Buffer.alloc(2 * length);
  const fd = openSync(path, 'r');
  readSync(fd, bytes, 0, length, 0);
  readSync(fd, bytes, length, length, offset - length);
  closeSync(fd);
  return hash('sha1', bytes);
}

/** Returns the number of unreadable lines that this adds: one or none. */
function takeLine(raw: string, { read }: LineReader): number {
  const line = raw.trim();
  if (line === '' || line[0] === '#' || line.startsWith('//')) return 0;
  const fact = tryParseJson(line);
  if (isObject(fact)) return Number(!read(fact, line));
  // If one writer died in the middle of a line just as another was appending, a whole record follows the torn one.
  const joined = line.slice(line.lastIndexOf(RECORD_START));
  const whole = tryParseJson(joined);
  if (isObject(whole)) read(whole, joined);
  return 1;
}

function ingestFile(
  index: Index,
  cursor: FileCursor,
  reader: LineReader,
  rename: (line: string) => string,
  advanced: (bytes: number) => void,
): void {
  const { size, mtimeMs } = statSync(cursor.path);
  const lines = readFileLines(cursor.path, cursor.offset);
  const take = ({ text, at, next }: Line) => {
    const unreadable = text === undefined ? 1 : takeLine(rename(text), reader);
    // A last line without its newline is read again next time, which changes nothing if it was whole.
    if (next === at) cursor.torn = unreadable;
    else cursor.unreadable += unreadable;
    cursor.offset = next;
  };
  const takeBatch = () => {
    const from = cursor.offset;
    let done = false;
    while (!done && cursor.offset - from < BYTES_PER_COMMIT) {
      const next = lines.next();
      if (next.done) done = true;
      else take(next.value);
    }
    reader.save?.();
    advanced(cursor.offset - from);
    index.run('REPLACE INTO files VALUES (:path, :offset, :fingerprint, :size, :mtime, :unreadable, :torn)', {
      ...cursor,
      fingerprint: fingerprint(cursor.path, cursor.offset),
      size: done ? size : -1,
      mtime: mtimeMs,
    });
    return done;
  };
  try {
    while (!index.transaction(takeBatch));
  } finally {
    lines.return(undefined);
  }
}

/** Reads what is new in the stores' files. A file that was removed or rewritten outdates the whole index. */
export function ingest(index: Index, stores: Stores, progress: Progress): void {
  const targets = new TargetIds(index);
  const observations = (store: string, folder: 'calls' | 'imported', pruned: boolean) =>
    observationReader(index, targets, { store, source: folder === 'calls' ? 'wire' : 'transcript', pruned });
  const withHome = [...new Set([...stores.dirs, stores.home])];
  const inputs = [
    ...stores.dirs.flatMap((store) => [
      { paths: dailyFiles(store, 'sessions'), reader: sessionReader(index, targets, store) },
      ...CALL_FOLDERS.map((folder) => ({
        paths: dailyFiles(store, folder),
        reader: observations(store, folder, false),
      })),
      ...CALL_FOLDERS.map((folder) => ({
        paths: [witnessFile(store, folder)].filter(existsSync),
        reader: observations(store, folder, true),
      })),
    ]),
    { paths: withHome.map(labelsFile).filter(existsSync), reader: labelReader(index) },
    { paths: withHome.flatMap((store) => dailyFiles(store, 'judgements')), reader: judgementReader(index) },
  ];
  const cursors = new Map(
    index.all<FileCursor>('SELECT * FROM files').map((cursor) => [cursor.path, cursor]),
  );

  const grown = inputs.flatMap(({ paths, reader }) =>
    paths.flatMap((path) => {
      const { size, mtimeMs } = statSync(path);
      const known = cursors.get(path);
      cursors.delete(path);
      if (known?.size === size && known.mtime === mtimeMs) return [];
      if (known && (known.size === size || fingerprint(path, known.offset) !== known.fingerprint))
        throw new OutdatedIndex();
      const cursor = { path, offset: 0, fingerprint: '', size, mtime: 0, unreadable: 0, ...known, torn: 0 };
      return { cursor, reader, bytes: size - cursor.offset };
    }),
  );
  if (cursors.size > 0) throw new OutdatedIndex();

  const rename = loadRenamer(index, stores.dirs);
  const total = grown.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;
  for (const { cursor, reader } of grown) {
    ingestFile(index, cursor, reader, rename, (bytes) => {
      done += bytes;
      progress.update('Indexing', done / total);
    });
  }
}

export const unreadableLines = (index: Index) =>
  index.value<number>('SELECT sum(unreadable + torn) FROM files') ?? 0;
