// Real wrappers, a Claude Code transcript of the same calls, and the real commands.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { wrappedMock } from '../support/wrapper.ts';
import { brief, tool } from './support.ts';

async function claudeCode(catalogs) {
  const box = sandbox();
  const flags = ['--client', 'claude-code', '--group', 'window'];
  const start = async ([name, tools]) => [name, await wrappedMock(box, name, tools, flags)];
  const wrappers = Object.fromEntries(await Promise.all(Object.entries(catalogs).map(start)));
  const lines = [];
  const write = (role, content) => {
    const timestamp = new Date().toISOString();
    lines.push(
      JSON.stringify({ type: role, sessionId: 's1', cwd: box.cwd, timestamp, message: { role, content } }),
    );
  };
  return {
    box,
    wrappers,
    /** The model addresses one server, and the client delivers to `reached`. */
    async turn(prompt, addressed, reached, name, input) {
      const id = `toolu_01${`${lines.length}`.padStart(22, 'A')}`;
      write('user', prompt);
      write('assistant', [{ type: 'tool_use', id, name: `mcp__${addressed}__${name}`, input }]);
      await wrappers[reached]?.call(name, input);
      write('user', [{ type: 'tool_result', tool_use_id: id, content: 'done' }]);
    },
    async finish() {
      await Promise.all(Object.values(wrappers).map((wrapper) => wrapper.close()));
      const transcript = box.write('session.jsonl', `${lines.join('\n')}\n`);
      if (lines.length > 0) box.run(['import', transcript]);
      return transcript;
    },
  };
}

const explained = (box, id) => box.run(['explain', id]).stdout.replace(/\s+/g, ' ');

test('the second database answers from the first: wrong, with both keys, and explained', async () => {
  const { box, turn, finish } = await claudeCode({ orders: ['run_sql'], stock: ['run_sql'] });
  await turn('How many orders came in?', 'orders', 'orders', 'run_sql', { sql: 'SELECT 1' });
  await turn('Count the bolts. \x1b[2J', 'stock', 'orders', 'run_sql', { sql: 'SELECT 2' });
  const transcript = await finish();

  const calls = box.calls();
  expect(calls.map((call) => `${call.server_name} ${brief(call)}`)).toEqual([
    'orders undecided prompt',
    'orders wrong misdelivered → stock',
  ]);
  const story = explained(box, calls[1].id);
  for (const part of [
    'called run_sql on orders',
    'are twins',
    'addressed stock',
    'Count the bolts.',
    calls[0].id,
  ])
    expect(story).toContain(part);
  expect(story).not.toContain('\x1b');
  rmSync(transcript);
  expect(explained(box, calls[1].id)).toContain('The transcript is not at hand.');
});

test('a server known only by a UUID is unwrapped, and no owner is guessed', async () => {
  const uuid = '5f0c1b7e-3a2d-4c9b-8e61-0d7a4b2f9c13';
  const { box, turn, finish } = await claudeCode({ docs: ['ask'] });
  await turn('What is the policy?', uuid, undefined, 'ask', { q: 'policy' });
  await finish();
  expect(box.calls()).toMatchObject([{ server_name: uuid, meant_server: null, evidence: [] }]);
  expect(JSON.stringify(box.report().coverage.unwrapped_servers)).toContain(uuid);
});

test("another server's tool is forwarded, logged, and reported with its likely owner", async () => {
  const catalogs = { mail: ['send'], calendar: [tool('list_events', { day: 'string' })] };
  const { box, wrappers, finish } = await claudeCode(catalogs);
  const { result } = await wrappers.mail.call('list_events', { day: 'Monday' });
  expect(result.content[0].text).toBe('Tool list_events not found');
  await finish();
  expect(box.calls().map(brief)).toEqual(['wrong not_offered → calendar']);
  expect(box.report().attention[0].message).toBe('1 call (list_events) went to mail instead of calendar.');
});

test('a write that went where it was addressed is open, until a prompt names the twin outside a path', async () => {
  const { box, turn, finish } = await claudeCode({ 'ide-a': ['save_file'], 'ide-b': ['save_file'] });
  for (const prompt of ['Save it.', 'Save it in ide-a.', 'Save /work/ide-b/notes.md', 'Save it in ide-b.'])
    await turn(prompt, 'ide-a', 'ide-a', 'save_file', { path: prompt });
  await finish();
  expect(box.calls().map(brief)).toEqual([
    'undecided',
    'undecided prompt',
    'undecided',
    'suspect prompt → ide-b',
  ]);
});

test('a server that dies in a call, and one that returns another year, are anomalies', async () => {
  const { box, wrappers } = await claudeCode({ books: ['balance'] });
  await wrappers.books.call('balance', { year: 2026, text: '{"year":2025}' });
  wrappers.books.call('balance', { exit: 3 });
  await wrappers.books.exited;
  expect(box.report().anomalies.map(({ kind, count }) => `${kind} ${count}`)).toEqual([
    'argument_ignored 1',
    'server_crashed 1',
  ]);
});
