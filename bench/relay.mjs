// The stdio wrapper against a bare Node pipe, in front of the same echo server. Linux only: it reads /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { splitLines } from './baselines/lines.mjs';
import {
  baseline,
  cli,
  env,
  interleaved,
  isQuick,
  median,
  printRatios,
  scratch,
} from './support/measure.mjs';
import { loadCalls } from './support/recorded-calls.mjs';

const STARTS = isQuick ? 9 : 41;
/** One process is luckier than another, so each contender is started several times. */
const RUNS = isQuick ? 1 : 3;
const PAUSE_MS = 5;
const CALLS_BEFORE_MEMORY = 10_000;
const echo = [process.execPath, baseline('echo-server.mjs')];
const { calls: recorded, origin } = loadCalls();

function open(args) {
  const child = spawn(process.execPath, args, { env, cwd: scratch, stdio: ['pipe', 'pipe', 'inherit'] });
  let deliver;
  let id = 0;
  child.stdout.on(
    'data',
    splitLines((line) => deliver({ at: performance.now(), line })),
  );
  return {
    /** The clock stops when the whole reply has arrived, before it is parsed. */
    async time(method, params) {
      const request = `${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`;
      const reply = new Promise((resolve) => {
        deliver = resolve;
      });
      const startedAt = performance.now();
      child.stdin.write(request);
      const { at, line } = await reply;
      const { result } = JSON.parse(line);
      if (method !== 'ping' && (!result || result.isError))
        throw new Error(`the call failed: ${line.slice(0, 300)}`);
      return at - startedAt;
    },
    memory: () => readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1] / 1024,
    close: () => child.stdin.end() && once(child, 'close'),
  };
}

async function connect(contender) {
  const startedAt = performance.now();
  const link = open(contender.args);
  await link.time('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  contender.starts.push(performance.now() - startedAt);
  await link.time('tools/list', {});
  return link;
}

const wrap = (store, name, ...flags) => [
  cli,
  'wrap',
  '--store',
  join(scratch, store),
  '--name',
  name,
  ...flags,
  '--',
  ...echo,
];
const contender = (args, prefix = '') => ({ args, prefix, calls: 0, starts: [], paced: [], big: [], mb: [] });
const pipe = contender([baseline('relay-pipe.mjs'), ...echo]);
const plain = contender(wrap('plain', 'echo'));
const guarded = contender(wrap('guarded', 'echo', '--prefix', 'e_', '--on-collision', 'block'), 'e_');
const contenders = [pipe, plain, guarded];

const rules = [
  { tool: 'echo', args: { text: '*password reset*' }, server: 'peer' },
  { args: { owner: 'acme' }, server: 'peer' },
];
mkdirSync(join(scratch, 'guarded'));
writeFileSync(join(scratch, 'guarded/rules.json'), JSON.stringify({ rules }));
const peer = await connect(contender(wrap('guarded', 'peer', '--prefix', 'p_')));

function call(subject, { tool, args, reply }) {
  const _meta = { 'claudecode/toolUseId': `toolu_01A09q90qw90lq${++subject.calls}`, reply };
  return subject.link.time('tools/call', { name: subject.prefix + tool, arguments: args, _meta });
}

await interleaved(STARTS, contenders, async (subject) => (await connect(subject)).close());
for (let run = 0; run < RUNS; run++) {
  for (const subject of contenders) subject.link = await connect(subject);
  // There is no warm-up, since a real wrapper gets few calls. The pause lets the last one finish its logging.
  await interleaved(recorded.length, contenders, async (subject) => {
    await sleep(PAUSE_MS);
    subject.paced.push(await call(subject, recorded[subject.paced.length % recorded.length]));
  });
  for (const subject of contenders) {
    for (let n = recorded.length; n < CALLS_BEFORE_MEMORY; n++)
      await call(subject, recorded[n % recorded.length]);
    subject.mb.push(subject.link.memory());
  }
  await interleaved(5, contenders, async (subject) => {
    subject.big.push(await call(subject, { tool: 'echo', args: {}, reply: { bytes: 10_000_000 } }));
    // A result is logged after it is forwarded. That work must not be charged to the next contender.
    await subject.link.time('ping');
  });
  for (const subject of contenders) await subject.link.close();
}
await peer.close();

for (const [store, { calls }] of Object.entries({ plain, guarded })) {
  const folder = join(scratch, store, 'calls');
  const log = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'latin1'));
  if (log.join('').split('\n').length - 1 !== calls) throw new Error('Calls are missing from the log.');
}

const FIGURES = [
  [`Median of ${recorded.length} ${origin} calls, with pauses`, 'paced', 'ms', 1.6],
  ['Start to first reply', 'starts', 'ms', 1.25],
  ['A 10 MB result', 'big', 'ms', 1.25],
  ['Memory after 10,000 calls', 'mb', 'MB', 1.25],
];
const rowsOf = (subject, label) =>
  FIGURES.map(([what, name, ...rest]) => [what + label, median(subject[name]), median(pipe[name]), ...rest]);
printRatios([...rowsOf(plain, ''), ...rowsOf(guarded, ', guarded')], 'The bare pipe');
