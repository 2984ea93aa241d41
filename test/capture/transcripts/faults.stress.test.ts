import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { refreshImports } from '../../../src/capture/transcripts/refresh.ts';
import { loadCatalog } from '../../../src/store/catalogs.ts';
import { cli, filesUnder } from '../../support/sandbox.ts';
import { claude, importing, jsonl, manyCalls, SEARCH, toolu } from './support.ts';

const MB = 1e6;

const start = (box, file) =>
  spawn(process.execPath, [cli, 'import', file], { cwd: box.cwd, env: box.env, stdio: 'ignore' });

/** A kill can tear the line that is being written. */
const wholeLines = (box) =>
  filesUnder(join(box.store, 'imported'))
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .flatMap((line) => {
      try {
        return JSON.parse(line);
      } catch {
        return [];
      }
    });

/** Imports a generated file with the heap capped, and measures the process's peak memory. */
function importCapped(pieces) {
  const box = importing();
  const file = box.write('big', '');
  const fd = openSync(file, 'w');
  for (const piece of pieces) writeSync(fd, piece);
  closeSync(fd);
  const hook = box.write(
    'peak.cjs',
    "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));",
  );
  const run = box.run(['import', '--json', file], {
    env: { NODE_OPTIONS: `--max-old-space-size=200 -r ${hook}` },
  });
  rmSync(file);
  return {
    ...run,
    box,
    summary: JSON.parse(run.stdout),
    peak: Number(/peak (\d+)/.exec(run.stderr)[1]) * 1024,
  };
}

