import { createRequire } from 'node:module';
import type BetterSqlite3 from 'better-sqlite3';
import { errorMessage, UserError } from './errors.ts';
import { packageFile } from './package.ts';

export type Database = BetterSqlite3.Database;

// Version 13 ships its binaries, but crashes a Node without Node-API 10, which came with 22.14 and 23.6.
// Those get version 12, which is the only package that an install adds.
const driver = Number(process.versions.napi) >= 10 ? './dist/vendor/better-sqlite3' : 'better-sqlite3-node20';

let loaded: typeof BetterSqlite3 | undefined;

function loadDriver(): typeof BetterSqlite3 {
  try {
    const Driver: typeof BetterSqlite3 = createRequire(packageFile('package.json'))(driver);
    // The native part loads only with the first database.
    new Driver(':memory:').close();
    return Driver;
  } catch (error) {
    const [cause] = errorMessage(error)
      .replace(/\s+/g, ' ')
      .split(/(?<=\.) /);
    throw new UserError(
      `SQLite cannot load on Node ${process.versions.node}: ${cause}\n` +
        'Update Node to the latest 22, or to 24 or later, which need no build, or install again with --allow-scripts=better-sqlite3 ' +
        `(or run \`npm rebuild\` in ${packageFile()}). Calls are still being logged.`,
    );
  }
}

export function openSqlite(file: string, options?: BetterSqlite3.Options): Database {
  loaded ??= loadDriver();
  return new loaded(file, options);
}
