import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brief, failed, Log } from '../analysis/support.ts';
import { claude, importing, jsonl, toolu } from '../capture/transcripts/support.ts';
import { filesUnder, sandbox } from '../support/sandbox.ts';

/** Seconds from the start of a `Log` to the next UTC midnight. */
const MIDNIGHT = 15 * 3600;

class DailyLog extends Log {
  append(folder, line) {
    const file = join(this.box.store, folder, `${JSON.parse(line).ts.slice(0, 10)}.jsonl`);
    this.files ??= {};
    this.files[file] = `${this.files[file] ?? ''}${line}\n`;
    this.box.write(file, this.files[file]);
  }
}

/** Prunes the first day, and returns the verdicts of the calls that stay, which must be as they were. */
function keptVerdicts(box, day = '2026-03-03') {
  const kept = box.calls('--since', day);
  for (const _ of ['the first time', 'and again']) {
    expect(box.run(['prune', '--older-than', day, '--yes'])).toMatchObject({ status: 0, stderr: '' });
    expect(box.calls()).toEqual(kept);
    expect(box.report().calls).toBe(kept.length);
    // Another old file, so that the second time has something to do.
    box.write(join(box.store, 'calls/2020-01-01.jsonl'), '');
  }
  return kept.map(brief);
}

test('a pruned call does not live on in the index of several stores', () => {
  const [own, other] = [new DailyLog(), new DailyLog()];
  own.server('notes', ['save']).call('save', { title: 'forget-me' });
  other.server('wiki', ['save']).call('save');
  expect(own.box.calls('--store', own.box.store, '--store', other.box.store)).not.toEqual([]);
  own.box.run(['prune', '--older-than', '2026-03-03', '-y']);
  expect(filesUnder(own.box.store).filter((file) => readFileSync(file).includes('forget-me'))).toEqual([]);
});

test.each([
  ['6m', 'minutes or months'],
  ['4000m', 'minutes or months'],
  ['6M', 'minutes or months'],
  ['6mo', '180d'],
  ['90', '180d'],
  ['23h', 'less than a day'],
  ['0d', 'less than a day'],
  ['now', 'less than a day'],
  ['2999-01-01', 'in the future'],
])('prune refuses --older-than %s', (span, cause) => {
  const box = sandbox();
  const file = box.write(join(box.store, 'calls/2020-01-01.jsonl'), '{}\n');
  expect(box.run(['prune', '--older-than', span, '--yes'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(new RegExp(cause.replaceAll(' ', '\\s+'))),
  });
  expect(readFileSync(file, 'utf8')).toBe('{}\n');
});

test.each(['1d', '24h', '2w', 'yesterday'])('prune takes --older-than %s', (span) => {
  const box = sandbox();
  box.write(join(box.store, 'calls/2020-01-01.jsonl'), '{}\n');
  expect(box.run(['prune', '--older-than', span, '--yes']).status).toBe(0);
  expect(box.logged()).toEqual([]);
});

test('a call with an argument named session keeps the rivals of its conversation', () => {
  const box = importing();
  const { call } = claude();
  const records = [
    ...call(0, toolu(1), 'mcp__firefox__open_page'),
    ...call(86_400, toolu(2), 'mcp__chrome__open_page', { session: 'main' }),
  ];
  box.import(box.write('a.jsonl', jsonl(records)));
  expect(keptVerdicts(box, '2026-06-02')).toEqual(['undecided']);
});

test('a call stays suspect when the call that showed where its repo lives is pruned', () => {
  const log = new DailyLog();
  const [work, home] = log.servers(['work', 'home'], ['get_issue']);
  work.call('get_issue', { repo: 'unrelated' });
  for (const number of [1, 2]) work.call('get_issue', { repo: 'billing', number });
  for (const server of [work, home]) server.end();
  log.now = MIDNIGHT + 7200;
  log
    .servers(['work', 'home'], ['get_issue'], { host: 'later' })[1]
    .call('get_issue', { repo: 'billing' }, failed());
  expect(keptVerdicts(log.box)).toEqual(['suspect foreign_resource → work']);
  expect(log.box.logged('evidence')).toMatchObject([{ args_summary: { repo: 'billing', number: 2 } }]);
  expect(log.box.storeText()).not.toContain('unrelated');
});

test('a call is not accused once the call that its rival got is pruned', () => {
  const log = new DailyLog();
  const [a, b] = log.servers(['a', 'b'], ['search'], { client: 'flat' });
  b.call('search', { q: 'first' });
  a.call('search', { q: 'second' }, { ...failed(), at: MIDNIGHT + 7200 });
  expect(keptVerdicts(log.box)).toEqual(['undecided']);
});

test('a question that was put to each server in turn around midnight stays innocent', () => {
  const log = new DailyLog();
  const [a, b] = log.servers(['a', 'b'], ['search']);
  b.call('search', { q: 'plan' }, { ...failed(), at: MIDNIGHT - 1 });
  a.call('search', { q: 'plan' }, { ...failed(), at: MIDNIGHT + 1 });
  b.call('search', { q: 'plan' }, { at: MIDNIGHT + 5 });
  expect(keptVerdicts(log.box)).toEqual(['undecided', 'undecided']);
});

test("a call keeps its join when its transcript's record is from before midnight", () => {
  const log = new DailyLog();
  const [a] = log.servers(['a', 'b'], ['search']);
  log.said('b', 'search', { q: 'plan' }, { at: MIDNIGHT - 1, duration_ms: 3000 });
  a.call('search', { q: 'plan' }, { at: MIDNIGHT + 1 });
  expect(keptVerdicts(log.box)).toEqual(['wrong misdelivered → b']);
});
