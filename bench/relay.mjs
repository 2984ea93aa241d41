// The stdio wrapper against a bare Node pipe, in front of the same echo server. Linux only: it reads /proc.
// Usage: relay.mjs [--quick]    --quick leaves out the million calls.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { baseline, cli, env, interleaved, median, printRatios, scratch } from './support/measure.mjs';

const { splitLines } = await import(baseline('lines.mjs'));
const echo = [process.execPath, baseline('echo-server.mjs')];
const SMALL = { text: 'find the open issues that mention the login page and list their titles' };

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
      if (!result || result.isError) throw new Error(`the call failed: ${line.slice(0, 300)}`);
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
const contender = (args, tool = 'echo') => ({ args, tool, starts: [], small: [], big: [], calls: 0 });
const pipe = contender([baseline('relay-pipe.mjs'), ...echo]);
const plain = contender(wrap('plain', 'echo'));
const guarded = contender(wrap('guarded', 'echo', '--prefix', 'e_', '--on-collision', 'block'), 'e_echo');
const indexed = contender(wrap('indexed', 'echo', '--sqlite'));

mkdirSync(join(scratch, 'guarded'));
const rules = [
  { tool: 'echo', args: { text: '*password reset*' }, server: 'peer' },
  { args: { owner: 'acme' }, server: 'peer' },
];
writeFileSync(join(scratch, 'guarded/rules.json'), JSON.stringify({ rules }));
const peer = await connect(contender(wrap('guarded', 'peer', '--prefix', 'p_')));

const call = (c, args) => ++c.calls && c.link.time('tools/call', { name: c.tool, arguments: args });
const callMany = async (c, n, times) => {
  for (let i = 0; i < n; i++) {
    const time = await call(c, SMALL);
    times?.push(time);
  }
};

async function measure(contenders) {
  await interleaved(1, contenders, async (c) => {
    c.link = await connect(c);
    await callMany(c, 500);
  });
  await interleaved(95, contenders, (c) => callMany(c, 100, c.small));
  for (const c of contenders) c.mb = c.link.memory();
  await interleaved(11, contenders, async (c) => {
    c.big.push(await call(c, { bytes: 10_000_000 }));
    // The wrapper reads a result after forwarding it, which must not be charged to the next contender.
    await call(c, SMALL);
  });
  for (const c of contenders) await c.link.close();
}

await interleaved(40, [pipe, plain, guarded], async (c) => (await connect(c)).close());
await measure([pipe, plain, guarded]);
// The indexer takes a share of the machine, so it runs against a pipe of its own.
const secondPipe = contender(pipe.args);
await measure([secondPipe, indexed]);
await peer.close();

const logged = (store) =>
  readdirSync(join(scratch, store, 'calls')).reduce(
    (n, file) => n + readFileSync(join(scratch, store, 'calls', file), 'latin1').split('\n').length - 1,
    0,
  );
if (logged('plain') !== plain.calls || logged('guarded') !== guarded.calls)
  throw new Error('calls are missing from the log');

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const rowsOf = (label, c, against) => [
  [`Median small call${label}`, median(c.small) * 1000, median(against.small) * 1000, 'µs', 1.25, 1.1],
  [`Mean small call${label}`, mean(c.small) * 1000, mean(against.small) * 1000, 'µs'],
  ...(c.starts.length > 1
    ? [[`Start to first reply${label}`, median(c.starts), median(against.starts), 'ms', 1.25, 1.1]]
    : []),
  [`A 10 MB result${label}`, median(c.big), median(against.big), 'ms', 1.5, 1.1],
  [`Memory after 10,000 calls${label}`, c.mb, against.mb, 'MB', 1.3, 1.1],
];
const rows = [
  ...rowsOf('', plain, pipe),
  ...rowsOf(', with prefix, guard and rules', guarded, pipe),
  ...rowsOf(', with --sqlite', indexed, secondPipe),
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
