import fc from 'fast-check';
import { expect, test } from 'vitest';
import { catchUpAndRead } from '../../src/cli/catch-up.ts';
import { appendLabel } from '../../src/store/labels.ts';
import { empty, failed, Log } from '../analysis/support.ts';

const TOOLS = ['get_issue', 'run_sql'];
const REQUESTS = [
  ['get_issue', { repo: 'api', number: 1 }],
  ['get_issue', { repo: 'web', number: 2 }],
  ['run_sql', { sql: 'INSERT INTO orders VALUES (1)' }],
  ['run_sql', { sql: 'DELETE FROM orders' }],
];

const step = fc.record({
  wait: fc.constantFrom(0.3, 2, 40, 700, 4000),
  request: fc.constantFrom(...REQUESTS),
  how: fc.constantFrom({}, { text: 'same' }, empty, failed()),
  reached: fc.constantFrom(0, 0, 1, undefined),
  addressed: fc.constantFrom('a', 'b', undefined),
  names: fc.constantFrom(undefined, ['a'], ['b']),
  hooked: fc.boolean(),
  label: fc.constantFrom(undefined, undefined, undefined, 'right', 'wrong'),
  hasIds: fc.tuple(fc.boolean(), fc.boolean(), fc.boolean()),
  // Lines reach the index in batches, and a slow call's or a transcript's may come batches late.
  lateness: fc.tuple(fc.constantFrom(0, 0, 1), fc.nat(2), fc.nat(1)),
});
const story = fc.tuple(
  fc.constantFrom('flat', 'claude-code'),
  fc.array(step, { minLength: 6, maxLength: 18 }),
);

test('an index built step by step equals one built at once', async () => {
  const property = fc.asyncProperty(story, async ([client, steps]) => {
    const log = new Log();
    const servers = log.servers(['a', 'b'], TOOLS, { client });
    const batches = Array.from({ length: 5 }, () => []);
    const labels = [];
    for (const [n, step] of steps.entries()) {
      const { wait, request, how, reached, addressed, names, hooked, label, hasIds, lateness } = step;
      log.now += wait;
      const [onWire, inTranscript, inHook] = hasIds.map((hasId) => ({
        ...how,
        client,
        client_call_id: hasId ? `toolu_${n}` : undefined,
      }));
      const [forWire, forTranscript, forHook] = lateness.map((late) => batches[Math.floor(n / 6) + late]);
      log.held = forWire;
      const sent = servers[reached]?.call(...request, { ...onWire, at: log.now });
      if (sent && label) labels.push({ id: sent, label, via: 'choice' });
      log.held = forTranscript;
      if (addressed) log.said(addressed, ...request, { ...inTranscript, names });
      if (!addressed || !hooked) continue;
      log.held = batches[Math.floor(n / 6)];
      const id = log.hooked(addressed, ...request, {
        ...inHook,
        outcome: 'unanswered',
        duration_ms: undefined,
      });
      log.held = forHook;
      log.hooked(addressed, ...request, { ...inHook, id });
    }
    log.held = undefined;
    for (const batch of batches.filter(({ length }) => length > 0)) {
      for (const line of batch) log.append(...line);
      await log.report();
    }
    const habits = (index) => index.all('SELECT subject, server, calls, stated FROM habits ORDER BY 1, 2');
    const read = async () => [
      await log.calls(),
      await log.report(),
      await catchUpAndRead(log.stores, habits),
    ];
    for (const given of [[], labels]) {
      for (const one of given) appendLabel(log.box.store, one);
      const stepByStep = await read();
      log.dropIndex();
      expect(stepByStep).toEqual(await read());
    }
  });
  await fc.assert(property, { numRuns: Number(process.env.FUZZ_RUNS ?? 25), endOnFailure: true });
});

test.each([
  ['undone, and then repeated on a rival', ['home', 'work']],
  ['repeated on a rival, and then undone', ['work', 'home']],
])('a write that was judged is judged again once it is %s', async (_, order) => {
  const log = new Log();
  const [home, work] = log.servers(['home', 'work'], TOOLS);
  const id = home.call(...REQUESTS[2]);
  const steps = { home: () => home.call(...REQUESTS[3]), work: () => work.call(...REQUESTS[2]) };
  for (const server of order) {
    expect(await log.verdict(id)).toBe('undecided');
    steps[server]();
  }
  expect(await log.verdict(id)).toBe('suspect redone_elsewhere → work');
});

test('runs of like calls are found alike when a long scan is resumed, and when a late call rewinds it', async () => {
  const log = new Log();
  const api = log.server('api', ['get']);
  // Each burst is seven calls long, so some lie across wherever the scan saves its place.
  const play = (count) => {
    for (let n = 0; n < count; n++) api.call('get', {}, n % 8 === 3 ? {} : failed());
  };
  for (const count of [2001, 2002]) {
    play(count);
    await log.report();
  }
  api.call('get', {}, { at: 20_035 });
  const stepByStep = await log.report();
  expect(stepByStep.anomalies.map(({ kind }) => kind)).toEqual(['error_burst', 'loop']);
  log.dropIndex();
  expect(stepByStep).toEqual(await log.report());
});
