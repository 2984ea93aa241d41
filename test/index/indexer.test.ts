import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openSqlite } from '../../src/base/sqlite.ts';
import { cli, jsonLines, sandbox } from '../support/sandbox.ts';
import { isRunning, until, wrappedMock } from '../support/wrapper.ts';

function indexed(box) {
  if (!existsSync(join(box.store, 'attrib.db'))) return 0;
  const db = openSqlite(join(box.store, 'attrib.db'));
  try {
    return db.prepare('SELECT count(*) FROM calls').pluck().get();
  } catch {
    return 0;
  } finally {
    db.close();
  }
}

function indexer(box) {
  const mark = join(box.store, 'private/indexer.json');
  return existsSync(mark) && JSON.parse(readFileSync(mark, 'utf8')).pid;
}

test('--sqlite keeps the index current from one process, which is restarted if killed and ends with the last wrapper', async () => {
  const box = sandbox();
  const [a, b] = await Promise.all(['a', 'b'].map((name) => wrappedMock(box, name, [name], ['--sqlite'])));
  await Promise.all([a.call('a'), b.call('b')]);
  await until(() => indexed(box) === 2, 'the first calls');

  const first = indexer(box);
  process.kill(first, 'SIGKILL');
  await a.close();
  await b.call('b');
  await until(() => indexed(box) === 3, 'a new indexer');
  const second = await until(() => indexer(box) !== first && indexer(box));

  await b.call('b');
  await b.close();
  await until(() => !isRunning(second), 'the indexer to end');
  await until(() => indexed(box) === 4, 'the last call');
});

test('a locked index touches no call, and catches up afterwards', async () => {
  const box = sandbox();
  box.run(['sync']);
  const holder = openSqlite(join(box.store, 'attrib.db'));
  holder.exec('BEGIN EXCLUSIVE');
  const wrapper = await wrappedMock(box, 's', ['echo'], ['--sqlite']);
  const pid = await until(() => indexer(box));
  expect((await wrapper.call('echo')).result.content[0].text).toBe('ran echo');
  holder.close();
  await until(() => indexed(box) === 1);
  await wrapper.close();
  await until(() => !isRunning(pid));
  expect(wrapper.stderr()).toBe('');
});

test('calls --follow prints each new call once, also a long one that began earlier', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  wrapper.call('echo', { text: 'long', hang: true });
  await wrapper.call('echo', { text: 'first' });
  const follower = spawn(process.execPath, [cli, 'calls', '--follow', '--json'], {
    cwd: box.cwd,
    env: box.env,
  });
  onTestFinished(() => follower.kill());
  let out = '';
  follower.stdout.on('data', (chunk) => {
    out += chunk;
  });
  await until(() => out.includes('first'));
  await wrapper.call('echo', { text: 'second' });
  await until(() => out.includes('second'));
  await wrapper.close();
  await until(() => out.includes('long'));
  expect(jsonLines(out).map(({ args_summary }) => args_summary.text)).toEqual(['first', 'second', 'long']);
});

test("the indexer imports no transcript, since it does not know the servers' secrets", async () => {
  const box = sandbox();
  const line = (n) => `${JSON.stringify({ server_name: 'notes', tool_name: 'add', ts: 1780000000 + n })}\n`;
  box.run(['import', box.write('calls.jsonl', line(1))]);
  box.write('calls.jsonl', line(1) + line(2));
  const wrapper = await wrappedMock(box, 's', ['echo'], ['--sqlite']);
  await wrapper.call('echo');
  const pid = await until(() => indexer(box));
  await wrapper.close();
  await until(() => !isRunning(pid));
  expect(box.logged('imported')).toHaveLength(1);
  expect(indexed(box)).toBe(2);
  expect(box.calls()).toHaveLength(3);
});
