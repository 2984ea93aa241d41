import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSqlite } from '../../src/base/sqlite.ts';
import { catchUp, catchUpAndRead } from '../../src/cli/catch-up.ts';
import { readIndex } from '../../src/index/read.ts';
import { callsAfter } from '../../src/reports/calls.ts';
import { Log } from '../analysis/support.ts';
import { sandbox } from '../support/sandbox.ts';

function withTwins() {
  const log = new Log();
  const [home] = log.servers(['home', 'work'], ['search']);
  return { log, home, id: home.call('search', { q: 'x' }) };
}

describe('--store', () => {
  test('the commands that a report suggests read the same stores', () => {
    const { log, home, id } = withTwins();
    home.call('search', { q: 'y' });
    log.rules({ tool: 'search', args: { q: 'x' }, server: 'work' });
    expect(log.box.run(['report']).stdout).not.toContain('--store');

    const reader = sandbox();
    const stores = ['--store', log.box.store, '--store', reader.store];
    reader.write(join(reader.store, 'rules.json'), { rules: [] });
    const [, ...explain] = reader.report(...stores).attention[0].next_step.split(' ');
    expect(reader.run(explain)).toMatchObject({ status: 0, stdout: expect.stringContaining(`Call ${id}`) });
    expect(reader.run(['report', ...stores]).stdout).toContain(`mcp-attrib review ${stores.join(' ')}`);
  });
});

describe('catching up', () => {
  const countCalls = (index) => callsAfter(index, {}).length;

  test('reading the index does not take in new calls', async () => {
    const { log, home } = withTwins();
    await catchUp(log.stores);
    home.call('search');
    expect(await readIndex(log.stores, countCalls)).toBe(1);
    expect(await catchUpAndRead(log.stores, countCalls)).toBe(2);
  });

  test.each([
    ['a mistake in a query', (index) => index.all('SELECT * FROM nowhere'), 'no such table'],
    ['a missing file', () => statSync('nowhere'), 'ENOENT'],
  ])('%s in the reader does not rebuild the index', async (_, read, cause) => {
    const { log } = withTwins();
    const build = () => catchUpAndRead(log.stores, (index) => index.meta('build'));
    const before = await build();
    await expect(catchUpAndRead(log.stores, read)).rejects.toThrow(cause);
    expect(await build()).toBe(before);
  });

  test.each(['DROP VIEW anomalies', 'DROP TABLE labels', 'ALTER TABLE files DROP COLUMN torn'])(
    'an index is rebuilt after %s',
    async (sql) => {
      const { log } = withTwins();
      const before = await log.report();
      openSqlite(log.stores.indexFile).exec(sql).close();
      expect(await log.report()).toEqual(before);
    },
  );

  test('a statement that gave a single value still gives whole rows', async () => {
    const sql = 'SELECT 1 AS one';
    const read = (index) => [index.value(sql), index.get(sql), index.column(sql), index.all(sql)];
    expect(await catchUpAndRead(new Log().stores, read)).toEqual([1, { one: 1 }, [1], [{ one: 1 }]]);
  });
});
