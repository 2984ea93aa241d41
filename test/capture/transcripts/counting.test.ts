import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompt } from '../../../src/capture/transcripts/prompt.ts';
import { refreshImports } from '../../../src/capture/transcripts/refresh.ts';
import { advanceHorizon } from '../../../src/store/horizon.ts';
import { at, claude, importing, jsonl, toolu } from './support.ts';

const SEARCH = 'mcp__github__search';
const DAY = 86_400;
const turns = (session, start, ids) =>
  ids.flatMap((n) => session.call(start + n, toolu(n), SEARCH, { q: n }));

test.each([
  ['the parent first', ['parent', 'fork']],
  ['the fork first', ['fork', 'parent']],
])("C1: a fork's copies stay the parent's calls, with %s", (_, order) => {
  const box = importing();
  const files = {
    parent: box.write('parent.jsonl', jsonl(turns(claude('parent'), 0, [1, 2, 3]))),
    fork: box.write('fork.jsonl', jsonl(turns(claude('fork'), DAY, [1, 2, 3, 4]))),
  };
  for (const name of order) box.import(files[name]);
  const lines = box.logged('imported').length;
  for (const name of order) expect(box.import(files[name]).new_calls).toBe(0);
  expect(box.imported().map(({ session, ts }) => [session, ts])).toEqual([
    ['parent', at(1)],
    ['parent', at(2)],
    ['parent', at(3)],
    ['fork', at(DAY + 4)],
  ]);
  expect(box.logged('imported')).toHaveLength(lines);
});

test("a fork that was cut before the result does not undo the parent's outcome", () => {
  const box = importing();
  box.import(box.write('parent.jsonl', jsonl(turns(claude('parent'), 0, [1]))));
  box.import(box.write('fork.jsonl', jsonl([claude('fork').use(1, toolu(1), SEARCH, { q: 1 })])));
  expect(box.logged('imported')).toMatchObject([{ session: 'parent', outcome: 'ok' }]);
});

test('C2: a replayed id is one call, and equal arguments under two ids are two', () => {
  const box = importing();
  const { call } = claude();
  const records = [
    [0, 1],
    [10, 1],
    [20, 2],
  ].flatMap(([time, n]) => call(time, toolu(n), SEARCH, { q: 'same' }));
  box.import(box.write('a.jsonl', jsonl(records)));
  expect(box.logged('imported').map(({ ts }) => ts)).toEqual([at(0), at(20)]);
});

test('C3: one reply on three lines holds two calls', () => {
  const box = importing();
  const { say, use } = claude();
  const records = [
    say('assistant', 0, [{ type: 'text', text: 'Hm' }]),
    use(0, toolu(1), SEARCH),
    use(0, toolu(2), 'mcp__github__get'),
  ];
  expect(box.import(box.write('a.jsonl', jsonl(records))).calls).toBe(2);
});

test('C5: a cut-off last line is reported, and is read once it is whole', async () => {
  const box = importing();
  const session = claude();
  const sixth = jsonl([session.use(6, toolu(6), SEARCH)]);
  const file = box.write('a.jsonl', jsonl(turns(session, 0, [1, 2, 3, 4, 5])) + sixth.slice(0, 90));
  expect(box.run(['import', file])).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/Skipped 1 line.*\n.*a.jsonl:11\n/),
  });
  expect(box.imported()).toHaveLength(5);
  appendFileSync(file, sixth.slice(90));
  await refreshImports(box.store);
  expect(box.logged('imported')).toHaveLength(6);
});

test("a subagent's call counts once, whether in its own file or its parent's progress", () => {
  const box = importing();
  const { ask, call, record } = claude();
  const inner = call(2, toolu(1), SEARCH);
  box.write(
    'p/s.jsonl',
    jsonl([ask(0, 'go'), ...inner.map((message) => record('progress', 2, { data: { message } }))]),
  );
  const own = [ask(1, 'use github'), ...inner, ...call(3, toolu(2), SEARCH)];
  box.write('p/s/subagents/agent-a.jsonl', jsonl(own.map((line) => ({ ...line, isSidechain: true }))));
  for (const new_calls of [2, 0])
    expect(box.import(join(box.home, 'p'))).toMatchObject({ calls: 2, new_calls });
  expect(box.logged('imported').map(({ session }) => session)).toEqual(['session-1', 'session-1']);
  expect(box.imported()[1].prompt).toBeUndefined();
});

test('placeholder ids merge no calls, and results pair up in turn', () => {
  const box = importing();
  const { use, result } = claude();
  const uses = ['Read', SEARCH, SEARCH].map((name) => use(0, 'REDACTED', name));
  const results = [true, false, true].map((failed) => result(1, 'REDACTED', 'text', failed));
  box.import(box.write('a.jsonl', jsonl([...uses, ...results])));
  expect(box.imported().map(({ outcome, client_call_id }) => [outcome, client_call_id])).toEqual([
    ['ok', undefined],
    ['error', undefined],
  ]);
});

