import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeSyntheticStore } from '../../bench/support/synthetic-store.mjs';
import { openSqlite } from '../../src/base/sqlite.ts';
import { cli, filesUnder, sandbox } from '../support/sandbox.ts';
import { mock, startWrapper, wrappedMock } from '../support/wrapper.ts';

const start = (box, args) =>
  spawn(process.execPath, [cli, ...args], {
    cwd: box.cwd,
    env: box.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
const moments = (count, max) => fc.sample(fc.integer({ min: 0, max }), { numRuns: count, unbiased: true });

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
          for (;;) await wrapper.call('echo', { n: ++n }, { callId: `${n}` });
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
    const calls = box.calls();
    const logged = calls.map(({ client_call_id }) => Number(client_call_id));
    // Only the very last call before a kill can lack its arguments.
    const bare = calls.filter(({ args_summary }) => args_summary.n === undefined);
    expect(new Set(bare.map(({ session }) => session)).size).toBe(victim === 'wrapper' ? bare.length : 0);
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

/** Kills a command as soon as `isDue` holds. Returns whether the kill came before the command's own end. */
async function killWhen(box, args, isDue) {
  const child = start(box, args);
  const closed = once(child, 'close');
  while (child.exitCode === null && child.signalCode === null && !isDue()) await sleep(1);
  child.kill('SIGKILL');
  return (await closed)[1] === 'SIGKILL';
}

test('an indexer that is killed after each commit resumes, and changes no figure', async () => {
  const box = sandbox();
  writeSyntheticStore(box.store, 100, { seed: 2 });
  expect(box.run(['sync']).status).toBe(0);
  writeSyntheticStore(box.store, 12_000);
  const file = join(box.store, 'attrib.db');
  const db = openSqlite(file, { readonly: true });
  const commits = () => db.pragma('data_version', { simple: true });
  const hasWorkLeft = db.prepare("SELECT 1 FROM meta WHERE key = 'stale since' AND value NOT NULL");
  const build = () =>
    box.run(['query', '--csv', '--sql', "SELECT value FROM meta WHERE key = 'build'"]).stdout;
  const firstBuild = db.prepare("SELECT value FROM meta WHERE key = 'build'").pluck().get();

  let interrupted = 0;
  for (let round = 0; round < 12; round++) {
    const before = commits();
    if (!(await killWhen(box, ['sync'], () => commits() !== before))) break;
    if (hasWorkLeft.get()) interrupted++;
  }
  db.close();
  expect(interrupted).toBeGreaterThan(0);
  const resumed = box.report();
  expect(build()).toContain(firstBuild);
  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
  expect(resumed).toEqual(box.report());
});

test.each([
  ['has removed the index', (box) => join(box.store, 'attrib.db')],
  ['has begun to remove days', (box) => filesUnder(join(box.store, 'calls')).sort()[0]],
])('prune, killed once it %s, leaves log and index in step, and the recent days whole', async (_, fileIn) => {
  const box = sandbox();
  writeSyntheticStore(box.store, 6000, { spanMs: 30 * 86_400_000 });
  const since = new Date(Date.now() - 9 * 86_400_000).toISOString();
  const { calls, wrong_server } = box.report('--since', since);
  const file = fileIn(box);
  expect(await killWhen(box, ['prune', '--older-than', '10d', '--yes'], () => !existsSync(file))).toBe(true);
  expect(box.report().calls).toBe(box.logged().length);
  expect(box.report('--since', since)).toMatchObject({
    calls,
    wrong_server: { contested: wrong_server.contested },
  });
});