test('SIGKILL at random moments loses and doubles nothing', async () => {
  const box = importing();
  const count = 12_000;
  const file = box.write('a.jsonl', manyCalls(count));
  const written = () =>
    filesUnder(join(box.store, 'imported')).reduce((sum, day) => sum + statSync(day).size, 0);
  const signals = [];
  for (const [growth, delay] of fc.sample(fc.tuple(fc.integer({ min: 1, max: MB }), fc.nat(40)), 6)) {
    const target = written() + growth;
    const child = start(box, file);
    const exit = once(child, 'exit');
    while (child.exitCode === null && written() < target) await pause(10);
    setTimeout(() => child.kill('SIGKILL'), delay);
    signals.push((await exit)[1]);
  }
  expect(signals).toContain('SIGKILL');
  await refreshImports(box.store);
  const calls = wholeLines(box);
  expect(calls).toHaveLength(count);
  expect(new Set(calls.map(({ args_summary }) => args_summary.n)).size).toBe(count);
  expect(calls.filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
  expect(box.offers()).toHaveLength(1);
});

test('imports that run at once write each call once', async () => {
  const box = importing();
  const file = box.write('a.jsonl', manyCalls(2000));
  const exits = await Promise.all([1, 2, 3].map(() => once(start(box, file), 'exit')));
  expect(exits.map(([code]) => code)).toEqual([0, 0, 0]);
  expect(box.logged('imported')).toHaveLength(2000);
});

test('the one call at the end of a 600 MB transcript is found in under 250 MB', () => {
  const { call, result } = claude();
  const filler = jsonl([100, 10_000, MB - 11_000].map((size) => result(0, toolu(0), 'x'.repeat(size))));
  const { summary, peak } = importCapped([...Array(600).fill(filler), jsonl(call(1, toolu(1), SEARCH))]);
  expect(summary.calls).toBe(1);
  expect(peak).toBeLessThan(250 * MB);
});

test('a document on one line streams too', () => {
  const filler = `${JSON.stringify({ role: 'assistant', content: 'x'.repeat(MB) })},`;
  const call = { type: 'mcp_call', server_label: 'a', name: 't' };
  const { summary, peak } = importCapped([
    '{"messages":[',
    ...Array(150).fill(filler),
    `${JSON.stringify(call)}]}`,
  ]);
  expect(summary.calls).toBe(1);
  expect(peak).toBeLessThan(250 * MB);
});

test('a line past 32 MiB is skipped, and absurd nesting costs only its own depth', () => {
  const { call } = claude();
  const nested = (n, depth) =>
    jsonl(call(n, toolu(n), SEARCH, { deep: 0 })).replace(
      '"deep":0',
      `"deep":${'['.repeat(depth)}${']'.repeat(depth)}`,
    );
  const { summary, peak } = importCapped([
    nested(1, 40_000),
    ...Array(150).fill('x'.repeat(MB)),
    '\n',
    nested(2, 5 * MB),
  ]);
  expect(summary).toMatchObject({ calls: 2, skipped_lines: [{ lines: 1 }] });
  expect(peak).toBeLessThan(250 * MB);
});

test.each([
  ['', '\n', ''],
  ['[\n', ',\n', '{}]'],
])('results of 12 MB that are not ASCII do not pile up in memory (%j)', (opening, separator, closing) => {
  const output = 'a line → as a tool returns it\n'.repeat(360_000);
  const call = JSON.stringify({ type: 'mcp_call', server_label: 'a', name: 't', output }) + separator;
  const { summary, peak } = importCapped([opening, ...Array(45).fill(call), closing]);
  expect(summary.calls).toBe(45);
  // The file has over 500 MB.
  expect(peak).toBeLessThan(400 * MB);
});

test.each([
  ['a window of 1 GiB', '28b52ffd00a0'],
  ['one segment of 1 GiB', '28b52ffda000000040'],
])('a compressed file with %s is refused before it takes that memory', (_, header) => {
  const { summary, peak } = importCapped([Buffer.from(header + '08000020'.repeat(10), 'hex')]);
  expect(summary.unread_files[0].reason).toContain('window of over 32 MiB');
  expect(peak).toBeLessThan(250 * MB);
});

test('a first record is looked for in 1,000 lines and no further', () => {
  const after = (lines) => importCapped(['noise\n'.repeat(lines), manyCalls(1)]);
  expect([after(999).status, after(1000).status]).toEqual([0, 2]);
});

test('tool names past 5,000 are counted, but offered to no rival', () => {
  const { call } = claude();
  const calls = Array.from({ length: 5100 }, (_, n) => jsonl(call(n, toolu(n), `mcp__a__tool${n}`)));
  const { summary, box } = importCapped(calls);
  expect(summary.calls).toBe(5100);
  expect(box.offers()[0].tools).toHaveLength(5000);
});

test('a result is not looked for past 5,000 open calls', () => {
  const { use, result } = claude();
  const uses = Array.from({ length: 8000 }, (_, n) => use(n, toolu(n), SEARCH));
  const { box } = importCapped([jsonl([...uses, result(9000, toolu(0)), result(9000, toolu(7999))])]);
  const calls = box.imported();
  expect([calls[0].outcome, calls.at(-1).outcome]).toEqual(['unanswered', 'ok']);
});

test('a result is not looked for past 32 MiB', () => {
  const { use, result } = claude();
  const filler = jsonl([result(2, toolu(99), 'x'.repeat(MB))]);
  const { box } = importCapped([
    jsonl([use(0, toolu(0), SEARCH)]),
    ...Array(20).fill(filler),
    jsonl([use(1, toolu(1), SEARCH)]),
    ...Array(20).fill(filler),
    jsonl([result(3, toolu(0)), result(3, toolu(1))]),
  ]);
  expect(box.imported().map(({ outcome }) => outcome)).toEqual(['unanswered', 'ok']);
});

test("a project's path is cut at 1,024 characters", () => {
  const records = claude().call(1, toolu(1), SEARCH);
  const { box } = importCapped([jsonl(records.map((record) => ({ ...record, cwd: `/${'x'.repeat(MB)}` })))]);
  expect(box.imported()[0].project).toHaveLength(1024);
});

test('a prompt is searched for names in its first 100,000 characters', () => {
  const { ask, call } = claude();
  const turn = (n, words) => [ask(n, `${'word '.repeat(words)}github`), ...call(n, toolu(n), SEARCH)];
  const { box } = importCapped([jsonl([...turn(1, 19_000), ...turn(2, 2 * MB)])]);
  expect(box.imported().map(({ prompt }) => prompt.servers)).toEqual([['github'], []]);
});

test('a definition that is too long or too deep leaves only its name', () => {
  const deep = JSON.parse(`${'{"a":'.repeat(70)}1${'}'.repeat(70)}`);
  const tools = [
    { name: 'long', description: 'x'.repeat(MB) },
    { name: 'deep', input_schema: deep },
  ];
  const { box } = importCapped([
    jsonl([
      { type: 'mcp_list_tools', server_label: 'a', tools },
      { type: 'mcp_call', server_label: 'a', name: 'long', output: 'x' },
    ]),
  ]);
  expect(loadCatalog(box.store, box.offers()[0].catalog_hash)).toEqual([{ name: 'deep' }, { name: 'long' }]);
});

test('a document of over a million messages is refused', () => {
  const { status, summary } = importCapped(['[\n', '{"role":"user","content":""},'.repeat(1_100_000), '{}]']);
  expect(status).toBe(2);
  expect(summary.unread_files[0].reason).toContain('over 1,000,000 messages');
});

test('calls that are never answered do not fill the memory', () => {
  const { use } = claude();
  const text = 'word '.repeat(MB / 10);
  const lines = function* () {
    for (let n = 0; n < 300; n++) yield jsonl([use(n, toolu(n), SEARCH, { text })]);
  };
  const { box, peak } = importCapped(lines());
  expect(box.logged('imported')).toHaveLength(300);
  expect(peak).toBeLessThan(250 * MB);
});
