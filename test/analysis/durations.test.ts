import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Durations } from '../../src/analysis/durations.ts';
import { Log } from './support.ts';

test('a counted percentile is the one that sorting gives, among equal, short and long durations', () => {
  const tenths = fc.oneof(fc.nat(3), fc.integer({ min: 65_530, max: 65_540 }), fc.nat(70_000), fc.nat());
  const durations = new Durations();
  fc.assert(
    fc.property(fc.array(tenths, { maxLength: 300, size: 'max' }), (steps) => {
      const list = steps.map((step) => step / 10);
      const sorted = Float64Array.from(list).sort();
      durations.clear();
      durations.add(list);
      for (const percent of [50, 95])
        expect(durations.percentile(percent)).toBe(
          sorted[Math.ceil((list.length * percent) / 100) - 1] ?? null,
        );
    }),
  );
});

test("days add up to a tool's percentiles and tools to a server's, and servers stay apart", async () => {
  const log = new Log();
  const [a, b] = log.servers(['a', 'b'], ['get', 'put']);
  for (const day of [1, 2, 3]) {
    log.now += 86_400;
    a.call('get', {}, { duration_ms: day });
    a.call('put', {}, { duration_ms: 10_000 * day });
    b.call('put', {}, { duration_ms: day / 10 });
  }
  const { servers, tools } = await log.report();
  const figures = (rows) =>
    rows
      .map(
        ({ server_name, tool_name = '', p50_ms, p95_ms }) =>
          `${server_name}.${tool_name} ${p50_ms} ${p95_ms}`,
      )
      .sort();
  expect(figures(servers)).toEqual(['a. 3 30000', 'b. 0.2 0.3']);
  expect(figures(tools)).toEqual(['a.get 2 3', 'a.put 20000 30000', 'b.put 0.2 0.3']);
});
