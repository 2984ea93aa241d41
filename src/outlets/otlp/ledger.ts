import { hash } from 'node:crypto';
import type BetterSqlite3 from 'better-sqlite3';
import { errorMessage, UserError } from '../../base/errors.ts';
import { createPrivately, tryLock } from '../../base/lock.ts';
import { type Database, openSqlite } from '../../base/sqlite.ts';
import type { Stores } from '../../reports/lookups.ts';
import { privateFile } from '../../store/paths.ts';

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS sent (call INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS place (view TEXT, seq INTEGER);`;

const hashId = (id: string) => hash('sha256', id, 'buffer').readBigInt64BE();

/**
 * Which calls one collector has had. They are known by id, since neither time nor a place in the index will
 * do: old calls arrive late, from a transcript or a teammate, and the index is rebuilt.
 */
export class ExportLedger {
  private readonly db: Database;
  private readonly lookUp: BetterSqlite3.Statement;
  private readonly release: () => void;

  constructor(stores: Stores, endpoint: URL) {
    const name = hash('sha256', JSON.stringify([endpoint.href, stores.dirs.toSorted()])).slice(0, 16);
    const file = privateFile(stores.home, 'export', `${name}.db`);
    const release = tryLock(`${file}.lock`);
    if (!release)
      throw new UserError('Another export is sending these stores to this URL. Stop that one first.');
    this.release = release;
    createPrivately(file);
    try {
      this.db = openSqlite(file).exec(SCHEMA);
    } catch (error) {
      throw new UserError(
        `Cannot read ${file}: ${errorMessage(error)}. Delete it, and every call is sent again.`,
      );
    }
    this.lookUp = this.db.prepare('SELECT 1 FROM sent WHERE call = ?');
  }

  has = (id: string) => this.lookUp.get(hashId(id)) !== undefined;

  /** Where to resume reading. `scope` names one build of the index and one set of filters. This only saves time. */
  readPosition = (scope: string) =>
    (this.db.prepare('SELECT seq FROM place WHERE view = ?').pluck().get(scope) ?? 0) as number;

  markSent(ids: string[], scope: string, seq: number): void {
    const insert = this.db.prepare('INSERT OR IGNORE INTO sent VALUES (?)');
    this.db.transaction(() => {
      for (const id of ids) insert.run(hashId(id));
      this.db.prepare('REPLACE INTO place (rowid, view, seq) VALUES (1, ?, ?)').run(scope, seq);
    })();
  }

  forget(): void {
    this.db.exec('DELETE FROM place; DELETE FROM sent');
  }

  close(): void {
    this.db.close();
    this.release();
  }
}
