import { constants, copyFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Database, openSqlite } from '../../db/sqlite.ts';
import { UserError } from '../../user-error.ts';
import { stampOf } from '../sources.ts';
import { type Entry, recordsIn } from './entries.ts';
import { MAX_RECORD_BYTES } from './lines.ts';

const ATTEMPTS = 3;

const SESSIONS = `
  SELECT id, json_object('messages', json_array(), 'info', json_object(
    'id', id, 'parentID', parent_id, 'directory', directory, 'time', json_object('created', time_created))) AS text
  FROM session WHERE id IN (SELECT session_id FROM part WHERE time_updated >= ?) ORDER BY time_created, id`;
const PARTS = `
  SELECT part.id, iif(octet_length(part.data) <= ${MAX_RECORD_BYTES}, part.data, NULL) AS data,
    iif(json_valid(message.data), message.data ->> 'role', NULL) AS role, message.time_created AS created
  FROM part JOIN message ON message.id = part.message_id
  WHERE part.rowid = ?`;
const ORDER = `
  SELECT part.rowid FROM part JOIN message ON message.id = part.message_id
  WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id`;

interface Part {
  id: string;
  data: string | null;
  role: string | null;
  created: number;
}

/** SQLite writes side files even when it only reads, so it is given a copy. */
function snapshot(file: string, folder: string): string {
  const copy = join(folder, 'copy.db');
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = stampOf(file);
    for (const suffix of ['', '-wal']) {
      rmSync(copy + suffix, { force: true });
      if (existsSync(file + suffix)) copyFileSync(file + suffix, copy + suffix, constants.COPYFILE_FICLONE);
    }
    if (stampOf(file) === before) break;
  }
  return copy;
}

function* rows(db: Database, since: number): Generator<Entry> {
  const tables = "SELECT count(*) FROM sqlite_schema WHERE name IN ('session', 'message', 'part')";
  if (db.prepare(tables).pluck().get() !== 3)
    throw new UserError("it is a SQLite database, but not OpenCode's.");
  const next = Number(db.prepare('SELECT max(time_updated) FROM part').pluck().get()) || 0;
  const [order, parts] = [db.prepare(ORDER).pluck(), db.prepare<[unknown], Part>(PARTS)];
  let at = 0;
  for (const session of db.prepare<number, { id: string; text: string }>(SESSIONS).all(since)) {
    yield { records: recordsIn(session.text), at, next };
    for (const rowid of order.all(session.id)) {
      const { id, data, role, created } = parts.get(rowid) as Part;
      const part = recordsIn(data?.toString())?.[0];
      at += data?.length ?? 0;
      yield { records: part && [{ info: { role, time: { created } }, parts: [{ ...part, id }] }], at, next };
    }
  }
}

/** The sessions that changed since a time, in the shape of an export. `next` is the time to ask for next. */
export function* opencodeEntries(file: string, since: number): Generator<Entry> {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-attrib-'));
  let db: Database | undefined;
  try {
    db = openSqlite(snapshot(file, folder));
    yield* rows(db, since);
  } finally {
    db?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
