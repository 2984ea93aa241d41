import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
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
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeSyntheticStore } from '../../bench/support/synthetic-store.mjs';
import { cli, filesUnder, jsonLines, sandbox } from '../support/sandbox.ts';
import { mock, startWrapper, until, wrappedMock } from '../support/wrapper.ts';

const today = (box) => join(box.store, 'calls', `${new Date().toISOString().slice(0, 10)}.jsonl`);
const start = (box, args) =>
  spawn(process.execPath, [cli, ...args], {
    cwd: box.cwd,
    env: box.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
const moments = (count, max) => fc.sample(fc.integer({ min: 0, max }), { numRuns: count, unbiased: true });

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

test('40 wrappers of 500 calls each, while reports run, give 20,000 whole lines, each indexed once', async () => {
  const box = sandbox();
  let running = true;
  const reporting = [1, 2].map(async () => {
    const endings = [];
    while (running) endings.push(await once(start(box, ['report']), 'close'));
    return endings;
  });
  await Promise.all(
    Array.from({ length: 40 }, async (_, n) => {
      const wrapper = await wrappedMock(box, `server-${n}`, [`tool-${n}`]);
      for (let call = 0; call < 500; call++)
        await wrapper.call(`tool-${n}`, { text: `${call}`, padding: 'x'.repeat(call) });
      await wrapper.close();
      expect(wrapper.stderr()).toBe('');
    }),
  );
  running = false;
  expect((await Promise.all(reporting)).flat().filter(([code]) => code !== 0)).toEqual([]);
  const lines = filesUnder(join(box.store, 'calls')).flatMap((file) =>
    readFileSync(file, 'utf8').split('\n').slice(0, -1),
  );
  expect(lines).toHaveLength(20_000);
  expect(new Set(lines.map((line) => JSON.parse(line).id)).size).toBe(20_000);
  expect(box.report()).toMatchObject({ calls: 20_000, coverage: { unreadable_lines: 0 } });
}, 300_000);

test.each(['wrapper', 'server'])(
  'SIGKILL of the %s at random moments leaves every call that it got in the log once',
  async (victim) => {
    const box = sandbox();
    const seen = box.write('seen', '');
    const pidFile = join(box.home, 'pid');
    let n = 0;
    for (const moment of moments(12, 40)) {
      const wrapper = startWrapper(box, [
        '--name',
        's',
        '--',
        'sh',
        '-c',
        `echo $$ > ${pidFile}; exec "$@"`,
        'sh',
        ...mock({ seen }),
      ]);
      await wrapper.connect();
      for (let lane = 0; lane < 3; lane++) {
        (async () => {
          for (;;) await wrapper.call('echo', { n: ++n });
        })();
      }
      await sleep(moment);
      process.kill(
        victim === 'wrapper' ? wrapper.child.pid : Number(readFileSync(pidFile, 'utf8')),
        'SIGKILL',
      );
      await wrapper.exited;
    }
    expect(box.run(['sync']).status).toBe(0);
    // A kill can tear the line that was being written, which the journal then supplies again.
    const logged = box.calls().map(({ args_summary }) => args_summary.n);
    const reached = [...readFileSync(seen, 'utf8').matchAll(/"n":(\d+)\}/g)].map(([, digits]) =>
      Number(digits),
    );
    expect(reached.length).toBeGreaterThan(12);
    expect(new Set(logged).size).toBe(logged.length);
    expect(reached.filter((call) => !logged.includes(call))).toEqual([]);
    const wholeLines = filesUnder(join(box.store, 'calls')).flatMap((file) =>
      readFileSync(file, 'utf8').match(/^\{.*\}$/gm),
    );
    expect(wholeLines).toHaveLength(logged.length);
  },
);

test('SIGKILL of the indexer at random moments changes no figure', async () => {
  const box = sandbox();
  writeSyntheticStore(box.store, 40_000);
  const startedAt = performance.now();
  const whole = box.report();
  const took = Math.round(performance.now() - startedAt);
  rmSync(join(box.store, 'attrib.db'));
  for (const moment of moments(8, took >> 1)) {
    const indexer = start(box, ['sync']);
    setTimeout(() => indexer.kill('SIGKILL'), moment);
    await once(indexer, 'close');
  }
  expect(box.report()).toEqual(whole);
});

test('SIGKILL of prune at random moments leaves log and index in step, and the recent days whole', async () => {
  for (const moment of moments(4, 900)) {
    const box = sandbox();
    writeSyntheticStore(box.store, 6000, { spanMs: 30 * 86_400_000 });
    const since = new Date(Date.now() - 9 * 86_400_000).toISOString();
    const { calls, wrong_server } = box.report('--since', since);
    const prune = start(box, ['prune', '--older-than', '10d', '--yes']);
    setTimeout(() => prune.kill('SIGKILL'), moment);
    await once(prune, 'close');
    expect(box.report().calls).toBe(box.logged().length);
    expect(box.report('--since', since)).toMatchObject({
      calls,
      wrong_server: { contested: wrong_server.contested },
    });
  }
});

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
