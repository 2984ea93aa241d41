import { describe, expect, test } from 'vitest';
import { estimateRate } from '../../src/analysis/statistics.ts';
import { catchUpAndRead } from '../../src/cli/catch-up.ts';
import { reviewSample } from '../../src/reports/labelling.ts';
import { brief, Log } from '../analysis/support.ts';
import { jsonLines } from '../support/sandbox.ts';

function contested(count, fields) {
  const log = new Log();
  const [home] = log.servers(['home', 'work'], ['search'], fields);
  const ids = Array.from({ length: count }, (_, n) => home.call('search', { n }));
  const review = (input, size = 4) => log.box.run(['review', '--sample', `${size}`], { input }).stdout;
  return { log, home, ids, review, run: (...words) => log.box.run(words) };
}

const shown = (output) =>
  [...output.matchAll(/Call (\d+) of \d+: (\S+)/g)].map(([, place, id]) => ({ place, id }));
const rateOf = async (log) => (await log.report()).wrong_server;

describe('review', () => {
  test('a skip is no answer, and undo takes one back', async () => {
    const { log, review } = contested(40);
    const output = review('wuRx\nswr');
    expect(shown(output).map(({ place }) => place)).toEqual(['1', '2', '1', '2', '3', '4']);
    expect(await rateOf(log)).toMatchObject({ wrong: 1, right: 2, estimate: { sample: 3, rate: 1 / 3 } });
    expect(output.replace(/\s+/g, ' ')).toContain('went to the wrong server (1 of 40: 1 proven)');
  });

  test('resumes where it stopped, can undo an earlier answer, and then draws a new sample', async () => {
    const { log, review, run } = contested(40);
    const drawn = jsonLines(run('review', '--json', '--sample', '4').stdout).map(({ id }) => id);
    expect(shown(review('wwq')).map(({ id }) => id)).toEqual(drawn.slice(0, 3));
    log.dropIndex();
    expect(shown(review('urrr')).map(({ id }) => id)).toEqual([drawn[2], ...drawn.slice(1)]);
    expect(await rateOf(log)).toMatchObject({ wrong: 1, right: 3, estimate: { sample: 4 } });
    expect(drawn).not.toContain(shown(review('q'))[0].id);
  });

  test('draws from all contested calls, and from no others', async () => {
    const { log, home, ids } = contested(200);
    const uncontested = Array.from({ length: 200 }, (_, n) => home.call('other', { n }));
    const { ids: drawn } = await catchUpAndRead(log.stores, (index) => reviewSample(index, 40));
    expect(drawn.filter((id) => uncontested.includes(id))).toEqual([]);
    const early = drawn.filter((id) => ids.indexOf(id) < 100).length;
    expect(Math.abs(early - 20)).toBeLessThan(10);
  });

  test('says so when there is nothing to review', () => {
    const { review } = contested(1);
    review('r');
    expect(review('')).toContain('has been answered or skipped');
    expect(contested(0).review('')).toContain('nothing to review');
  });

  test('an early review of a few bad days does not outweigh a later one of many good days', async () => {
    const { log, home } = contested(40);
    const labels = [];
    const answer = async (label) => {
      const { ids, answered } = await catchUpAndRead(log.stores, (index) => reviewSample(index, 30));
      for (const id of ids.slice(answered))
        labels.push({ v: 1, ts: log.time(++log.now), id, label: label(id), via: 'review' });
      log.box.write(
        `${log.box.store}/labels.jsonl`,
        labels.map((fact) => `${JSON.stringify(fact)}\n`).join(''),
      );
    };
    await answer(() => 'wrong');
    const good = Array.from({ length: 760 }, (_, n) => home.call('search', { n }));
    await answer((id) => (good.includes(id) ? 'right' : 'wrong'));
    const { low, high, sample } = (await rateOf(log)).estimate;
    expect(sample).toBeGreaterThan(50);
    expect([low < 0.05, high > 0.05, high < 0.25]).toEqual([true, true, true]);
  });

  test("the interval is Wilson's", () => {
    const { low, high } = estimateRate(3, 30);
    expect([low.toFixed(4), high.toFixed(4)]).toEqual(['0.0346', '0.2562']);
    expect(estimateRate(0, 30).low).toBe(0);
  });
});

describe('label', () => {
  test('survives a deleted index, stays out of the estimate, and can be taken back', async () => {
    const { log, ids, run } = contested(3);
    run('label', ids[0], 'wrong', '--meant', 'work');
    run('label', ids[1], 'right');
    log.dropIndex();
    expect((await log.calls()).map(brief)).toEqual(['wrong label → work', 'right label', 'undecided']);
    expect((await rateOf(log)).estimate).toBeNull();
    run('label', ids[0], 'none');
    expect(await log.verdict(ids[0])).toBe('undecided');
  });

  test("given to a transcript's call, it follows that call when it is joined", async () => {
    const { log, home, run } = contested(0);
    const said = log.said('home', 'search', { q: 'x' }, { at: 100 });
    run('label', said, 'wrong', '--meant', 'work');
    const id = home.call('search', { q: 'x' }, { at: 100 });
    expect(await log.verdict(id)).toBe('wrong label → work');
    run('label', id, 'none');
    expect(await log.verdict(id)).toBe('undecided');
  });

  test('none takes back an answer from a review, but an undo in a review leaves a label alone', async () => {
    const { log, ids, run, review } = contested(2);
    const [first] = shown(review('wq'));
    expect(await log.verdict(first.id)).toBe('wrong label → work');
    expect(run('label', first.id, 'none').stdout).toContain('is undecided');
    expect((await rateOf(log)).estimate).toBeNull();

    for (const id of ids) run('label', id, 'right');
    review('wuq');
    expect(await log.verdict(first.id)).toBe('right label');
  });

  test('a server that the log does not know is taken, with a warning', () => {
    const { ids, run } = contested(1);
    expect(run('label', ids[0], 'wrong', '--meant', 'wrok').stderr).toContain('no server named "wrok"');
    expect(run('label', ids[0], 'wrong', '--meant', 'work').stderr).toBe('');
  });

  test('a mistake is refused with its cause, and nothing is saved', async () => {
    const { log, ids, run } = contested(1);
    const mistakes = {
      'No call has the id': ['nope', 'wrong'],
      'goes with `wrong`': [ids[0], 'right', '--meant', 'work'],
      'did go to home': [ids[0], 'wrong', '--meant', 'home'],
    };
    for (const [cause, words] of Object.entries(mistakes))
      expect(run('label', ...words)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    expect(await log.verdict(ids[0])).toBe('undecided');
  });
});

test('--fail-on exits 1 on what it names, 0 on the rest, and 2 when it cannot check', () => {
  const { home, ids, run } = contested(1, { client: 'flat' });
  const exit = (kinds, ...more) => run('report', '--fail-on', kinds, ...more).status;
  expect([exit('collision'), exit('wrong,anomaly')]).toEqual([1, 0]);
  run('label', ids[0], 'wrong');
  home.call('search', {}, { text: 'x'.repeat(100_000) });
  expect([exit('wrong'), exit('anomaly'), exit('oversized_result'), exit('loop')]).toEqual([1, 1, 1, 0]);
  expect([exit('wrong', '--until', '2020-01-01'), exit('nonsense')]).toEqual([2, 2]);
});
