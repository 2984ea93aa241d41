// DuckDB's plain group-by over the same call files. Usage: duckdb.mjs STORE INSTALL_DIR SINCE
import { createRequire } from 'node:module';
import { join } from 'node:path';

const [store, installDir, since] = process.argv.slice(2);
const { DuckDBInstance } = createRequire(join(installDir, 'x.js'))('@duckdb/node-api');
const db = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
const sql = `SELECT server_name, tool_name, count(*) AS calls, count(*) FILTER (outcome = 'error'), avg(duration_ms)
  FROM read_ndjson($1) WHERE ts >= $2 GROUP BY 1, 2`;
const rows = await (await db.connect()).runAndReadAll(sql, [join(store, 'calls/*.jsonl'), since]);
console.log(JSON.stringify({ calls: rows.getRowObjects().reduce((sum, row) => sum + Number(row.calls), 0) }));
