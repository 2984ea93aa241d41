// How well verdicts match the truth, on recorded runs and in simulations. docs/accuracy.md has the method.
// Usage: node bench/accuracy.mjs [--data FOLDER] [--seed FIRST] [--quick]
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readLines } from './accuracy/product.mjs';
import { judgeRecordedRuns } from './accuracy/recorded.mjs';
import { scenarios, simulate } from './accuracy/simulation.mjs';

const { values: options } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.MCP_ATTRIB_DATA },
    seed: { type: 'string', default: '1000' },
    quick: { type: 'boolean' },
  },
});
if (!options.data || !existsSync(join(options.data, 'runs.jsonl'))) {
  console.error('Set MCP_ATTRIB_DATA to the folder that holds runs.jsonl: see docs/accuracy.md.');
  process.exit(2);
}

function printTable(titles, rows) {
  const lines = [titles, titles.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`${lines.join('\n')}\n`);
}

/** How many of `all` pass the test. */
function share(all, test) {
  const some = all.filter(test).length;
  const value = some / all.length;
  return {
    value,
    toString: () => (all.length ? `${some}/${all.length} (${(value * 100).toFixed(1)}%)` : 'none'),
  };
}

const target = (title, wanted, measured, isMet) => [
  title,
  wanted,
  measured,
  isMet(measured.value) ? 'met' : '**missed**',
];
const isWrong = ({ verdict }) => verdict === 'wrong';
const isFlagged = ({ verdict }) => verdict === 'wrong' || verdict === 'suspect';
const isMisrouted = ({ misrouted }) => misrouted;

function score(calls) {
  const misroutes = calls.filter(isMisrouted);
  return {
    wrong: share(calls.filter(isWrong), isMisrouted),
    flagged: share(calls.filter(isFlagged), isMisrouted),
    found: share(
      misroutes.filter(({ traces }) => traces.length > 0),
      isFlagged,
    ),
    traceless: share(misroutes, ({ traces }) => traces.length === 0),
  };
}

async function simulateAll() {
  const catalogs = readLines(join(options.data, 'catalogs.jsonl'));
  const seeds = Array.from({ length: options.quick ? 4 : 8 }, (_, n) => Number(options.seed) + n);
  const waiting = scenarios.flatMap((scenario) => seeds.map((seed) => [scenario, seed]));
  const runs = [];
  const work = async () => {
    while (waiting.length > 0) runs.push(await simulate(...waiting.shift(), catalogs));
  };
  await Promise.all([work(), work()]);
  return runs;
}

const recorded = await judgeRecordedRuns(options.data);
const runs = await simulateAll();
const conditions = { 'wire alone': 'wire', 'with transcripts': 'joined' };
const callsOf = (some, condition) => some.flatMap((run) => run[conditions[condition]].calls);
const labelled = (misaddressed) => recorded.calls.filter((call) => call.misaddressed === misaddressed);

printTable(
  ['Measure', 'Target', 'Measured', 'Result'],
  [
    target(
      'Recorded: misaddressed calls that are `wrong`',
      'all',
      share(labelled(true), isWrong),
      (v) => v === 1,
    ),
    target('Recorded: other calls that are `wrong`', 'none', share(labelled(false), isWrong), (v) => v === 0),
    target(
      'Recorded: calls that are `suspect`',
      '≤ 2%',
      share(recorded.calls, ({ verdict }) => verdict === 'suspect'),
      (v) => v <= 0.02,
    ),
    ...Object.keys(conditions).flatMap((condition) => {
      const { wrong, flagged, found } = score(callsOf(runs, condition));
      return [
        target(`Precision of \`wrong\`, ${condition}`, '≥ 99%', wrong, (v) => v >= 0.99),
        target(`Precision with \`suspect\`, ${condition}`, '≥ 90%', flagged, (v) => v >= 0.9),
        target(`Misroutes with a trace flagged, ${condition}`, '≥ 90%', found, (v) => v >= 0.9),
      ];
    }),
    target(
      'Runs with the true rate within the bounds',
      'all',
      share(runs, ({ bounded }) => bounded),
      (v) => v === 1,
    ),
    target(
      'Runs with the true rate in the review interval',
      'about 95%',
      share(runs, ({ covered }) => covered),
      (v) => v >= 0.92,
    ),
  ],
);

for (const condition of Object.keys(conditions)) {
  printTable(
    [`Scenario, ${condition}`, 'Calls', '`wrong` is true', 'Flag is true', 'Traces flagged', 'No trace'],
    scenarios.map((scenario) => {
      const calls = callsOf(
        runs.filter((run) => run.scenario === scenario),
        condition,
      );
      return [scenario.title, calls.length, ...Object.values(score(calls))];
    }),
  );
}

const kinds = [
  'misdelivered',
  'not_offered',
  'fits_rival',
  'prompt',
  'earlier_prompt',
  'habit',
  'redone_elsewhere',
  'foreign_resource',
  'shadowed',
];
const byCondition = (measure) =>
  Object.keys(conditions).map((condition) => measure(callsOf(runs, condition)));
printTable(
  ['Evidence is true', ...Object.keys(conditions)],
  kinds.map((kind) => [
    `\`${kind}\``,
    ...byCondition((calls) =>
      share(
        calls.filter(({ evidence }) =>
          evidence.some((item) => item.kind === kind && item.verdict !== 'right'),
        ),
        isMisrouted,
      ),
    ),
  ]),
);

const onlyResult = ({ traces }) => traces.join() === 'result';
printTable(
  ['Other counts', ...Object.keys(conditions)],
  [
    [
      'Flagged, where the only trace is a failed or empty result',
      ...byCondition((calls) => share(calls.filter(onlyResult), isFlagged)),
    ],
    [
      'Flagged, where there is any other trace',
      ...byCondition((calls) =>
        share(
          calls.filter((call) => call.traces.length > 0 && !onlyResult(call)),
          isFlagged,
        ),
      ),
    ],
    ['Calls counted twice', ...byCondition((calls) => share(calls, ({ countedTwice }) => countedTwice))],
  ],
);
