// Checks that queries/clickhouse/ gives SQLite's figures on the real engine, and times it on many calls.
// Usage: clickhouse.mjs [CALLS]    CALLS is a multiple of 100,000, by default 1,000,000.
// CHDB names a folder where the npm package chdb is installed. Without it, it goes to a temporary one (550 MB).
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { cli, env, root, scratch, timeNode } from './support/measure.mjs';
import { writeShapedStore } from './support/shapes.mjs';
import { writeSyntheticStore } from './support/synthetic-store.mjs';

const SAMPLE = 100_000;
const DAY_MS = 86_400_000;
const copies = Number(process.argv[2] ?? 1_000_000) / SAMPLE;
assert(Number.isInteger(copies) && copies > 0, 'CALLS is a multiple of 100,000');

const chdb = resolve(process.env.CHDB ?? join(scratch, 'chdb'));
if (!process.env.CHDB)
  execFileSync('npm', ['install', '--ignore-scripts', '--prefix', chdb, 'chdb@3'], {
    stdio: ['ignore', 2, 2],
  });
Object.assign(process.env, env);
process.chdir(scratch);
const { Session } = createRequire(join(chdb, 'index.js'))('chdb');
const clickhouse = new Session(join(scratch, 'clickhouse'));

const folder = join(root, 'queries/clickhouse');
const sqlOf = (name) => readFileSync(join(folder, `${name}.sql`), 'utf8');
const names = readdirSync(folder)
  .map((file) => file.replace('.sql', ''))
  .filter((name) => name !== 'table');
const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const select = (sql) => parseLines(clickhouse.query(sql, 'JSONEachRow'));
function run(name, period) {
  const bound = Object.entries(period).map(([key, time]) => [key, time.replace('T', ' ').replace('Z', '')]);
  return parseLines(clickhouse.queryBind(sqlOf(name), Object.fromEntries(bound), 'JSONEachRow'));
}
function timed(work) {
  const startedAt = performance.now();
  work();
  return (performance.now() - startedAt) / 1000;
}

// One store has wrappers on a client where names collide. The other has hooks, transcripts and a judge's answers.
const HOOKED_CALLS = 48_000;
const [wrapped, hooked] = ['wrapped', 'hooked'].map((name) => join(scratch, name));
writeSyntheticStore(wrapped, SAMPLE - HOOKED_CALLS, { spanMs: 30 * DAY_MS });
writeShapedStore(hooked, 'hooks', HOOKED_CALLS);
const stores = ['--store', wrapped, '--store', hooked];
const ours = (...args) => timeNode([cli, ...args, ...stores, '--json']).stdout;
function load() {
  writeFileSync('calls.jsonl', ours('calls'));
  return timed(() =>
    clickhouse.query(`INSERT INTO loaded_calls FROM INFILE 'calls.jsonl'
      SETTINGS date_time_input_format = 'best_effort' FORMAT JSONEachRow`),
  );
}

clickhouse.query(sqlOf('table'));
clickhouse.query('SET output_format_json_quote_64bit_integers = 0');
// The figures must be right before any merge has removed a duplicate.
clickhouse.query('SYSTEM STOP MERGES loaded_calls');
const loading = load();
// Measured here, since the copies below compress better than distinct calls would.
const [{ bytes }] = select(
  "SELECT sum(bytes_on_disk) AS bytes FROM system.parts WHERE active AND table = 'loaded_calls'",
);
const [undecided, suspect] = ['undecided', 'suspect'].map((verdict) =>
  JSON.parse(ours('calls', '--verdict', verdict, '--limit', '1')),
);
ours('label', undecided.id, 'wrong');
ours('label', suspect.id, 'right');
load();
assert.equal(select('SELECT count() AS n FROM loaded_calls')[0].n, 2 * SAMPLE);

