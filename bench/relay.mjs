// The stdio wrapper against a bare Node pipe, in front of the same echo server. Linux only: it reads /proc.
// Usage: relay.mjs [--quick]    --quick leaves out the million calls.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { baseline, cli, env, interleaved, median, printRatios, scratch } from './support/measure.mjs';

const { splitLines } = await import(baseline('lines.mjs'));
const echo = [process.execPath, baseline('echo-server.mjs')];
const RUNS = 5;
const PAUSE_MS = 5;
const SMALL = {
  arguments: { text: 'find the open issues that mention the login page and list their titles' },
};
const RICH = {
  arguments: {
    repo: 'acme-corp/web-app',
    issue_number: 4217,
    labels: ['bug', 'ui'],
    text: 'Login fails on Safari 17',
  },
  _meta: { 'claudecode/toolUseId': 'toolu_01A09q90qw90lq917835lq9', progressToken: 7 },
};
const SECRET = { arguments: { text: 'connect to postgres://app:hunter2@db.example.com/orders' } };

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
    cpuMs: () =>
      readdirSync(`/proc/${child.pid}/task`)
        .map((thread) =>
          Number.parseInt(readFileSync(`/proc/${child.pid}/task/${thread}/schedstat`, 'utf8'), 10),
        )
        .reduce((sum, ns) => sum + ns / 1e6, 0),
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
const contender = (args, tool = 'echo') => ({
  args,
  tool,
  calls: 0,
  ...Object.fromEntries(
    ['starts', 'small', 'paced', 'rich', 'secret', 'cpu', 'mb', 'big'].map((figure) => [figure, []]),
  ),
});
const GUARD = ['--prefix', 'e_', '--on-collision', 'block'];
const pipe = contender([baseline('relay-pipe.mjs'), ...echo]);
const plain = contender(wrap('plain', 'echo'));
const guarded = contender(wrap('guarded', 'echo', ...GUARD), 'e_echo');
const indexed = contender(wrap('indexed', 'echo', ...GUARD, '--sqlite'), 'e_echo');

const rules = [
  { tool: 'echo', args: { text: '*password reset*' }, server: 'peer' },
  { args: { owner: 'acme' }, server: 'peer' },
];
const peers = [];
for (const store of ['guarded', 'indexed']) {
  mkdirSync(join(scratch, store));
  writeFileSync(join(scratch, store, 'rules.json'), JSON.stringify({ rules }));
  peers.push(await connect(contender(wrap(store, 'peer', '--prefix', 'p_'))));
}

const call = (c, params) => ++c.calls && c.link.time('tools/call', { name: c.tool, ...params });

async function callMany(c, n, times, { params = SMALL, pauseMs } = {}) {
  for (let i = 0; i < n; i++) {
    if (pauseMs) await sleep(pauseMs);
    const time = await call(c, params);
    times?.push(time);
  }
  // A result is logged after it is forwarded. That work must not be charged to the next contender.
  await c.link.time('ping');
}

/** One process is luckier than another, so each contender is started several times. */
async function measure(contenders) {
  for (let run = 0; run < RUNS; run++) await measureOnce(contenders);
}

async function measureOnce(contenders) {
  await interleaved(1, contenders, async (c) => {
    c.link = await connect(c);
    await callMany(c, 500);
    c.cpuBefore = c.link.cpuMs();
  });
  await interleaved(38, contenders, (c) => callMany(c, 250, c.small));
  for (const c of contenders) {
    c.cpu.push((c.link.cpuMs() - c.cpuBefore) / 9500);
    c.mb.push(c.link.memory());
  }
  await interleaved(10, contenders, (c) => callMany(c, 10, c.paced, { pauseMs: PAUSE_MS }));
  await interleaved(12, contenders, (c) => callMany(c, 250, c.rich, { params: RICH }));
  await interleaved(12, contenders, (c) => callMany(c, 250, c.secret, { params: SECRET }));
  await interleaved(3, contenders, async (c) => {
    c.big.push(await call(c, { arguments: { bytes: 10_000_000 } }));
    await callMany(c, 1);
  });
  for (const c of contenders) await c.link.close();
}

/** The indexer syncs once more after its last wrapper has gone. */
async function indexerEnded() {
  const isIndexer = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === join(scratch, 'indexed');
    } catch {
      return false;
    }
  };
  while (readdirSync('/proc').some(isIndexer)) await sleep(50);
}

await interleaved(40, [pipe, plain, guarded], async (c) => (await connect(c)).close());
await measure([pipe, plain, guarded]);
// The indexer takes a share of the machine, so it runs against a pipe of its own.
const secondPipe = contender(pipe.args);
await measure([secondPipe, indexed]);
await interleaved(20, [secondPipe, indexed], async (c) => {
  await indexerEnded();
  await (await connect(c)).close();
});
await indexerEnded();
for (const peer of peers) await peer.close();

const logged = (store) =>
  readdirSync(join(scratch, store, 'calls')).reduce(
    (n, file) => n + readFileSync(join(scratch, store, 'calls', file), 'latin1').split('\n').length - 1,
    0,
  );
if (Object.entries({ plain, guarded, indexed }).some(([store, { calls }]) => logged(store) !== calls))
  throw new Error('calls are missing from the log');

const FIGURES = [
  ['Median small call', 'small', 1000, 'µs', 1.25, 1.1],
  [`Median small call after a pause of ${PAUSE_MS} ms`, 'paced', 1000, 'µs'],
  ["Median call with four arguments and a client's ids", 'rich', 1000, 'µs'],
  ['Median call with a secret to mask', 'secret', 1000, 'µs'],
  ['Processor time for a small call', 'cpu', 1000, 'µs'],
  ['Start to first reply', 'starts', 1, 'ms', 1.25, 1.1],
  ['A 10 MB result', 'big', 1, 'ms', 1.5, 1.1],
  ['Memory after 10,000 calls', 'mb', 1, 'MB', 1.3, 1.1],
];
const rowsOf = (label, c, against) =>
  FIGURES.map(([what, figure, scale, ...rest]) => [
    what + label,
    median(c[figure]) * scale,
    median(against[figure]) * scale,
    ...rest,
  ]);
const rows = [
  ...rowsOf('', plain, pipe),
  ...rowsOf(', guarded', guarded, pipe),
  ...rowsOf(', guarded and with --sqlite', indexed, secondPipe),
];

if (!process.argv.includes('--quick')) {
  plain.link = await connect(plain);
  await callMany(plain, 100_000);
  const early = plain.link.memory();
  await callMany(plain, 900_000);
  rows.push(['Memory after a million calls, against after 100,000', plain.link.memory(), early, 'MB', 1.1]);
  await plain.link.close();
}
printRatios(rows);
