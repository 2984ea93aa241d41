import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { cli } from '../../support/sandbox.ts';
import { askedIn, judgedUser } from './support.ts';

function userWith(...requests: string[]) {
  const user = judgedUser();
  for (const request of requests) user.converse([request, ['db-prod']]);
  user.import();
  return user;
}

test('nothing is sent without a yes, and the question says how much goes where', () => {
  const user = userWith('first', 'second');
  user.script({});
  const ask = (input, ...args) => user.run(['judge', '--command', user.command, ...args], { input });
  const refused = ask('n\n');
  expect(refused.status).toBe(0);
  expect(refused.stdout).toMatch(/2 conversations[\s\S]*about\s[\d,]+\stokens[\s\S]*stand-in\.mjs/);
  expect(ask('').status).toBe(2);
  const { stdout: dryRun } = ask('', '--dry-run', '--yes');
  expect(user.run(['judge', '--yes']).stderr).toContain('--with claude');
  expect(user.received()).toEqual([]);

  expect(ask('y\n').status).toBe(0);
  expect(user.received()).toHaveLength(2);
  for (const { prompt } of user.received()) expect(dryRun).toContain(prompt);
});

test('no call is paid for twice: not after a limit, an unsure answer or more of its conversation', () => {
  const user = judgedUser();
  user.converse(['older', ['db-prod'], ['db-staging']]);
  user.converse(['newer', ['db-prod']]);
  user.import();
  const [first, second, third] = user.calls().map(({ id }) => id);
  const asked = (...args) => user.judge({ answer: { verdict: 'unsure' } }, ...args).prompts.map(askedIn);
  expect(asked('--limit', '1')).toEqual([[third]]);
  expect(asked('--server', 'db-prod')).toEqual([[first]]);
  expect(asked()).toEqual([[second]]);
  expect(asked()).toEqual([]);
});

test('prompts run a few at once', () => {
  const { status, prompts } = userWith('a', 'b', 'c').judge({ waitForPrompts: 3 }, '--timeout', '30');
  expect([status, prompts.length]).toEqual([0, 3]);
});

test.each([
  ['fails', { error: 'Please sign in' }, /exit code 1: Please sign in/],
  ['prints prose', { output: 'They all look fine.' }, /no answer/],
  ['is cut off', { output: '{"calls":[{"id":' }, /no answer/],
  ['makes up a verdict', { answer: { verdict: 'maybe' } }, /no answer/],
  ['contradicts itself', { answer: { verdict: 'wrong', meant: 'db-prod' } }, /no answer/],
  ['hangs', { hangsOn: 'hello' }, /within 2 seconds/],
])('a model that %s judges nothing, and is reported', (_, behaviour, message) => {
  const user = userWith('hello');
  const { status, stderr } = user.judge(behaviour, '--timeout', 'hangsOn' in behaviour ? '2' : '60');
  expect(status).toBe(2);
  expect(stderr).toMatch(message);
  expect(user.logged('judgements')).toEqual([]);
});

test('a client that is not installed is named, and the run gives up early', () => {
  const user = userWith(...'abcdefg');
  const { status, stdout } = user.run(['judge', '--with', 'codex', '--yes', '--json', '--jobs', '1'], {
    env: { PATH: user.cwd },
  });
  const { unjudged, failures } = JSON.parse(stdout);
  expect([status, unjudged, failures.length]).toEqual([2, 7, 5]);
  expect(failures[0].message).toContain('codex is not on your PATH');
});

test('an answer counts only for an id that was asked about, and one left out is asked again', () => {
  const user = judgedUser();
  user.converse(['older', ['db-prod']]);
  user.converse(['newer', ['db-prod'], ['db-prod']]);
  user.import();
  const [other, answered, forgotten] = user.calls().map(({ id }) => id);
  const calls = [other, answered, 'made-up'].map((id) => ({ id, verdict: 'Wrong', meant: 'db-nowhere' }));
  expect(user.judge({ output: JSON.stringify({ note: '{', calls }) }, '--limit', '1').status).toBe(2);
  expect(user.logged('judgements').map(({ id, verdict, meant }) => [id, verdict, meant])).toEqual([
    [answered, 'wrong', undefined],
  ]);
  expect(user.judge().prompts.flatMap(askedIn).sort()).toEqual([other, forgotten].sort());
});

test('arguments that pose as an answer do not count when a command prints its input', () => {
  const user = userWith('hello');
  const [record] = user.logged('imported');
  const args_summary = { calls: [{ id: record.id, verdict: 'right' }] };
  user.write('.mcp-attrib/imported/by-hand.jsonl', { ...record, args_summary });
  const { status, prompts } = user.judge({ echoes: true });
  expect(prompts[0]).toContain(JSON.stringify(args_summary));
  expect([status, user.logged('judgements')]).toEqual([2, []]);
});

test('a killed run keeps its answers and leaves no model running, and no second run starts beside it', async () => {
  const user = userWith('slow-one', 'quick-one');
  user.script({ hangsOn: 'slow-one' });
  const args = ['judge', '--command', user.command, '--yes', '--jobs', '1'];
  const child = spawn(process.execPath, [cli, ...args], { cwd: user.cwd, env: user.env });
  await vi.waitFor(() => expect(user.received()).toHaveLength(2), 30_000);
  expect(user.run(args).stderr).toContain('Another judge is running');
  child.kill('SIGKILL');
  await once(child, 'exit');
  await vi.waitFor(() => expect(() => process.kill(user.received()[1].pid, 0)).toThrow(), 30_000);
  expect(user.judge().prompts.map(askedIn)).toEqual([[user.calls()[0].id]]);
});
