import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { hooked } from '../hooks/support.ts';
import { accept, decline, guarded, indexerToFinish, textOf, turnGuardOn, writeRules } from './support.ts';

const issue = (title, repo = 'site') => ({ owner: 'acme', repo, title });

/** Two accounts, after four issues about acme/site went to the first. No command has been run. */
async function withHabit(answer) {
  const box = sandbox();
  turnGuardOn(box);
  const [work, home] = await Promise.all([guarded(box, 'work', answer), guarded(box, 'home', answer)]);
  for (const title of ['a', 'b', 'c', 'd'])
    await work.call('create_issue', issue(title), { threadId: 'old' });
  await indexerToFinish(box);
  return { box, work, home };
}

const decisionOf = (answer) => answer?.hookSpecificOutput.permissionDecision;

test('only the write against a habit is asked about, once, and the yes is evidence', async () => {
  const { box, work, home } = await withHabit(accept);
  await home.call('get_issue', issue('read'));
  await work.call('create_issue', issue('right'));
  await home.call('create_issue', issue('first'));
  await home.call('create_issue', issue('second'));
  expect(work.questions).toEqual([]);
  expect(home.questions.map(({ params }) => params.message)).toEqual([
    expect.stringMatching(/^This goes to home\. The last \d calls about acme\/site went to work\.$/),
  ]);
  expect(box.calls('--verdict', 'right').map(({ args_summary }) => args_summary.title)).toEqual([
    'first',
    'second',
  ]);
  expect(box.report().guard).toMatchObject({ writes_stopped: 0, questions: 1, needless_questions: 1 });
});

test('a declined write stays stopped when it is repeated, and is wrong', async () => {
  const { box, home } = await withHabit(decline);
  for (let i = 0; i < 2; i++) await home.call('create_issue', issue('x'));
  expect(home.received()).toEqual([]);
  expect(box.calls('--verdict', 'wrong').map(({ meant_server }) => meant_server)).toEqual(['work', 'work']);
  expect(box.report().guard).toMatchObject({ writes_stopped: 2, needless_questions: 0 });
});

test.each([
  ['cannot be asked', undefined],
  ['cancels every question', () => ({ result: { action: 'cancel' } })],
])('where the client %s, a sign is refused once for each call', async (_, answer) => {
  const { box, home } = await withHabit(answer);
  expect(textOf(await home.call('create_issue', issue('x')))).toMatch(/went to work.*repeat the same call/);
  await home.call('create_issue', issue('other'));
  await home.call('create_issue', { title: 'x', repo: 'site', owner: 'acme' });
  expect(home.received().map(({ params }) => params.arguments.title)).toEqual(['x']);
  expect(
    box
      .logged()
      .map(({ error_head }) => error_head)
      .join(),
  ).not.toContain('acme');
});

test('without the habits file there are no signs, and rules still hold', async () => {
  const { box, home } = await withHabit(undefined);
  writeRules(box, { args: { repo: 'shop' }, server: 'work' });
  // A folder in its place keeps the indexer from writing the file again.
  const habits = join(box.store, 'private/habits.json');
  rmSync(habits);
  mkdirSync(habits);
  await sleep(30);
  await home.call('create_issue', issue('sign'));
  await home.call('create_issue', issue('rule', 'shop'));
  expect(home.received().map(({ params }) => params.arguments.title)).toEqual(['sign']);
});

test("a wrapper does not repeat a hook's question, and takes no other call for the approved one", async () => {
  const box = hooked('claude-code');
  writeRules(box, { protect: 'home' });
  const home = await guarded(box, 'home', decline);
  const call = box.newCall({ server: 'home', tool: 'create_issue', args: issue('x') });
  expect(decisionOf(call.start())).toBe('ask');
  await home.call('create_issue', call.args, { 'claudecode/toolUseId': 'toolu_another' });
  expect(home.received()).toEqual([]);
  await home.call('create_issue', call.args, { 'claudecode/toolUseId': call.id });
  call.end();
  expect([home.questions.length, home.received().length]).toEqual([1, 1]);
  expect(box.newCall({ server: 'home', tool: 'create_issue', args: call.args }).start()).toBeUndefined();
});

test('a hook that cannot ask lets a call go only to a running wrapper that can', async () => {
  const box = hooked('codex');
  writeRules(box, { protect: 'home' });
  box.write('.codex/config.toml', '[mcp_servers.home]\ncommand = "a"\n');
  const start = () => decisionOf(box.newCall({ server: 'home', tool: 'create_issue' }).start());
  await guarded(box, 'home', undefined, 'codex-mcp-client');
  expect(start()).toBe('deny');
  const home = await guarded(box, 'home', accept, 'codex-mcp-client');
  expect(start()).toBeUndefined();
  await home.call('create_issue', { title: 'plan' });
  expect(home.questions).toHaveLength(1);
  await home.close();
  expect(start()).toBe('deny');
});

test('a habit protects servers that only a hook sees, and the yes to its question is evidence', async () => {
  const box = hooked('claude-code');
  turnGuardOn(box);
  const toServer = (server, title) => ({ server, tool: 'create_issue', args: issue(title) });
  for (const title of ['a', 'b', 'c']) box.makeCall(toServer('work', title));
  await indexerToFinish(box);
  expect(box.newCall(toServer('work', 'right')).start()).toBeUndefined();
  const doubtful = box.newCall(toServer('home', 'x'));
  expect(decisionOf(doubtful.start())).toBe('ask');
  doubtful.end();
  expect(box.newCall(toServer('home', 'y')).start()).toBeUndefined();
  expect(box.calls('--server', 'home')[0].verdict).toBe('right');
});

test('twins that take absolute paths have habits too', async () => {
  const box = sandbox();
  turnGuardOn(box);
  const [work, home] = await Promise.all([guarded(box, 'work'), guarded(box, 'home')]);
  for (const name of ['a', 'b', 'c']) await work.call('create_issue', { path: `/srv/notes/${name}.md` });
  await indexerToFinish(box);
  expect(textOf(await home.call('create_issue', { path: '/srv/notes/d.md' }))).toContain('went to work');
});