const allTime = { since: '2000-01-01T00:00:00.000Z', until: '2100-01-01T00:00:00.000Z' };
const week = { ...allTime, since: new Date(Date.now() - 7 * DAY_MS).toISOString() };
// SQLite has lists as JSON text.
const listsAsText = (row) =>
  Object.fromEntries(
    Object.entries(row).map(([key, value]) => [key, Array.isArray(value) ? JSON.stringify(value) : value]),
  );
for (const name of names) {
  for (const period of [allTime, week]) {
    const expected = JSON.parse(ours('query', name, '--since', period.since));
    assert(expected.length > 0, `${name} has no rows to compare`);
    assert.deepStrictEqual(run(name, period).map(listsAsText), expected, `${name} differs from SQLite`);
  }
}

const [seen] =
  select(`SELECT countIf(has(sources, 'hook')) AS hooked, countIf(evidence[1].kind = 'judge') AS judged,
  countIf(conversation != '') AS in_conversation FROM loaded_calls FINAL`);
assert(
  seen.hooked === HOOKED_CALLS && seen.judged > 0 && seen.in_conversation === SAMPLE,
  JSON.stringify(seen),
);

const [{ version }] = select('SELECT version() AS version');
console.log(
  `ClickHouse ${version}: all ${names.length} queries give SQLite's rows after two loads with labels between.`,
);
console.log(
  `Loading 100,000 lines of JSON took ${loading.toFixed(1)} s, and ${(bytes / SAMPLE).toFixed(0)} bytes a call.\n`,
);

// Each copy is two more stores: the same calls, with ids, sessions and stores of their own, some seconds earlier.
clickhouse.query('SYSTEM START MERGES loaded_calls');
clickhouse.query('CREATE TABLE sample ENGINE = Memory AS SELECT * FROM loaded_calls FINAL');
const copy = (first, end, where) =>
  clickhouse.query(`INSERT INTO loaded_calls
    SELECT sample.* REPLACE (concat(hex(number), '.', id) AS id, concat(hex(number), '.', session) AS session,
      concat(store, toString(number)) AS store, subtractMilliseconds(ts, number * 97) AS ts, now64(6) AS loaded_at)
    FROM numbers(${first}, ${end - first}) AS copies CROSS JOIN sample WHERE ${where}`);
const copying = timed(() => {
  for (let first = 1; first < copies; first += 50) copy(first, Math.min(copies, first + 50), 'true');
});
copy(1, copies, 'sample.ts > now() - INTERVAL 1 DAY');
const counted = run('calls-by-store', allTime).reduce((sum, { calls }) => sum + calls, 0);
assert.equal(counted, copies * SAMPLE);
console.log(
  `${counted.toLocaleString('en')} calls, the last day of them loaded twice, written in ${copying.toFixed(0)} s.\n`,
);

// The engine runs in this process, so its CPU time is ours. On a busy machine that is the steadier figure.
function measure(name, period) {
  const before = process.cpuUsage();
  const seconds = timed(() => run(name, period));
  const { user, system } = process.cpuUsage(before);
  return `${seconds.toFixed(1)} s | ${((user + system) / 1e6).toFixed(1)} s`;
}
console.log('| Query | All time | Its CPU time | Last 7 days | Its CPU time |\n|---|--:|--:|--:|--:|');
for (const name of names) console.log(`| ${name} | ${measure(name, allTime)} | ${measure(name, week)} |`);

const imported = (ts) => JSON.stringify({ id: 'imported-1', ts, origin: 'transcript', server_name: 'notes' });
for (const ts of ['2001-03-01 10:00:00', '2001-01-01 10:00:00'])
  clickhouse.query(`INSERT INTO loaded_calls FORMAT JSONEachRow ${imported(ts)}`);
const revised = run('calls-by-day', { ...allTime, until: '2002-01-01T00:00:00.000Z' });
assert.deepStrictEqual(
  revised.map(({ day }) => day),
  ['2001-01-01'],
  'a call whose time was revised counts twice',
);
clickhouse.close();
