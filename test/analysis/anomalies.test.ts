import { describe, expect, test } from 'vitest';
import { findMismatch } from '../../src/model/mismatch.ts';
import { empty, failed, Log, tool } from './support.ts';

const times = (count, step) => Array.from({ length: count }, (_, n) => step(n));
const listing = { text: 'a long listing '.repeat(20) };
const quick = (api, count) => times(count, (n) => api.call('get', { n }));

async function raisedBy(play) {
  const log = new Log();
  play(log.server('api', ['get', 'list', 'add_note', 'wait_for_job']), log);
  return log.anomalies();
}

test.each([
  ['oversized_result api 1', (api) => api.call('get', {}, { text: 'x'.repeat(100_000) })],
  ['argument_ignored api 1', (api) => api.call('get', { year: 2026 }, { text: '{"year":2025}' })],
  ['argument_ignored api 4', (api) => times(4, (page) => api.call('list', { page }, listing))],
  ['loop api 5', (api) => times(5, () => api.call('get', {}, listing))],
  ['error_burst api 500', (api) => times(500, (n) => api.call(n % 2 ? 'get' : 'list', { n }, failed()))],
  ['slow api 1', (api) => quick(api, 10) && api.call('get', {}, { duration_ms: 3000 })],
  ['definition_changed api 1', (api) => api.relist([tool('get', { id: 'string' })])],
  ['definition_changed api 1', (_, log) => log.server('api', ['get'], { host: 'restarted' })],
  ['server_crashed api 1', (api) => api.end({ end_reason: 'server_exited', exit_code: 3 })],
  ['server_crashed api 1', (api) => api.call('get', {}, { outcome: 'unanswered' })],
  ['unknown_server ghost 1', (_, log) => log.said('ghost', 'get', {}, { ...failed(), unknown_server: true })],
  ['undelivered api 1', (_, log) => log.said('api', 'get')],
])('raises %s, as one line', async (expected, play) => {
  expect(await raisedBy(play)).toEqual([expected]);
});

test.each([
  ['a large result', (api) => api.call('get', {}, { text: 'x'.repeat(90_000) })],
  ['paging', (api) => times(30, (page) => api.call('list', { page }))],
  ['paging past the end', (api) => times(8, (page) => api.call('list', { page }, empty))],
  [
    'asking for more of a short list',
    (api) => times(6, (n) => api.call('list', { limit: 10 * (n + 1) }, listing)),
  ],
  [
    'polling a job that makes progress',
    (api) => times(30, (n) => api.call('get', {}, { text: `step ${n >> 2}` })),
  ],
  [
    'polling with a tool that is made for it',
    (api) => times(9, () => api.call('wait_for_job', {}, { text: 'running' })),
  ],
  [
    'a check between other calls',
    (api) => times(9, (n) => api.call('get', {}, listing) && api.call('list', { n })),
  ],
  ['an hourly check', (api) => times(9, (n) => api.call('get', {}, { ...listing, at: 3600 * (n + 1) }))],
  ['writes that get one receipt', (api) => times(9, (n) => api.call('add_note', { n }, listing))],
  ['four failures at a time', (api) => times(20, (n) => api.call('get', { n }, n % 5 ? failed() : {}))],
  ['a tool that is always slow', (api) => times(30, (n) => api.call('get', { n }, { duration_ms: 9000 }))],
  [
    'a tool that is often slow',
    (api) => times(30, (n) => api.call('get', { n }, { duration_ms: n % 3 ? 50 : 4000 })),
  ],
  ['a slow call with little history', (api) => quick(api, 5) && api.call('get', {}, { duration_ms: 3000 })],
  [
    'a slower call of under a second',
    (api) => times(20, (n) => api.call('get', { n }, { duration_ms: n < 19 ? 2 : 900 })),
  ],
  ['the same tools in another order', (api) => api.relist(['wait_for_job', 'add_note', 'list', 'get'])],
  [
    "another config's server of the same name",
    (_, log) => log.server('api', ['get'], { source: '/other.json' }),
  ],
  ['a clean stop', (api) => api.end()],
  ['a call to an unwrapped server', (_, log) => log.said('other', 'get')],
  ['a call that the user declined', (_, log) => log.said('api', 'get', {}, { outcome: 'rejected' })],
])('%s raises nothing', async (_, play) => {
  expect(await raisedBy(play)).toEqual([]);
});

describe('owner_changed', () => {
  /** Each word is one start of a client, and each letter a call that that server got. */
  async function afterStarts(starts, fields) {
    const log = new Log();
    for (const [n, calls] of starts.split(' ').entries()) {
      log.now += 60;
      const [a, b] = log.servers(['a', 'b'], ['search'], { host: `start ${n}`, client: 'flat', ...fields });
      for (const server of calls) ({ a, b })[server].call('search', { n });
      for (const server of [a, b]) server.end();
    }
    return log.anomalies();
  }

  test.each([
    ['aa bb', {}, ['owner_changed b 1']],
    ['aa bb', { host: 'group:agent' }, ['owner_changed b 1']],
    ['aa aa', {}, []],
    ['ab ba', {}, []],
    ['aa bb', { client: 'claude-code' }, []],
  ])('calls %s with %j', async (starts, fields, expected) => {
    expect(await afterStarts(starts, fields)).toEqual(expected);
  });
});

describe('a result that states another value', () => {
  test.each([
    '{"fiscal_year":2025}',
    'fiscalYear: 2025',
    '{"body":"{\\"fiscal_year\\":2025}"}',
    '{"fiscal_year":2025,"amount":1202600,"made_at":"2026-03-02T09:00:00Z"}',
  ])('is found in %s', (result) => {
    expect(findMismatch({ fiscal_year: 2026 }, result)).toEqual({
      key: 'fiscal_year',
      asked: '2026',
      got: '2025',
    });
  });

  test.each([
    ['a comparison with the year asked for', { year: 2026 }, '[{"year":2025},{"year":2026}]'],
    ['a note about the year asked for', { year: 2026 }, '{"year":2025,"note":"2026 is still open"}'],
    ['the next page', { page: 10 }, '{"page":11}'],
    ['a resolved alias', { user: 'me' }, '{"user":"kim"}'],
    ['a masked value', { pin: '[masked]' }, '{"pin":"12345678"}'],
    ['a result too long to read whole', { year: 2026 }, `{"year":2025}${' '.repeat(300_000)}`],
  ])('is not found in %s', (_, args, result) => {
    expect(findMismatch(args, result)).toBeUndefined();
  });
});
