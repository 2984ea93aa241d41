import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Log } from '../analysis/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { twinAccounts, unwrapped } from './support.ts';

const times = (count, work) => Array.from({ length: count }, (_, n) => work(n));
const writeLines = (box, name, lines) =>
  box.write(join(box.store, name), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));

describe('the rate', () => {
  test('is a share of all calls, and is the only percentage on the page', () => {
    const { log, box, home, page } = twinAccounts();
    const notes = log.server('notes', ['read_note']);
    home.call('create_issue', { owner: 'acme' });
    home.call('search', { q: 'x' });
    times(8, (n) => notes.call('read_note', { n }));
    expect(box.report().wrong_server).toMatchObject({
      rate: 0.1,
      basis: 'signs',
      rate_low: 0.5,
      rate_high: 1,
    });
    const text = page('report');
    expect(text).toMatch(/^About 10% of calls went to the wrong server \(1 of 10: 1 proven\)\.\n/);
    expect(text.match(/%/g)).toHaveLength(1);
    expect(text).not.toMatch(/contested|rival|twin|flat/i);
    expect(unwrapped(page('report', '--full'))).toContain('between 1 and 2 of all 10');
  });

  test('is unknown, and never zero, where nothing shows which server was meant', () => {
    const { box, home, page } = twinAccounts();
    home.call('search', { q: 'x' });
    expect(box.report().wrong_server.rate).toBeNull();
    expect(page('report')).not.toMatch(/\b0%|0 of 1/);
  });

  test("is zero without a second server only if every server's tools are known", () => {
    const log = new Log();
    log.server('notes', ['read_note']).call('read_note');
    expect(log.box.report().wrong_server.rate).toBe(0);
    log.said('web', 'fetch', {}, { at: 500 });
    expect(log.box.report().wrong_server.rate).toBeNull();
  });

  test('rests on a review of every call, which leaves no interval', () => {
    const { box, home, page } = twinAccounts();
    times(4, (n) => home.call('search', { n }));
    box.run(['review'], { input: 'wrrr' });
    expect(box.report().wrong_server).toMatchObject({
      rate: 0.25,
      basis: 'review',
      estimate: { low: 0.25, high: 0.25 },
    });
    expect(page('report', '--full')).not.toContain('interval');
  });

  test('does not let an old review hide the calls that went wrong since', () => {
    const { box, home } = twinAccounts();
    times(12, (n) => home.call('search', { n }));
    box.run(['review'], { input: 'r'.repeat(12) });
    const later = new Date(Date.now() + 60_000).toISOString();
    times(4, (n) => home.call('create_issue', { owner: 'acme', n }, { ts: later }));
    expect(box.report().wrong_server).toMatchObject({ rate: 0.25, estimate: { contested: 12 } });
  });

  test("does not apply one person's review to a teammate's calls", () => {
    const [reviewer, other] = [twinAccounts(), twinAccounts()];
    times(10, (n) => reviewer.home.call('search', { n }));
    reviewer.box.run(['review'], { input: 'w'.repeat(10) });
    other.log.count = 1000;
    const [home] = other.log.servers(['one', 'two'], ['find']);
    times(30, (n) => home.call('find', { n }));
    const team = sandbox().report('--store', reviewer.box.store, '--store', other.box.store);
    expect(team.wrong_server).toMatchObject({ rate: 0.25, basis: 'signs', estimate: { contested: 10 } });
  });

  test('rests on the judge once it has read most calls, and says how often the user agrees', () => {
    const { log, box, home, page } = twinAccounts();
    const ids = times(4, (n) => home.call('search', { n }));
    const answer = (id, n) => ({
      v: 1,
      by: 'model',
      ts: log.time(),
      id,
      verdict: n === 0 ? 'wrong' : 'right',
      why: 'So it seems.',
    });
    writeLines(box, 'judgements/2026-03-02.jsonl', ids.map(answer));
    box.run(['label', ids[1], 'right']);
    expect(box.report().wrong_server).toMatchObject({
      rate: 0.25,
      basis: 'judge',
      likely_right: 2,
      undecided: 2,
    });
    expect(unwrapped(page('report'))).toContain('agrees with your labels on 1 of 1 call');
    expect(box.run(['report', '--fail-on', 'suspect']).status).toBe(1);
    expect(box.run(['report', '--fail-on', 'wrong']).status).toBe(0);
  });

  test('is given before and after a prefix, also where the calls before it were imported', () => {
    const log = new Log();
    log.rules({ tool: 'create_issue', server: 'work' });
    log.said('home', 'create_issue', {}, { at: 0 });
    log.now = 5000;
    log.server('home', ['create_issue'], { prefix: 'home_' });
    log.server('work', ['create_issue'], { prefix: 'work_' }).call('create_issue');
    expect(log.box.report().wrong_server.prefixing).toMatchObject({
      before: { rate: 1 },
      after: { rate: 0 },
    });
  });
});

test('--compare names new and vanished servers, and sets the figures side by side', () => {
  const log = new Log();
  const [old, kept] = [log.server('old', ['a']), log.server('kept', ['b'])];
  old.call('a');
  kept.call('b');
  old.end();
  log.now += 86_400;
  log.server('fresh', ['c']).call('c');
  times(2, (n) => kept.call('b', { n }, { flagged: true }));
  const flags = ['--compare', '--since', '2026-03-03', '--until', '2026-03-03'];
  const { period, servers } = log.box.report(...flags).comparison;
  expect(period).toEqual({ since: '2026-03-02T00:00:00.000Z', until: '2026-03-03T00:00:00.000Z' });
  expect(servers).toMatchObject([
    { server_name: 'kept', change: null, before: { calls: 1, errors: 0 }, after: { calls: 2, errors: 2 } },
    { server_name: 'fresh', change: 'new' },
    { server_name: 'old', change: 'vanished' },
  ]);
  expect(unwrapped(log.box.run(['report', ...flags]).stdout)).toMatch(
    /New, [\w ]+: fresh\. Gone, [\w ]+: old\..* kept 1 → 2 0 → 2/,
  );
});

test('the report says how many writes the guard stopped, and how many questions were needless', () => {
  const { box, home, page } = twinAccounts();
  home.call('create_issue', { n: 1 }, { outcome: 'rejected', guard: { cause: 'sign', result: 'declined' } });
  home.call('create_issue', { n: 2 }, { guard: { cause: 'sign', result: 'approved' } });
  expect(box.report().guard).toMatchObject({ writes_stopped: 1, needless_questions: 1 });
  expect(unwrapped(page('report'))).toContain(
    'The guard stopped 1 write, and asked 2 questions (1 needless).',
  );
});
