import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const root = resolve(import.meta.dirname, '../..');
export const cli = join(root, 'dist/cli.cjs');

/** The home and working directory of everything that a benchmark starts. */
export const scratch = mkdtempSync(join(tmpdir(), 'mcp-attrib-bench-'));
export const env = { PATH: process.env.PATH, HOME: scratch, TZ: 'UTC' };
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 10 }));
process.on('SIGINT', () => process.exit(130));

export const baseline = (name) => join(root, 'bench/baselines', name);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each round starts with another contender, so that none always follows the same one. */
export async function interleaved(rounds, contenders, step) {
  for (let round = 0; round < rounds; round++) {
    for (let at = 0; at < contenders.length; at++) await step(contenders[(at + round) % contenders.length]);
  }
}

const REPORT_PEAK =
  'data:text/javascript,import{writeSync as w}from"node:fs";process.on("exit",()=>w(3,""+process.resourceUsage().maxRSS))';

/** Runs Node with these arguments to its end. Returns its wall time, peak memory and output. */
export function timeNode(args, { mayFail = false } = {}) {
  const startedAt = performance.now();
  const options = {
    cwd: scratch,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 29,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  };
  const { status, stdout, stderr, output } = spawnSync(
    process.execPath,
    ['--import', REPORT_PEAK, ...args],
    options,
  );
  if (status !== 0 && !mayFail) throw new Error(`${args.join(' ')} exited ${status}: ${stderr}`);
  return { seconds: (performance.now() - startedAt) / 1000, mb: Number(output[3]) / 1024, stdout };
}

export const isQuick = process.argv.includes('--quick');

export const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en');

/** Prints Markdown. The first column is text and the others are figures. */
export function printTable([first, ...others], rows) {
  const lines = [[first, ...others], ['---', ...others.map(() => '--:')], ...rows];
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}

/** Each row is [what, ours, theirs, unit, limit]. A ratio above its limit is named under the table. */
export function printRatios(rows, against = 'Against') {
  printTable(
    ['What', 'Ours', against, 'Ratio'],
    rows.map(([what, ours, theirs, unit]) => [
      what,
      `${figure(ours)} ${unit}`,
      `${figure(theirs)} ${unit}`,
      `${(ours / theirs).toFixed(2)}×`,
    ]),
  );
  for (const [what, ours, theirs, , limit] of rows) checkLimit(what, ours / theirs, limit, '×');
}

export function checkLimit(what, value, limit, unit) {
  if (value > limit) console.log(`Over the limit of ${limit}${unit}: ${what}.\n`);
}

/** One pass that only parses the .jsonl files below a folder. */
export const timeParsing = (folder) => timeNode([baseline('parse-only.mjs'), folder]).seconds;
