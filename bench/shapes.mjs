// Whether the first `report` grows in step with the calls, in each shape of store.
import assert from 'node:assert';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkLimit, cli, figure, isQuick, printTable, scratch, timeNode } from './support/measure.mjs';
import { SHAPES, writeShapedStore } from './support/shapes.mjs';

const SMALL = isQuick ? 1000 : 10_000;
const store = join(scratch, 'store');

function timeFirstReport(shape, size) {
  rmSync(store, { recursive: true, force: true });
  const ids = writeShapedStore(store, shape, size);
  const run = timeNode([cli, 'report', '--store', store, '--json']);
  // In the shapes that are hard to match, no observation has a partner.
  assert.equal(JSON.parse(run.stdout).calls, ids.length * (SHAPES[shape].isAlike ? 2 : 1));
  return run;
}

const results = Object.keys(SHAPES).map((shape) => {
  const [small, large] = [SMALL, 4 * SMALL].map((size) => timeFirstReport(shape, size));
  return { shape, small, large, growth: large.seconds / small.seconds };
});
printTable(
  ['Shape', `${figure(SMALL)} calls`, `${figure(4 * SMALL)} calls`, 'Growth', 'Peak memory'],
  results.map(({ shape, small, large, growth }) => [
    `\`${shape}\``,
    `${figure(small.seconds)} s`,
    `${figure(large.seconds)} s`,
    `${growth.toFixed(1)}×`,
    `${figure(large.mb)} MB`,
  ]),
);
for (const { shape, growth } of results) checkLimit(shape, growth, 5, '×');
