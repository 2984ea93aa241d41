import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test('a long table is not held in memory whole', () => {
  const sql =
    'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000) SELECT hex(zeroblob(250)) FROM n';
  const long = sandbox().run(['query', '--sql', sql], { env: { NODE_OPTIONS: '--max-old-space-size=80' } });
  expect(long.stdout.match(/^0+$/gm)).toHaveLength(100_000);
});
