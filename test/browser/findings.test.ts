import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Log } from '../analysis/support.ts';
import { logCalls, logJudgement, numbered, startDashboard } from '../outlets/dashboard/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { button, open, rows, shows, tab } from './support.ts';

test('a server that exits once in a call and twice idle is said to have done so in one call', async () => {
  const log = new Log();
  const exit = { end_reason: 'server_exited', exit_code: 1 };
  const busy = log.server('notes', ['read']);
  busy.call('read', {}, { outcome: 'unanswered' });
  busy.end({ ...exit, open_calls: 1 });
  for (let n = 0; n < 2; n++) log.server('notes', ['read']).end(exit);
  const page = await open((await startDashboard(log.box)).url);
  const finding = page.locator('#attention a', { hasText: 'crashed' });
  expect(await finding.textContent()).toMatch(/3 times.*1 call/);
  await finding.click();
  await shows(page, '#calls h2', '1 call');
});

test('labelling or dismissing one of seven suspects leaves the others in "Needs attention"', async () => {
  const log = new Log();
  const [home] = log.servers(['home', 'work'], ['search']);
  for (let n = 0; n < 7; n++) logJudgement(log.box.store, { id: home.call('search', { n }), meant: 'work' });
  const page = await open((await startDashboard(log.box)).url);
  for (const [left, answer, undo] of [
    [7, 'Wrong: meant for work', 'Take the label back'],
    [6, 'Dismiss', 'Undo the dismissal'],
    [5],
  ]) {
    await page.locator('#attention a', { hasText: `${left} calls` }).click();
    await shows(page, '#calls h2', `${left} calls`);
    if (!answer) break;
    await rows(page).first().click();
    await button(page, answer).click();
    await button(page, undo).waitFor();
    await tab(page, 'Overview').click();
  }
});

test('a collision is marked as fixed once prefixes tell the servers apart', async () => {
  const log = new Log();
  const before = log.servers(['home', 'work'], ['create_note'], { client: 'flat' });
  before[0].call('create_note');
  const page = await open((await startDashboard(log.box)).url);
  await shows(page, '#routing .badge', 'write collision');
  for (const server of before) server.end();
  log.now += 600;
  for (const name of ['home', 'work'])
    log.server(name, ['create_note'], { client: 'flat', host: 'later', prefix: `${name}_` });
  await shows(page, '#routing .badge', 'collision fixed');
});

test('the folded parts of the HTML report are printed', async () => {
  const box = sandbox();
  logCalls(
    box.store,
    numbered(40, (n) => ({ server_name: `server-${n}` })),
  );
  const file = box.write('report.html', box.run(['report', '--format', 'html']).stdout);
  const page = await open(pathToFileURL(file));
  const hiddenRows = () =>
    page.locator('tr').evaluateAll((all) => all.filter((row) => !row.checkVisibility()).length);
  expect(await hiddenRows()).toBeGreaterThan(20);
  await page.emulateMedia({ media: 'print' });
  expect(await hiddenRows()).toBe(0);
});
