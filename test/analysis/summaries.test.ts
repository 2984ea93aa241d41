// Evidence is drawn from summaries, which no longer hold every value.
import { expect, test } from 'vitest';
import { failed, Log } from './support.ts';

const filter = Array.from({ length: 20 }, (_, week) => `visits_week_${week} = 0`).join(' AND ');
const LONG_DELETE = `WITH stale AS (SELECT 1 WHERE ${filter}) DELETE FROM users USING stale`;

test('a write is not taken for a read because its verb lies past the cut', async () => {
  const log = new Log();
  const [prod] = log.servers(['prod', 'staging'], ['query']);
  prod.call('query', { sql: LONG_DELETE });
  prod.call('query', { sql: "SELECT 1 FROM users WHERE note = '; delete from users'" });
  // A line of an earlier version has only its summary.
  prod.call('query', { sql: 'DELETE FROM users' }, { writes: undefined, resources: undefined });
  const calls = await log.calls();
  expect(calls.map(({ is_write }) => is_write)).toEqual([true, false, true]);
  expect(calls[0].args_summary.sql).not.toContain('DELETE');
  expect(calls[0].resources).toEqual(['table users']);
});

test.each([
  ['past the cut', {}, LONG_DELETE],
  ['in a line of an earlier version', { resources: undefined }, 'DELETE FROM users'],
])('a table that is named %s still shows which server holds it', async (_, fields, sql) => {
  const log = new Log();
  const [prod, staging] = log.servers(['prod', 'staging'], ['query']);
  staging.call('query', { sql }, fields);
  const id = prod.call('query', { sql: 'SELECT * FROM users' }, failed());
  expect(await log.verdict(id)).toBe('suspect foreign_resource → staging');
});

test.each([
  ['the same text', 'one\ntwo', 'suspect redone_elsewhere → second'],
  ['another text of the same length', 'six\nten', 'undecided'],
])('a failed call that is followed by one with %s', async (_, body, verdict) => {
  const log = new Log();
  const [first, second] = log.servers(['first', 'second'], ['create_note']);
  const id = first.call('create_note', { title: 'Plans', body: 'one\ntwo', here: 1 }, failed());
  second.call('create_note', { title: 'Plans', body, there: 2 });
  expect(await log.verdict(id)).toBe(verdict);
});

test('typing different texts of one length is no loop, and a rule never matches their marker', async () => {
  const log = new Log();
  const [first] = log.servers(['first', 'second'], ['browser_type']);
  log.rules({ tool: 'browser_type', args: { text: '*+*' }, server: 'second' });
  const ids = [...'abcdef'].map((letter) =>
    first.call('browser_type', { text: letter.repeat(5) }, { text: 'typed' }),
  );
  expect(await log.anomalies()).toEqual([]);
  expect(await log.verdict(ids[0])).toBe('undecided');
});
