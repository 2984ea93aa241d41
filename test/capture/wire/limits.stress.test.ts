import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder, sandbox } from '../../support/sandbox.ts';
import { startWrapper, until, wrappedMock } from '../../support/wrapper.ts';

const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=200' } };

test('past 100,000 open calls the oldest are given up, and a kill loses none of the rest', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo'], [], CAPPED);
  for (let n = 0; n < 101_000; n++) wrapper.call('echo', { hang: true, n });
  await wrapper.request('ping');
  expect(box.logged().map(({ args_summary }) => args_summary.n)).toEqual([...Array(1000).keys()]);

  wrapper.child.kill('SIGKILL');
  await wrapper.exited;
  await (await wrappedMock(box, 'later', ['other'], [], CAPPED)).close();
  expect(box.logged().map(({ args_summary }) => args_summary.n)).toEqual([...Array(101_000).keys()]);
});

test('a call that never ends neither keeps the journal growing nor drops out of it', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  wrapper.call('echo', { hang: true });
  const padding = 'word '.repeat(40);
  for (let round = 0; round < 100; round++)
    await Promise.all(Array.from({ length: 100 }, () => wrapper.call('echo', { padding })));
  await until(() => box.logged().length === 10_000);
  expect(statSync(filesUnder(join(box.store, 'journals'))[0]).size).toBeLessThan(1.5e6);

  wrapper.child.kill('SIGKILL');
  await wrapper.exited;
  expect(box.run(['sync']).status).toBe(0);
  expect(box.logged().slice(10_000)).toMatchObject([{ outcome: 'unanswered', args_summary: { hang: true } }]);
});

test('a list of over 50,000 tools is relayed whole, and leaves the catalog unknown', async () => {
  const box = sandbox();
  const server = box.write(
    'endless.mjs',
    `import { createInterface } from 'node:readline';
     for await (const line of createInterface({ input: process.stdin })) {
       const { id, params } = JSON.parse(line);
       const page = Number(params?.cursor ?? 0);
       const tools = Array.from({ length: 1000 }, (_, n) => ({ name: 't' + page + '_' + n }));
       console.log(JSON.stringify({ id, result: { tools, nextCursor: page < 59 ? String(page + 1) : undefined } }));
     }`,
  );
  const wrapper = startWrapper(box, ['--name', 's', '--', process.execPath, server], CAPPED);
  expect(await wrapper.connect()).toHaveLength(60_000);
  await wrapper.close();
  expect(box.logged('sessions').at(-1)).not.toHaveProperty('catalog_hash');
});
