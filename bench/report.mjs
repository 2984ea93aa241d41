// `report` on a large store of the shape `base`, against one Node pass that parses the same files.
import assert from 'node:assert';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  checkLimit,
  cli,
  figure,
  isQuick,
  median,
  printRatios,
  scratch,
  timeNode,
  timeParsing,
} from './support/measure.mjs';
import { appendCall, writeShapedStore } from './support/shapes.mjs';

const CALLS = isQuick ? 30_000 : 300_000;
const store = join(scratch, 'store');
const report = (...flags) => timeNode([cli, 'report', '--store', store, ...flags]);

writeShapedStore(store, 'base', CALLS);
const first = report('--json');
assert.equal(JSON.parse(first.stdout).calls, CALLS);

const runs = { parse: [], all: [], week: [], grown: [] };
for (let round = 0; round < 5; round++) {
  runs.parse.push(timeParsing(store));
  runs.all.push(report().seconds);
  runs.week.push(report('--since', '7d').seconds);
  appendCall(store);
  runs.grown.push(report('--since', '7d').seconds);
}

const parse = median(runs.parse);
printRatios(
  [
    [`First \`report\` on ${figure(CALLS)} calls, which builds the index`, first.seconds, parse, 's', 10],
    ['Later `report`', median(runs.all), parse, 's', 0.6],
    ['Later `report --since 7d`', median(runs.week), parse, 's', 0.3],
    ['The same, just after a new call', median(runs.grown), parse, 's'],
  ],
  'Parsing alone',
);
const indexMb = statSync(join(store, 'attrib.db')).size / 2 ** 20;
console.log(`The first report peaks at ${figure(first.mb)} MB, and its index takes ${figure(indexMb)} MB.\n`);
checkLimit('memory of the first report', first.mb, 300, ' MB');
