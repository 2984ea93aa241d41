import { beforeAll, describe, expect, test } from 'vitest';
import { Log } from '../analysis/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { twinAccounts, unwrapped, writeTranscript } from './support.ts';

describe('imported conversations', () => {
  const box = sandbox();
  const json = (...words) => JSON.parse(box.run([...words, '--json']).stdout);

  beforeAll(() => {
    writeTranscript(box, 'aaaaaaaa-1111', [
      [
        'Look the order up.',
        ['db-staging', 'run_sql', { sql: 'SELECT 1' }],
        ['web', 'fetch', { page: 1 }, 'Timed out'],
      ],
      ['Delete the test users on staging.', ['db-prod', 'run_sql', { sql: 'DELETE FROM users' }]],
    ]);
    writeTranscript(box, 'aaaaaaaa-2222', [['Read the page.', ['web', 'fetch', { page: 2 }]]], '2026-03-03');
    box.run(['import']);
  });

  test('are listed newest first, with ids that are long enough to tell apart', () => {
    expect(json('conversations')).toMatchObject([
      { id: 'aaaaaaaa-2222', calls: 1, errors: 0, flagged: 0 },
      {
        id: 'aaaaaaaa-1111',
        client: 'claude-code',
        project: box.cwd,
        started: '2026-03-02T12:00:01.000Z',
        ended: '2026-03-02T12:00:06.000Z',
        calls: 3,
        errors: 1,
        flagged: 1,
      },
    ]);
    expect(box.run(['conversations']).stdout).toMatch(/^aaaaaaaa-2 .*\naaaaaaaa-1 /m);
    expect(json('conversations', '--server', 'db-prod')).toMatchObject([{ calls: 1 }]);
  });

  test('tell each request, and then its calls with their errors and verdicts', () => {
    expect(unwrapped(box.run(['conversations', 'aaaaaaaa-1']).stdout)).toMatch(
      /Look the order up\..*db-staging.*fetch on web.*Timed out.*Delete the test users.*db-prod.*meant for db-staging/,
    );
    expect(json('conversations', 'aaaaaaaa-1').turns.map(({ calls }) => calls.length)).toEqual([2, 1]);
  });

  test('a shortened id works as a filter, and one that fits several or none is refused', () => {
    expect(box.calls('--conversation', 'aaaaaaaa-1')).toHaveLength(3);
    expect(box.report('--conversation', 'aaaaaaaa-2').calls).toBe(1);
    expect(box.run(['calls', '--conversation', 'aaaa'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('aaaaaaaa-2222'),
    });
    for (const id of ['b', '']) expect(box.run(['conversations', id]).status).toBe(2);
  });
});

test("a conversation holds its wrapped calls, and a client's run stands in where none is known", () => {
  const { log, box, home, work, json } = twinAccounts();
  const joined = home.call('search', { q: 'x' });
  log.said('home', 'search', { q: 'x' });
  log.now += 7200;
  const alone = [home.call('search', { q: 'y' }), work.call('search', { q: 'z' })];
  const idsIn = ({ id }) => box.calls('--conversation', id).map((call) => call.id);
  expect(json('conversations').map(idsIn)).toEqual([alone, [joined]]);
  for (const query of ['calls-by-server', 'session-timeline'])
    expect(json('query', query, '--conversation', json('conversations')[0].id)).toHaveLength(2);
});

test("a call's id may be shortened, and a whole id is never taken for the start of another", () => {
  const log = new Log();
  const [db] = log.servers(['db', 'other'], ['get_row']);
  for (const id of ['k3f9x2m8-1', 'k3f9x2m8-17', 'z81qd7c']) db.call('get_row', {}, { id });
  const explain = (id) => log.box.run(['explain', id, '--json']);
  const found = ['k3f9x2m8-1', 'k3-17', 'z8'].map((id) => JSON.parse(explain(id).stdout).id);
  expect(found).toEqual(['k3f9x2m8-1', 'k3f9x2m8-17', 'z81qd7c']);
  for (const id of ['k3', 'k3-2', '*', '']) expect(explain(id).status).toBe(2);
  expect(log.box.run(['label', 'z8', 'wrong']).stdout).toContain('z81qd7c');
  expect(log.box.calls('--verdict', 'wrong')).toMatchObject([{ id: 'z81qd7c' }]);
});
