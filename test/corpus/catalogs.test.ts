import { join } from 'node:path';
import { expect, test } from 'vitest';
import { read, scanned } from '../setup/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { publicData } from './data.ts';

test('450 real servers on a flat client collide on exactly the independently counted names', () => {
  const expected = JSON.parse(read(join(publicData, 'catalogs.expected.json')));
  const result = scanned(
    sandbox().run(['scan', '--json', '--client', 'flat', '--catalog', join(publicData, 'catalogs.jsonl')]),
  );
  const collisions = result.of('collision');
  const names = collisions.flatMap(({ tools }) => tools);
  expect([result.status, result.servers.length]).toEqual([1, expected.servers]);
  expect([names.length, new Set(names).size]).toEqual([expected.colliding_names, expected.colliding_names]);
  expect(new Set(collisions.flatMap(({ servers }) => servers)).size).toBe(expected.servers_with_collision);
  for (const { name, servers } of expected.top20) {
    expect(collisions.find(({ tools }) => tools.includes(name)).servers.toSorted()).toEqual(
      servers.toSorted(),
    );
  }
});
