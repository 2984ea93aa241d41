import { hash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { isObject, type JsonObject, tryParseJson } from '../../base/json.ts';
import { type Line, readFileLines } from '../../base/lines.ts';
import type { Progress } from '../../base/progress.ts';
import { canonicalTime } from '../../base/times.ts';
import { parseLabelFact } from '../../model/label.ts';
import { labelsFile } from '../../store/labels.ts';
import { dailyFiles } from '../../store/paths.ts';
import { witnessFile } from '../../store/witnesses.ts';
import { type Index, OutdatedIndex } from '../connection.ts';
import type { Stores } from '../stores.ts';
import { callSink } from './calls.ts';
import { Routes } from './routes.ts';
import { sessionSink } from './sessions.ts';

function labelSink(index: Index): Sink['take'] {
  return (line) => {
    const fact = parseLabelFact(line);
    const ts = canonicalTime(fact?.ts);
    if (!fact || !ts) return false;
    const { id, via = 'choice', label, meant = null } = fact;
    index.run('REPLACE INTO labels VALUES (?, ?, ?, ?, ?)', [id, via, label, meant, ts]);
    // A label given before a transcript's call was joined belongs to the joined call.
    index.run(
      'INSERT OR IGNORE INTO unjudged SELECT iif(imported AND partner, partner, seq) FROM call_rows WHERE id = ?',
      id,
    );
    return true;
  };
}

const BYTES_PER_COMMIT = 8 << 20;
const FINGERPRINT_BYTES = 512;
const RECORD_START = '{"v":1,"ts":';

export interface Sink {
  /** Takes one fact into the index. Returns false if it is not of the right form. */
  take(fact: JsonObject, line: string): boolean;
  /** Writes what it has held back. */
  flush?(): void;
}

interface Cursor {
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

/** Returns how many unreadable lines that was: one or none. */
function takeLine(raw: string, sink: Sink): number {
  const line = raw.trim();
  if (line === '' || line[0] === '#' || line.startsWith('//')) return 0;
  const fact = tryParseJson(line);
  if (isObject(fact)) return Number(!sink.take(fact, line));
  // A writer that checked for a torn line just before another tore one has joined onto it.
  const joined = line.slice(line.lastIndexOf(RECORD_START));
  const whole = tryParseJson(joined);
  if (isObject(whole)) sink.take(whole, joined);
  return 1;
}

function ingestFile(index: Index, cursor: Cursor, sink: Sink, advanced: (bytes: number) => void): void {
  const { size, mtimeMs } = statSync(cursor.path);
  const lines = readFileLines(cursor.path, cursor.offset);
  const take = ({ text, at, next }: Line) => {
    const unreadable = text === undefined ? 1 : takeLine(text, sink);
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
    advanced(cursor.offset - from);
    sink.flush?.();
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
  const routes = new Routes(index);
  const sources = [
    ...stores.dirs.flatMap((store) => [
      { paths: dailyFiles(store, 'sessions'), sink: { take: sessionSink(index, routes, store) } },
      { paths: dailyFiles(store, 'calls'), sink: callSink(index, routes, store, false) },
      { paths: dailyFiles(store, 'imported'), sink: callSink(index, routes, store, true) },
      ...(['calls', 'imported'] as const).map((kind) => ({
        paths: [witnessFile(store, kind)].filter(existsSync),
        sink: callSink(index, routes, store, kind === 'imported', true),
      })),
    ]),
    {
      paths: [...new Set([...stores.dirs, stores.home])].map(labelsFile).filter(existsSync),
      sink: { take: labelSink(index) },
    },
  ];
  const cursors = new Map(index.all<Cursor>('SELECT * FROM files').map((cursor) => [cursor.path, cursor]));

  const grown = sources.flatMap(({ paths, sink }) =>
    paths.flatMap((path) => {
      const { size, mtimeMs } = statSync(path);
      const known = cursors.get(path);
      cursors.delete(path);
      if (known?.size === size && known.mtime === mtimeMs) return [];
      if (known && (known.size === size || fingerprint(path, known.offset) !== known.fingerprint))
        throw new OutdatedIndex();
      const cursor = { path, offset: 0, fingerprint: '', size, mtime: 0, unreadable: 0, ...known, torn: 0 };
      return { cursor, sink, bytes: size - cursor.offset };
    }),
  );
  if (cursors.size > 0) throw new OutdatedIndex();

  const total = grown.reduce((sum, { bytes }) => sum + bytes, 0);
  let read = 0;
  for (const { cursor, sink } of grown) {
    ingestFile(index, cursor, sink, (bytes) => {
      read += bytes;
      progress.update('Indexing', read / total);
    });
  }
}

export const unreadableLines = (index: Index) =>
  index.value<number>('SELECT sum(unreadable + torn) FROM files') ?? 0;