test('ids that are unique only within a file merge no calls', () => {
  const box = importing();
  const item = { id: 'item_1', type: 'mcp_tool_call', server: 'a', tool: 't', status: 'completed' };
  for (const name of ['one', 'two']) {
    box.write(
      `in/exec-${name}.jsonl`,
      jsonl([
        { type: 'thread.started', thread_id: name },
        { type: 'item.completed', item },
      ]),
    );
    box.write(`in/claude-${name}.jsonl`, jsonl(claude(`c-${name}`).call(0, 'tool_call_1', SEARCH)));
    const turn = {
      role: 'assistant',
      tool_calls: [{ id: 'call_0', function: { name: SEARCH, arguments: '{}' } }],
    };
    box.write(`in/chat-${name}.json`, [{ role: 'user', content: name }, turn, turn]);
  }
  expect(box.import(join(box.home, 'in')).calls).toBe(8);
  expect(box.imported().filter((call) => call.client_call_id)).toEqual([]);
});

test('a growing file adds only what is new, and a late result supersedes unanswered', async () => {
  const box = importing();
  const session = claude();
  const start = [session.ask(0, 'ask github'), ...turns(session, 0, [1]), session.use(2, toolu(2), SEARCH)];
  const file = box.write('in/a.jsonl', jsonl(start));
  box.import(join(box.home, 'in'));
  appendFileSync(file, jsonl([session.result(9, toolu(2), 'no', true), ...turns(session, 10, [3])]));
  box.write('in/new/b.jsonl', jsonl(turns(claude('other'), 20, [4])));
  await refreshImports(box.store);
  expect(box.logged('imported').map(({ outcome }) => outcome)).toEqual([
    'ok',
    'unanswered',
    'error',
    'ok',
    'ok',
  ]);
  expect(box.imported().slice(1, 3)).toMatchObject([
    { duration_ms: 7000 },
    { prompt: { servers: ['github'] } },
  ]);
  box.import(join(box.home, 'in'));
  expect(box.logged('imported')).toHaveLength(5);
});

test('a file that was replaced by a longer one is read from its start', async () => {
  const box = importing();
  box.import(box.write('a.jsonl', jsonl(turns(claude('one'), 0, [1]))));
  box.write('a.jsonl', jsonl(turns(claude('two'), 0, [2, 3])));
  await refreshImports(box.store);
  expect(box.imported()).toHaveLength(3);
});

test('calls outlive their transcript, and a moved one keeps its ids and its prompts', async () => {
  const [box, elsewhere] = [importing(), importing()];
  const session = claude();
  const file = box.write('a.jsonl', jsonl([session.ask(0, 'find it'), ...turns(session, 0, [1])]));
  box.import(file);
  const moved = join(box.home, 'moved.jsonl');
  renameSync(file, moved);
  await refreshImports(box.store);
  expect(await readPrompt(box.imported()[0])).toBeUndefined();
  expect(box.import(moved).new_calls).toBe(0);
  expect(await readPrompt(box.imported()[0])).toBe('find it');
  elsewhere.import(moved);
  expect(elsewhere.imported()[0].id).toBe(box.imported()[0].id);
  box.write('moved.jsonl', jsonl([session.ask(0, 'other words')]));
  expect(await readPrompt(box.imported()[0])).toBeUndefined();
});

test('equal lines without times stay apart and in order as their file grows and is copied', async () => {
  const box = importing();
  const line = (tool_name) => ({ server_name: 'a', tool_name, args_summary: {} });
  const file = box.write('log.jsonl', jsonl(['x', 'x', 'y'].map(line)));
  utimesSync(file, new Date(at(0)), new Date(at(0)));
  box.import(file);
  appendFileSync(file, jsonl(['x', 'z'].map(line)));
  await refreshImports(box.store);
  copyFileSync(file, `${file}.copy`);
  expect(box.import(file, `${file}.copy`)).toMatchObject({ calls: 5, new_calls: 0, undated: 5 });
  expect(box.logged('imported')).toHaveLength(5);
  expect(box.imported().map(({ tool_name }) => tool_name)).toEqual(['x', 'x', 'y', 'x', 'z']);
  expect(box.imported()[0]).toMatchObject({ ts: at(0), ts_inferred: true });
});

test('pruned calls do not come back, not even those whose time was a guess', () => {
  const box = importing();
  const timed = box.write('a.jsonl', jsonl([...turns(claude(), 0, [1]), ...turns(claude(), 2 * DAY, [2])]));
  const untimed = box.write('b.jsonl', jsonl([{ server_name: 'a', tool_name: 't' }]));
  utimesSync(untimed, new Date(at(0)), new Date(at(0)));
  box.import(timed, untimed);
  advanceHorizon(box.store, at(DAY));
  for (const folder of ['imported', 'sessions']) rmSync(join(box.store, folder, '2026-06-01.jsonl'));
  utimesSync(untimed, new Date(), new Date());
  expect(box.import(timed, untimed)).toMatchObject({ calls: 1, new_calls: 0, pruned: 2 });
  expect(box.logged('imported')).toHaveLength(1);
  expect(box.offers()).toMatchObject([{ server_name: 'github', ts: at(DAY) }]);
});

test('a damaged ledger doubles nothing, and deleted calls can be imported again', () => {
  const box = importing();
  const file = box.write('a.jsonl', jsonl(turns(claude(), 0, [1, 2])));
  box.import(file);
  const day = join(box.store, 'imported/2026-06-01.jsonl');
  const before = readFileSync(day, 'utf8');
  box.write(join(box.store, 'private/import/ledger.db'), 'not a database'.repeat(100));
  expect(box.import(file).new_calls).toBe(0);
  expect(readFileSync(day, 'utf8')).toBe(before);
  rmSync(day);
  expect(box.import(file).new_calls).toBe(2);
});
