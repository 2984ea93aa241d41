// Every other command and dashboard view, on a small store and on a large one of the shape `base`.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { cli, env, figure, isQuick, printTable, scratch, timeNode } from './support/measure.mjs';
import { appendCall, writeShapedStore } from './support/shapes.mjs';

const SIZES = [1000, isQuick ? 20_000 : 300_000];

/** ID stands for the newest call, and CONVERSATION for the newest conversation. */
const COMMANDS = [
  'calls --limit 20',
  'calls --verdict wrong',
  'explain ID',
  'servers',
  'conversations',
  'conversations CONVERSATION',
  'report --compare --since 7d',
  'report --project /w/p1',
  'report --format html',
  'query calls-by-tool',
  'review --json',
  'judge --limit 20 --dry-run',
  'rules',
  'rules suggest',
  'doctor',
  'sync',
];
const VIEWS = ['/?', '/?since=7d', '/calls?', '/calls?verdict=wrong', '/calls?q=nowhere', '/call?id=ID'];

async function timeAsync(work) {
  const startedAt = performance.now();
  const result = await work();
  return [(performance.now() - startedAt) / 1000, result];
}

/** A view is timed until its HTML has arrived. */
async function timeDashboard(store, id, note) {
  const options = { cwd: scratch, env, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, [cli, 'dashboard', '--store', store, '--json'], options);
  try {
    const [start, [output]] = await timeAsync(() => once(child.stdout, 'data'));
    note('`dashboard`, until it prints its address', start);
    const { origin, search } = new URL(JSON.parse(output).url);
    const load = async (view) => {
      const response = await fetch(`${origin}${view.replace('ID', id)}&${search.slice(1)}`);
      assert(response.ok, await response.text());
    };
    for (const view of VIEWS) {
      const [seconds] = await timeAsync(() => load(view));
      appendCall(store);
      const [afterCall] = await timeAsync(() => load(view));
      note(`The view \`${view.replace(/\?$/, '')}\``, seconds, afterCall);
    }
  } finally {
    child.kill();
  }
}

/** For each row, the seconds on each store: with nothing new, and just after a new call. */
const rows = new Map();
for (const size of SIZES) {
  const store = join(scratch, `store-${size}`);
  const ids = writeShapedStore(store, 'base', size);
  const start = (words) => timeNode([cli, ...words, '--store', store], { mayFail: words[0] === 'doctor' });
  const [conversation] = JSON.parse(start(['conversations', '--json']).stdout);
  const run = (line) =>
    start(line.replace('ID', ids.at(-1)).replace('CONVERSATION', conversation.id).split(' ')).seconds;
  const note = (what, seconds, afterCall) => rows.set(what, [...(rows.get(what) ?? []), seconds, afterCall]);
  for (const line of COMMANDS) {
    const seconds = run(line);
    appendCall(store);
    note(`\`${line}\``, seconds, run(line));
  }
  await timeDashboard(store, ids.at(-1), note);
  note('`label` on the newest call', run('label ID wrong'));
  note('`label` on the oldest call', run(`label ${ids[0]} wrong`));
  for (const line of ['calls --json', 'scrub --dry-run', 'prune --older-than 80d --yes'])
    note(`\`${line}\``, run(line));
}

printTable(
  ['What', ...SIZES.flatMap((size) => [`${figure(size)} calls`, 'After a new call'])],
  [...rows].map(([what, times]) => [
    what,
    ...times.map((seconds) => (seconds ? `${seconds.toFixed(2)} s` : '')),
  ]),
);
