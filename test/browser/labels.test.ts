import { expect, test } from 'vitest';
import { appendLabel } from '../../src/store/labels.ts';
import { Log } from '../analysis/support.ts';
import { startDashboard } from '../outlets/dashboard/support.ts';
import { button, open, PHONE, shows } from './support.ts';

/** The page of a call to `home` that could have gone to `work`. */
async function openCall({ prepare = (_log, _id) => {}, ...options } = {}) {
  const log = new Log();
  const [home] = log.servers(['home', 'work'], ['search']);
  log.server('archive', ['store']);
  const id = home.call('search', Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`key${n}`, n])));
  prepare(log, id);
  const page = await open((await startDashboard(log.box)).at('/call', { id }), options);
  return { log, home, id, page, meantFor: page.getByPlaceholder('Meant for') };
}

test('a label from a review can be taken back, and leaves the estimate', async () => {
  const { log, page } = await openCall({
    prepare: (log, id) => appendLabel(log.box.store, { id, label: 'wrong', via: 'review' }),
  });
  expect(log.box.report().wrong_server.estimate.sample).toBe(1);
  await button(page, 'Take the label back').click();
  await shows(page, '#verdict .lead', 'undecided');
  expect(log.box.report().wrong_server).toMatchObject({ wrong: 0, estimate: null });
});

test('typing and focus survive a refresh', async () => {
  const { log, home, id, page, meantFor } = await openCall();
  await meantFor.pressSequentially('arch');
  home.call('search', { q: 'while typing' });
  await shows(page, '#live', 'Paused');
  await page.keyboard.type('ive');
  await page.keyboard.press('Tab');
  await shows(page, '#around', 'while typing');
  await page.keyboard.press('Enter');
  await shows(page, '#verdict .lead', 'meant for archive');
  expect(await log.verdict(id)).toBe('wrong label → archive');
});

test("the call's own server, or a typo, is refused beside the field", async () => {
  const { log, id, page, meantFor } = await openCall();
  for (const [name, cause] of [
    ['home', 'did go to home'],
    ['wrok', 'Did you mean work?'],
  ]) {
    await meantFor.fill(name);
    await button(page, 'Wrong').click();
    await shows(page, '#verdict form [role=alert]', cause);
    expect(await meantFor.inputValue()).toBe(name);
    expect(await log.verdict(id)).toBe('undecided');
  }
  await meantFor.fill('never-logged');
  await button(page, 'Save this name anyway').click();
  await shows(page, '#verdict .lead', 'meant for never-logged');
});

test('on a phone the verdict stays in view after a label', async () => {
  const { page } = await openCall(PHONE);
  const lead = page.locator('#verdict .lead');
  await lead.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const before = await lead.boundingBox();
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(200);
  await button(page, 'Wrong: meant for work').click();
  await shows(page, '#verdict .lead', 'wrong');
  expect((await lead.boundingBox()).y).toBeCloseTo(before.y, -1);
});
