// Grouping reads the observations a window of time at a time, and reads only the end of a store again.
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seeded } from '../../bench/support/random.mjs';
import { readIndex, updateIndex } from '../../src/index/read.ts';
import { resolveStores } from '../../src/index/stores.ts';
import { sandbox } from '../support/sandbox.ts';

const START = Date.parse('2026-03-01T00:00:00Z');

function storeWithLog() {
  const { store } = sandbox();
  for (const folder of ['calls', 'imported']) mkdirSync(join(store, folder), { recursive: true });
  const stores = resolveStores([store]);
  return {
    stores,
    append(lines) {
      for (const folder of ['calls', 'imported']) {
        const text = lines.filter((line) => line.folder === folder).map((line) => `${line.text}\n`);
        appendFileSync(join(store, folder, '2026-03-01.jsonl'), text.join(''));
      }
    },
    async calls() {
      await updateIndex(stores);
      return readIndex(stores, (index) =>
        index.all('SELECT id, sources, outcome, conversation FROM calls ORDER BY id'),
      );
    },
  };
}

function line(source, number, seconds, more = {}) {
  const record = {
    v: 1,
    ts: new Date(START + seconds * 1000).toISOString(),
    id: `${source}${number}`,
    source: source === 'hook' ? source : undefined,
    server_name: 'orders',
    tool_name: 'run_sql',
    args_summary: {},
    args_hash: 'same',
    outcome: 'ok',
    duration_ms: 900,
    session: source === 'wire' ? 'run' : 'chat',
    ...more,
  };
  return { folder: source === 'transcript' ? 'imported' : 'calls', text: JSON.stringify(record) };
}

test('no call is counted twice where one window ends and the next begins', async () => {
  const log = storeWithLog();
  const lines = Array.from({ length: 7000 }, (_, n) => {
    // Some wait for approval, and some have an id and a transcript whose clock is a day off.
    const wait = n % 3 === 0 ? 1800 : 0;
    const same = { args_hash: `${wait && n}`, client_call_id: n % 7 === 0 ? `toolu_${n}` : undefined };
    const offset = n % 7 === 0 ? (n % 2 ? 86_400 : -86_400) : 0;
    return [
      line('transcript', n, 4 * n + offset, { ...same, duration_ms: 900 + wait * 1000 }),
      line('wire', n, 4 * n + wait + 0.2, same),
    ];
  });
  log.append(lines.flat());
  const calls = await log.calls();
  expect(calls).toHaveLength(7000);
  expect(new Set(calls.map(({ sources }) => sources))).toEqual(new Set(['["wire","transcript"]']));
});

test('a hook that missed the end of a long wait does not split the call', async () => {
  const log = storeWithLog();
  log.append([
    line('transcript', 1, 0, { client_call_id: 'toolu_1', duration_ms: 121_000 }),
    line('hook', 1, 0.1, { client_call_id: 'toolu_1', outcome: 'unanswered', duration_ms: undefined }),
    line('wire', 1, 120),
  ]);
  expect(await log.calls()).toMatchObject([{ sources: '["wire","hook","transcript"]' }]);
});

test('an id that comes up again days later does not merge two calls', async () => {
  const log = storeWithLog();
  log.append([
    line('hook', 1, 0, { client_call_id: 'call_abc123', server_name: 'notes', args_hash: 'other' }),
    line('wire', 2, 5 * 86_400, { client_call_id: 'call_abc123' }),
  ]);
  expect(await log.calls()).toHaveLength(2);
});

test('a call is not left in the sums of a day that it has moved from', async () => {
  const log = storeWithLog();
  const same = { client_call_id: 'toolu_1', outcome: 'unanswered', duration_ms: undefined };
  log.append([line('hook', 1, 86_399, same), line('transcript', 1, 86_401, same)]);
  await log.calls();
  log.append([line('transcript', 1, 86_401, { ...same, outcome: 'rejected' })]);
  await log.calls();
  expect(
    await readIndex(log.stores, (index) =>
      index.value("SELECT sum(calls) FROM span_totals JOIN spans USING (span) WHERE unit = 'day'"),
    ),
  ).toBe(1);
});

test.each([1, 2, 3, 4, 5])(
  'lines that arrive in any order give the calls of a rebuild, with seed %i',
  async (seed) => {
    const random = seeded(seed);
    const pick = (choices) => choices[Math.floor(random() * choices.length)];
    let seconds = 0;
    const lines = Array.from({ length: 150 }, (_, n) => {
      seconds += pick([0.3, 2, 40, 3000, 20_000]);
      const same = {
        args_hash: pick(['a', 'b', `${n}`]),
        client_call_id: pick([undefined, undefined, `toolu_${n}`]),
      };
      const clock = same.client_call_id ? pick([0, 0, -30_000, 30_000]) : 0;
      const untimed = { client: 'vscode', args_hash: pick(['a', 'b']) };
      const seen = pick([true, true, true, false])
        ? [
            line('transcript', n, seconds + clock, same),
            line('hook', n, seconds + 0.1, { ...same, ...pick([{}, { client_call_id: undefined }]) }),
            line('wire', n, seconds + 0.2, same),
          ]
        : [
            line('transcript', n, seconds - 500, { ...untimed, format: 'vscode', ts_inferred: true }),
            line('wire', n, seconds, untimed),
          ];
      return seen.filter(() => random() < 0.85);
    }).flat();
    const shuffled = lines
      .map((one) => [random(), one])
      .sort(([a], [b]) => a - b)
      .map(([, one]) => one);
    // A hook logs a call when it starts, and again when it ends.
    const starts = shuffled.flatMap(({ folder, text }) =>
      text.includes('"hook"') ? { folder, text: text.replace('"ok"', '"unanswered"') } : [],
    );

    const log = storeWithLog();
    for (const all = [...starts, ...shuffled]; all.length > 0; await log.calls())
      log.append(all.splice(0, pick([1, 3, 40])));
    const grown = await log.calls();
    rmSync(log.stores.indexFile);
    expect(grown).toEqual(await log.calls());
    expect(grown.length).toBeLessThan(lines.length * 0.6);
  },
);
