// Which wrappers count as running, as seen by a process that cannot ask the system about them.
import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Log } from '../../analysis/support.ts';
import { filesUnder, sandbox } from '../../support/sandbox.ts';
import { until, wrappedMock } from '../../support/wrapper.ts';

const BLOCK = ['--on-collision', 'block', '--client', 'flat'];
const liveFiles = (box) => filesUnder(join(box.store, 'live'));
const preloading = (box, code) => ({ env: { NODE_OPTIONS: `--require ${box.write('preload.cjs', code)}` } });
const outcomes = (box) => box.calls().map(({ outcome }) => outcome);
const endings = (box) => box.logged('sessions').flatMap(({ end_reason }) => end_reason ?? []);

function letPass(box, minutes) {
  for (const file of liveFiles(box)) {
    const then = new Date(statSync(file).mtimeMs - minutes * 60_000);
    utimesSync(file, then, then);
  }
}

/** A wrapper with an open call, whose file says that it runs in another container. */
async function inContainer(box, options) {
  const wrapper = await wrappedMock(box, 's', ['echo'], [], options);
  wrapper.call('echo', { hang: true });
  await wrapper.request('ping');
  const [file] = liveFiles(box);
  const live = JSON.parse(readFileSync(file, 'utf8'));
  Object.assign(live.owner, { machine: 'container', pidSpace: 'container' });
  writeFileSync(file, JSON.stringify(live));
  return wrapper;
}

test('a wrapper in another container is not taken for dead after each of two sleeps', async () => {
  const box = sandbox();
  await inContainer(box);
  for (const minutes of [20, 600]) {
    letPass(box, minutes);
    expect(outcomes(box)).toEqual([]);
    // Its heartbeat, once the machine is awake.
    utimesSync(liveFiles(box)[0], new Date(), new Date());
  }
  expect(endings(box)).toEqual([]);
});

test('one that stays silent after it was missed is dead, and leaves nothing behind', async () => {
  const box = sandbox();
  await inContainer(box);
  letPass(box, 20);
  expect(outcomes(box)).toEqual([]);
  letPass(box, 5);
  expect(outcomes(box)).toEqual(['unanswered']);
  expect([endings(box), liveFiles(box)]).toEqual([['wrapper_killed'], []]);
});

test('one whose watchdog saw it die is dead at once', async () => {
  const box = sandbox();
  (await inContainer(box)).child.kill('SIGKILL');
  await until(() => readFileSync(liveFiles(box)[0], 'utf8').endsWith('\n'));
  expect(outcomes(box)).toEqual(['unanswered']);
});

test('one that was wrongly taken for dead comes back with its next heartbeat, journal and all', async () => {
  const box = sandbox();
  const beatOnSignal = 'setInterval = (beat) => (process.on("SIGUSR2", beat), setTimeout(() => {}));';
  const wrapper = await inContainer(box, preloading(box, beatOnSignal));
  for (const minutes of [20, 5]) {
    letPass(box, minutes);
    box.calls();
  }
  wrapper.child.kill('SIGUSR2');
  await until(() => box.logged('sessions').at(-1).event === 'update');
  wrapper.call('echo', { hang: true, n: 2 });
  await wrapper.request('ping');
  wrapper.child.kill('SIGKILL');
  await wrapper.exited;
  expect(outcomes(box)).toEqual(['unanswered', 'unanswered']);
});

test('wrappers that start under two host names are peers, and live', async () => {
  const box = sandbox();
  await wrappedMock(box, 'first', ['search'], BLOCK);
  const renamed = preloading(box, 'require("os").hostname = () => "on-another-network";');
  for (const minutes of [20, 5]) {
    letPass(box, minutes);
    expect(box.run(['sync'], renamed).status).toBe(0);
  }
  const second = await wrappedMock(box, 'second', ['search'], BLOCK, renamed);
  expect((await second.call('search')).result.isError).toBe(true);
  expect(endings(box)).toEqual([]);
});

test.each([
  ['says that it runs', (rival) => rival.revive()],
  ['ends by itself', (rival) => rival.end()],
])('the index equals a rebuild when a wrapper that was taken for dead %s', async (_, comeBack) => {
  const log = new Log();
  const [own, rival] = log.servers(['own', 'rival'], ['search']);
  rival.end({ end_reason: 'wrapper_killed' });
  own.call('search');
  expect(await log.calls()).toMatchObject([{ verdict: 'uncontested' }]);
  log.now += 3600;
  const [start] = log.box.logged('sessions').filter(({ server_name }) => server_name === 'rival');
  const revive = () => log.append('sessions', JSON.stringify({ ...start, event: 'update', ts: log.time() }));
  comeBack({ ...rival, revive });
  const kept = await log.calls();
  expect(kept).toMatchObject([{ rivals: ['rival'] }]);
  log.dropIndex();
  expect(await log.calls()).toEqual(kept);
});

test("a guessed end does not replace the wrapper's own", async () => {
  const log = new Log();
  const [own, rival] = log.servers(['own', 'rival'], ['search']);
  own.call('search');
  rival.end();
  rival.end({ end_reason: 'wrapper_killed', ended: log.time(5) });
  expect(await log.calls()).toMatchObject([{ rivals: ['rival'] }]);
});
