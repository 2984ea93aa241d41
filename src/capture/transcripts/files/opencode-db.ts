import { constants, copyFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../../base/errors.ts';
import { asObject, type JsonObject } from '../../../base/json.ts';
import { type Database, openSqlite } from '../../../base/sqlite.ts';
import { MAX_RECORD_BYTES } from '../format.ts';
import { objectsIn } from '../formats/content.ts';
import { readStamp } from '../sources.ts';
import { recordsIn, type TranscriptEntry } from './entries.ts';

const ATTEMPTS = 3;

interface MessageRow {
  id: string;
  role: string | null;
  created: number;
}

/** One generation of OpenCode's tables. A database can hold both. */
interface Tables {
  rows: string;
  /** The rows of one session, in order. */
  order: string;
  /** A row's data as the parts of an exported message. */
  partsOf(data: JsonObject, row: MessageRow): JsonObject[];
}

const GENERATIONS: Tables[] = [
  {
    rows: 'part',
    order: `SELECT part.id, iif(json_valid(message.data), message.data ->> 'role', NULL) AS role,
      message.time_created AS created FROM part JOIN message ON message.id = part.message_id
      WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id`,
    partsOf: (data, { id }) => [{ ...data, id }],
  },
  {
    rows: 'session_message',
    order: `SELECT id, type AS role, time_created AS created FROM session_message
      WHERE session_id = ? ORDER BY time_created, id`,
    partsOf: ({ text = '', content }, { id }) => [
      { type: 'text', text },
      ...objectsIn(content).map(({ type = null, id: callID = null, name = null, state, time }, index) => {
        const { created = null, completed = null } = asObject(time);
        const { content: output = null, error = null } = asObject(state);
        const told = {
          output,
          error: asObject(error).message ?? error,
          time: { start: created, end: completed },
        };
        return { type, id: `${id} ${index}`, callID, tool: name, state: { ...asObject(state), ...told } };
      }),
    ],
  },
];

/** SQLite writes side files even when it only reads, so it is given a copy. */
function snapshot(file: string, folder: string): string {
  const copy = join(folder, 'copy.db');
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = readStamp(file);
    for (const suffix of ['', '-wal']) {
      rmSync(copy + suffix, { force: true });
      if (existsSync(file + suffix)) copyFileSync(file + suffix, copy + suffix, constants.COPYFILE_FICLONE);
    }
    if (readStamp(file) === before) break;
  }
  return copy;
}

function* rows(db: Database, since: number): Generator<TranscriptEntry> {
  const tables = db.prepare('SELECT name FROM sqlite_schema').pluck().all();
  const generations = GENERATIONS.filter(({ rows }) => tables.includes(rows));
  const sessions = ['session', 'session_v2']
    .filter((name) => tables.includes(name))
    .map((name) => `SELECT id, parent_id, directory, time_created FROM ${name}`)
    .join(' UNION ');
  if (!sessions || generations.length === 0)
    throw new UserError("it is a SQLite database, but not OpenCode's.");
  const latest = ({ rows }: Tables) =>
    Number(db.prepare(`SELECT max(time_updated) FROM ${rows}`).pluck().get());
  const next = Math.max(...generations.map(latest));

  let at = 0;
  for (const { rows, order, partsOf } of generations) {
    const changed = db.prepare<[number], JsonObject>(`
      SELECT id, parent_id AS parentID, directory, time_created AS created FROM (${sessions})
      WHERE id IN (SELECT session_id FROM ${rows} WHERE time_updated >= ?) ORDER BY time_created, id`);
    const rowsOf = db.prepare<[unknown], MessageRow>(order);
    const dataOf = db.prepare(`SELECT data FROM ${rows} WHERE id = ? AND octet_length(data) <= ?`).pluck();
    for (const { created = null, ...info } of changed.all(since)) {
      yield { records: [{ info: { ...info, time: { created } }, messages: [] }], at, next };
      for (const row of rowsOf.all(info.id)) {
        const text = dataOf.get(row.id, MAX_RECORD_BYTES)?.toString();
        const data = recordsIn(text)?.[0];
        const message = { role: row.role, time: { created: row.created } };
        yield { records: data && [{ info: message, parts: partsOf(data, row) }], at, next };
        at += text?.length ?? 0;
      }
    }
  }
}

/** The sessions that changed since a time, in the shape of an export. `next` is the time to ask for next. */
export function* opencodeEntries(file: string, since: number): Generator<TranscriptEntry> {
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
