// `report` on a large store against one Node pass that parses the same files.
// Usage: report.mjs [--quick]    --quick leaves out the ten million calls, which need 15 GB of disk.
// With DUCKDB set to a folder where @duckdb/node-api is installed, that is measured too.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { baseline, cli, median, printRatios, scratch, timeNode } from './support/measure.mjs';
import { writeSyntheticStore } from './support/synthetic-store.mjs';

const MILLION = 1_000_000;
const store = join(scratch, 'store');
const helper = (name) => join(import.meta.dirname, 'support', name);
const parse = () => timeNode([helper('parse-only.mjs'), store, baseline('lines.mjs')]);
const report = (...flags) => timeNode([cli, 'report', '--store', store, '--json', ...flags]);
const duckdb = () =>
  timeNode([
    helper('duckdb.mjs'),
    store,
    process.env.DUCKDB,
    new Date(Date.now() - 7 * 86_400_000).toISOString(),
  ]);

const rules = [
  { tool: 'search_item0', args: { team: 'gitlab-1*' }, server: 'github' },
  { args: { repo: 'jira-2' }, server: 'jira' },
];

function newStore(calls) {
  rmSync(store, { recursive: true, force: true });
  writeSyntheticStore(store, calls);
  writeFileSync(join(store, 'rules.json'), JSON.stringify({ rules }));
}

function firstReport(calls) {
  rmSync(join(store, 'attrib.db'), { force: true });
  const run = report();
  const { calls: counted, wrong_server } = JSON.parse(run.stdout);
  if (counted !== calls || Math.abs(wrong_server.contested / calls - 0.2) > 0.01)
    throw new Error('the report is wrong');
  return run;
}

newStore(MILLION);
const runs = { parse: [], first: [], later: [], grown: [], duckdb: [] };
for (let round = 0; round < 3; round++) {
  runs.parse.push(parse());
  runs.first.push(firstReport(MILLION));
}
for (let round = 0, addedAt = Date.now() - 1000; round < 7; round++) {
  runs.parse.push(parse());
  runs.later.push(report('--since', '7d'));
  if (process.env.DUCKDB) runs.duckdb.push(duckdb());
  writeSyntheticStore(store, 1000, { seed: round + 2, spanMs: Date.now() - addedAt });
  addedAt = Date.now();
  runs.grown.push(report('--since', '7d'));
}

const seconds = (name) => median(runs[name].map((run) => run.seconds));
const rows = [
  ['First report on a million calls', seconds('first'), seconds('parse'), 's', 10, 4],
  ['Later report --since 7d', seconds('later'), seconds('parse'), 's', 0.4],
  ['The same, just after 1,000 new calls', seconds('grown'), seconds('parse'), 's', 0.4],
];
if (process.env.DUCKDB)
  rows.push([
    'Later report --since 7d, against DuckDB',
    seconds('later'),
    seconds('duckdb'),
    's',
    undefined,
    1,
  ]);

if (!process.argv.includes('--quick')) {
  newStore(10 * MILLION);
  const { seconds: large, mb } = firstReport(10 * MILLION);
  rows.push(['First report on ten million calls, against one million', large, seconds('first'), 's', 12]);
  rows.push(['Its peak memory', mb, median(runs.first.map((run) => run.mb)), 'MB', 1.1]);
}
printRatios(rows);
