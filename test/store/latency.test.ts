import fc from 'fast-check';
import { expect, test } from 'vitest';
import { percentile } from '../../src/db/overview/latency.ts';

test('a selected percentile is the one that sorting gives, also among many equal values', () => {
  const durations = fc.array(fc.oneof(fc.nat(3), fc.nat()), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(durations, (list) => {
      const [values, sorted] = [Float64Array.from(list), Float64Array.from(list).sort()];
      for (const percent of [50, 95])
        expect(percentile(values, percent)).toBe(
          sorted[Math.ceil((list.length * percent) / 100) - 1] ?? null,
        );
    }),
  );
});
