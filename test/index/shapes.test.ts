// Stores of many short conversations, in many projects and over several months.
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeShapedStore } from '../../bench/support/shapes.mjs';
import { parametersOf } from '../../src/index/filters.ts';
import { readIndex, updateIndex } from '../../src/index/read.ts';
import { resolveStores } from '../../src/index/stores.ts';
import { queryNames, readQuery, runQuery } from '../../src/reports/queries.ts';
import { sandbox } from '../support/sandbox.ts';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

test('sums by day and by month give every named query the rows that the plain views give it', async () => {
  const { store } = sandbox();
  writeShapedStore(store, 'hooks', 1200);
  const stores = resolveStores([store]);
  await updateIndex(stores);
  await readIndex(stores, (index) => {
    const one = index.get("SELECT * FROM calls WHERE verdict != 'uncontested' ORDER BY ts DESC");
    for (const filters of [
      {},
      { since: daysAgo(70.3), until: daysAgo(9.6) },
      { project: one.project },
      { tool: one.tool_name },
      { server: one.server_name, client: 'claude-code' },
      { session: one.conversation },
    ]) {
      expect(runQuery(index, 'calls-by-day', filters)).not.toEqual([]);
      for (const name of queryNames())
        expect(runQuery(index, name, filters), name).toEqual(
          index.all(readQuery(name), parametersOf(filters)),
        );
    }
  });
});

test.each(['hooks', 'untimed'])(
  'an index of the shape %s that grew folder by folder equals a rebuild',
  async (shape) => {
    const [whole, grown] = [sandbox().store, sandbox().store];
    writeShapedStore(whole, shape, 600);
    const folders = ['imported', 'sessions', 'calls', 'judgements'];
    cpSync(whole, grown, { recursive: true, filter: (path) => !path.endsWith('.jsonl') });
    const stores = resolveStores([grown]);
    for (const half of [0, 1]) {
      for (const folder of folders) {
        const files = readdirSync(join(whole, folder)).sort();
        for (const file of files.filter((_, at) => Math.floor((2 * at) / files.length) === half))
          appendFileSync(join(grown, folder, file), readFileSync(join(whole, folder, file)));
        await updateIndex(stores);
      }
    }
    const readAll = () =>
      readIndex(stores, (index) => [
        index.all('SELECT * FROM calls ORDER BY id'),
        index.all('SELECT * FROM connections ORDER BY session, server_name'),
        runQuery(index, 'wrong-server-rate', {}),
        runQuery(index, 'calls-by-tool', {}),
      ]);
    const stepByStep = await readAll();
    rmSync(stores.indexFile);
    await updateIndex(stores);
    expect(stepByStep).toEqual(await readAll());
  },
);
