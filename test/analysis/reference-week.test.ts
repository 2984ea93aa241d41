import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { replayWeek, writeConfig } from '../../examples/reference-week/week.mjs';
import { sandbox } from '../support/sandbox.ts';
import { brief } from './support.ts';

const box = sandbox();
const config = join(box.cwd, 'agent.json');
const install = (...flags) =>
  expect(box.run(['install', '--config', config, '--yes', ...flags]).status).toBe(0);
const verdicts = (tool) => box.calls('--tool', tool).map(brief).sort();
let transcript;
let week;

beforeAll(async () => {
  writeConfig(config);
  install();
  transcript = await replayWeek(config, box);
  week = box.calls();
});

test('the wire alone shows each of the four incidents', () => {
  const { collision_hits, anomalies, attention, wrong_server } = box.report();
  expect(collision_hits.map(({ tool_name, calls_by_server }) => [tool_name, calls_by_server])).toEqual([
    ['create_issue', { linear: 1, github: 0 }],
    ['search', { filesystem: 8, 'brave-search': 0 }],
    ['list_files', { s3: 4, filesystem: 0 }],
  ]);
  expect(attention[0]).toMatchObject({ kind: 'collision', tool_name: 'create_issue' });
  expect(verdicts('search')).toEqual([...Array(7).fill('suspect shadowed → brave-search'), 'undecided']);
  expect(verdicts('list_files')).toEqual([...Array(3).fill('suspect shadowed → filesystem'), 'undecided']);
  expect(verdicts('create_issue')).toEqual(['undecided']);
  expect(anomalies.map(({ kind, server_name }) => `${kind} ${server_name}`)).toEqual([
    'argument_ignored freee',
    'oversized_result s3',
  ]);
  expect(box.storeText()).toContain('"fiscal_year":2026');
  expect(wrong_server).toMatchObject({ contested: 13, wrong: 0, right: 0, rate_low: 0, rate_high: 1 });
  expect(box.run(['report']).stdout).not.toMatch(/\b0%/);
});

test('the misfiled issue is suspect once a prompt names GitHub, and wrong once labelled', () => {
  box.run(['import', box.write('messages.json', transcript)]);
  expect(verdicts('create_issue')).toEqual(['suspect prompt → github']);
  const [{ id }] = box.calls('--tool', 'create_issue');
  expect(box.run(['explain', id]).stdout).toContain('File the asyncpg regression as an issue on GitHub.');
  expect(box.report()).toMatchObject({ calls: 50, attention: { 0: { kind: 'suspect', call_id: id } } });
  box.run(['label', id, 'wrong']);
  expect(verdicts('create_issue')).toEqual(['wrong label prompt → github']);
  expect(box.run(['report']).stdout).toMatch(
    /^About 22% of calls went to the wrong server \(11 of 50: 1 proven, 10 likely\)/,
  );
});

test('with --on-collision block the issue is never filed', async () => {
  install('--on-collision', 'block');
  const since = new Date().toISOString();
  await replayWeek(config, box);
  expect(box.calls('--since', since, '--tool', 'create_issue')).toMatchObject([{ outcome: 'blocked' }]);
});

test('prefixes end the collision hits, and the report shows before and after', async () => {
  install('--prefix', 'all');
  const since = new Date().toISOString();
  await replayWeek(config, box);
  expect(box.report('--since', since)).toMatchObject({
    calls: 50,
    collision_hits: [],
    wrong_server: { suspect: 0 },
  });
  expect(box.report().wrong_server.prefixing).toMatchObject({
    before: { collision_hits: 26 },
    after: { calls: 50, collision_hits: 0 },
  });
});

test.each([
  ['nothing about results', []],
  ['outcomes', ['outcome']],
  ['outcomes and sizes', ['outcome', 'result_bytes']],
])('a plain log with %s shows the three collisions and 10 of the 11 misroutes', (_, more) => {
  const fields = ['ts', 'server_name', 'tool_name', 'args_summary', ...more];
  const lines = week.map((call) => JSON.stringify(Object.fromEntries(fields.map((key) => [key, call[key]]))));
  const other = sandbox();
  writeConfig(join(other.cwd, 'agent.json'));
  other.run(['scan', '--config', 'agent.json']);
  other.run(['import', other.write('log.jsonl', `${lines.join('\n')}\n`)]);
  const { calls, collision_hits, wrong_server } = other.report();
  expect(collision_hits.map(({ tool_name }) => tool_name)).toEqual(['create_issue', 'search', 'list_files']);
  expect([calls, wrong_server.suspect]).toEqual([50, 10]);
});
