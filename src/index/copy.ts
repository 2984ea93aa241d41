import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorMessage, UserError } from '../base/errors.ts';
import { createPrivately } from '../base/lock.ts';
import { openSqlite } from '../base/sqlite.ts';
import type { Index } from './connection.ts';
import type { Stores } from './stores.ts';

function isIndex(file: string): boolean {
  try {
    const db = openSqlite(file, { fileMustExist: true });
    try {
      return db.prepare("SELECT 1 FROM meta, calls WHERE key = 'build' LIMIT 0").reader;
    } finally {
      db.close();
    }
  } catch {
    return false;
  }
}

/** SQLite writes the copy in place, so a program that has an earlier one open sees the new rows. */
export async function copyIndex(index: Index, { dirs, home }: Stores, file: string): Promise<void> {
  const refusal = (cause: string) =>
    new UserError(
      `Cannot write the index to ${file}: ${cause}. Give --output another file, such as team.db.`,
    );
  if (!existsSync(dirname(file))) throw refusal('its folder does not exist');
  if ([...dirs, home].includes(realpathSync(dirname(file)))) throw refusal('that is inside a store');
  if (statSync(file, { throwIfNoEntry: false })?.size && !isIndex(file))
    throw refusal('something else has that name');
  createPrivately(file);
  await index.db.backup(file).catch((error) => {
    throw refusal(errorMessage(error));
  });
}
