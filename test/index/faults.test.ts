import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeSyntheticStore } from '../../bench/support/synthetic-store.mjs';
import { cli, filesUnder, jsonLines, sandbox } from '../support/sandbox.ts';
import { until, wrappedMock } from '../support/wrapper.ts';

const today = (box) => join(box.store, 'calls', `${new Date().toISOString().slice(0, 10)}.jsonl`);

/** Starts a wrapper whose clock reads what the file `clock` says. */
function withClock(box, time) {
  const clock = box.write('clock', time);
  const preload = box.write(
    'clock.cjs',
    `const Real = Date; const now = () => Real.parse(require('fs').readFileSync(${JSON.stringify(clock)}, 'utf8'));
     globalThis.Date = class extends Real { constructor(...given) { super(...(given.length ? given : [now()])); } static now = now; };`,
  );
  return { env: { NODE_OPTIONS: `--require ${preload}` } };
}

test('a store that cannot be written costs one warning and no call', async () => {
  const box = sandbox();
  const flags = [
    '--store',
    join(box.write('a-file', ''), 'store'),
    '--prefix',
    'p_',
    '--on-collision',
    'block',
    '--sqlite',
  ];
  const wrapper = await wrappedMock(box, 's', ['echo'], flags);
  for (const text of ['a', 'b', 'c'])
    expect((await wrapper.call('p_echo', { text })).result.content[0].text).toBe(text);
  expect(await wrapper.close()).toMatchObject({ code: 0 });
  expect(wrapper.stderr()).toMatch(/^mcp-attrib: cannot log to [^\n]+\n$/);
});

test.runIf(existsSync('/dev/full'))(
  'a full disk costs one warning, and its calls are logged once there is room',
  async () => {
    const box = sandbox();
    const log = today(box);
    mkdirSync(join(box.store, 'calls'), { recursive: true });
    symlinkSync('/dev/full', log);
    const wrapper = await wrappedMock(box, 's', ['echo']);
    for (const text of ['a', 'b'])
      expect((await wrapper.call('echo', { text })).result.content[0].text).toBe(text);
    await until(() => wrapper.stderr());
    rmSync(log);
    await wrapper.call('echo', { text: 'c' });
    await wrapper.close();
    expect(wrapper.stderr()).toMatch(/^mcp-attrib: cannot log to [^\n]+ENOSPC[^\n]+\n$/);
    expect(box.logged().map(({ args_summary }) => args_summary.text)).toEqual(['a', 'b', 'c']);
  },
);

test('an index that runs out of room says so, and is whole once there is room', () => {
  const box = sandbox();
  writeSyntheticStore(box.store, 10_000);
  const limited = spawnSync(
    'sh',
    ['-c', 'trap "" XFSZ; ulimit -f 2000; exec "$@"', 'sh', process.execPath, cli, 'sync'],
    { cwd: box.cwd, env: box.env, encoding: 'utf8' },
  );
  expect(limited).toMatchObject({ status: 2, stderr: expect.stringMatching(/attrib\.db.*space/s) });
  expect(box.report().calls).toBe(10_000);
});

test('an append never joins onto a torn line', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  await wrapper.call('echo');
  await until(() => box.logged().length === 1);
  appendFileSync(today(box), '{"v":1,"ts":"2026-');
  expect(box.report()).toMatchObject({ calls: 1, coverage: { unreadable_lines: 1 } });
  await wrapper.call('echo');
  await wrapper.close();
  expect(readFileSync(today(box), 'utf8').split('\n')[1]).toBe('{"v":1,"ts":"2026-');
  expect(box.report()).toMatchObject({ calls: 2, coverage: { unreadable_lines: 1 } });
});

test('a log file that is deleted or replaced while in use takes the next call, and the index follows', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  const texts = () => box.calls().map(({ args_summary }) => args_summary.text);
  const call = async (text) => {
    await wrapper.call('echo', { text });
    await until(() => existsSync(today(box)) && readFileSync(today(box), 'utf8').includes(text));
  };
  await call('one');
  expect(texts()).toEqual(['one']);
  rmSync(today(box));
  await call('two');
  expect(texts()).toEqual(['two']);
  renameSync(box.write('edited', readFileSync(today(box), 'utf8').replace('two', 'owt')), today(box));
  await call('three');
  expect(texts()).toEqual(['owt', 'three']);
});

test('midnight, and a clock that steps back, file each call under the day it was made', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo'], [], withClock(box, '2026-03-01T23:59:59.900Z'));
  const slow = wrapper.call('echo', { text: 'before', delay: 300 });
  await wrapper.request('ping');
  box.write('clock', '2026-03-02T00:00:00.100Z');
  await Promise.all([slow, wrapper.call('echo', { text: 'after' })]);
  await until(() => box.logged().length === 2);
  expect(box.run(['sync']).status).toBe(0);
  box.write('clock', '2026-02-28T12:00:00.000Z');
  await wrapper.call('echo', { text: 'back' });
  await wrapper.close();

  const filed = filesUnder(join(box.store, 'calls')).map((file) => [
    file.slice(-16, -6),
    jsonLines(readFileSync(file, 'utf8'))[0].args_summary.text,
  ]);
  expect(filed).toEqual([
    ['2026-02-28', 'back'],
    ['2026-03-01', 'before'],
    ['2026-03-02', 'after'],
  ]);
  expect(box.calls().every(({ duration_ms }) => duration_ms >= 0 && duration_ms < 60_000)).toBe(true);
  expect(box.report().days.map(({ calls }) => calls)).toEqual([1, 1, 1]);
});

test('a clock that steps back hides no rival, of the calls before or after', async () => {
  const box = sandbox();
  const clock = withClock(box, '2026-03-01T12:00:00.000Z');
  const wrappers = await Promise.all(['a', 'b'].map((name) => wrappedMock(box, name, ['echo'], [], clock)));
  for (const time of ['2026-03-01T12:30:00.000Z', '2026-03-01T11:00:00.000Z']) {
    box.write('clock', time);
    await wrappers[0].call('echo');
  }
  await until(() => box.logged().length === 2);
  const rivals = () => box.calls().map(({ rivals }) => rivals);
  expect(rivals()).toEqual([['b'], ['b']]);
  await Promise.all(wrappers.map((wrapper) => wrapper.close()));
  expect(rivals()).toEqual([['b'], ['b']]);
});

test('a clock that steps back hides no collision that was never hit', async () => {
  const box = sandbox();
  const clock = withClock(box, '2026-03-01T12:00:00.000Z');
  const wrappers = await Promise.all(['a', 'b'].map((name) => wrappedMock(box, name, ['echo'], [], clock)));
  box.write('clock', '2026-03-01T11:00:00.000Z');
  await Promise.all(wrappers.map((wrapper) => wrapper.close()));
  expect(box.report().known_collisions).toMatchObject([{ tool_name: 'echo', servers: ['a', 'b'] }]);
});

test.each([
  ['deleted', (file) => rmSync(file)],
  ['not a database', (file) => writeFileSync(file, 'junk '.repeat(9999))],
  ['cut short', (file, bytes) => writeFileSync(file, bytes.subarray(0, bytes.length >> 1))],
  ['overwritten in the middle', (file, bytes) => writeFileSync(file, bytes.fill(0xff, 1 << 16))],
  ['from a newer version', (file, bytes) => writeFileSync(file, bytes.fill(9, 62, 64))],
])('an index that is %s is rebuilt', (_, damage) => {
  const box = sandbox();
  writeSyntheticStore(box.store, 2000);
  const before = box.report();
  const file = join(box.store, 'attrib.db');
  damage(file, readFileSync(file));
  expect(box.report()).toEqual(before);
});
