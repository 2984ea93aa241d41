import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Log } from '../analysis/support.ts';
import { logCalls, logJudgement, numbered, startDashboard } from '../outlets/dashboard/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { button, open, rows, shows, tab } from './support.ts';

const menu = (page, name) => page.getByLabel(name, { exact: true });

async function withCalls(calls, path = '/calls', query = {}) {
  const box = sandbox();
  logCalls(box.store, calls);
  return { box, page: await open((await startDashboard(box)).at(path, query)) };
}

test('after Back the menus agree with the figures', async () => {
  const { page } = await withCalls(numbered(3, (n) => ({ server_name: n ? 'notes' : 'mail' })));
  await menu(page, 'server').selectOption('mail');
  await button(page, 'Apply').click();
  await shows(page, '#calls h2', '1 call');
  await page.goBack();
  await shows(page, '#calls h2', '3 calls');
  expect(await menu(page, 'server').inputValue()).toBe('');
});

test('an empty store shows the first steps under any period, and its menus fill as calls arrive', async () => {
  const box = sandbox();
  const store = join(box.home, 'other');
  mkdirSync(store);
  const page = await open((await startDashboard(box, '--since', '7d', '--store', store)).url);
  expect(await page.locator('#empty').textContent()).toMatch(
    /mcp-attrib import --store \S+other.*mcp-attrib install --store/s,
  );
  await menu(page, 'since').selectOption('30d');
  logCalls(store, [{ id: 'first', ts: new Date().toISOString() }]);
  await menu(page, 'server').locator('option[value=notes]').waitFor({ state: 'attached' });
  expect(await menu(page, 'since').inputValue()).toBe('30d');
});

test('a relative period moves though nothing is logged', async () => {
  const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
  const calls = [
    { id: 'old', ts: ago(3590), server_name: 'leaving' },
    { id: 'new', ts: ago(0) },
  ];
  const { page } = await withCalls(calls, '/', { since: '1h' });
  await shows(page, '#servers', 'leaving');
  await page.locator('#servers', { hasText: 'leaving' }).waitFor({ state: 'detached' });
  expect(await page.locator('#servers').textContent()).toContain('notes');
});

test('the Overview tab leads back to the view that was left, without the filters of a finding', async () => {
  const log = new Log();
  const [home, work] = log.servers(['home', 'work'], ['search']);
  logJudgement(log.box.store, { id: home.call('search'), meant: 'work' });
  work.call('search', { q: 'other' });
  const { url } = await startDashboard(log.box, '--client', 'claude-code');
  const page = await open(url);
  await page.locator('#attention a').first().click();
  await rows(page).click();
  await page.getByRole('link', { name: '← Calls' }).click();
  await button(page, 'Apply').click();
  await page.waitForLoadState();
  await tab(page, 'Overview').click();
  await page.waitForURL(url.href);
});

test('a start after the end is refused beside the fields, which can still be changed', async () => {
  const { page } = await withCalls(numbered(1));
  await menu(page, 'since').selectOption('today');
  await page.getByLabel('until').fill('2026-03-02');
  await button(page, 'Apply').click();
  await shows(page, '#filters [role=alert]', 'The start today is later than the end 2026-03-02');
  await menu(page, 'since').selectOption('');
  await button(page, 'Apply').click();
  await shows(page, '#calls h2', '1 call');
});

test('a list has a total, an end date and either order', async () => {
  const ts = (n) => new Date(Date.parse('2026-03-01T00:00Z') + n * 3_600_000).toISOString();
  const { page } = await withCalls(numbered(130, (n) => ({ ts: ts(n), args_summary: { n } })));
  const firstRow = () => rows(page).first().locator('.arguments').textContent();
  await shows(page, '#calls h2', '130 calls');
  await page.getByLabel('until').fill('2026-03-05');
  await menu(page, 'order').selectOption('oldest');
  await button(page, 'Apply').click();
  await shows(page, '#calls h2', '120 calls');
  for (const [link, first] of [
    ['Newer', 50],
    ['Newer', 100],
    ['Older', 50],
    ['Older', 0],
  ]) {
    await page.getByRole('link', { name: link }).click();
    await page.waitForLoadState();
    expect(await firstRow()).toBe(`{"n":${first}}`);
  }
});

test('a failed row shows its error, with no escaped line break, and a search ignores the case of any letter', async () => {
  const error_head = 'Élan is closed:\n\ttry ΣΟΦΙΑ';
  const calls = [
    { id: 'failed', outcome: 'error', error_head },
    { id: 'other', error_head: 'plan' },
  ];
  const { page } = await withCalls(calls, '/calls', { q: 'élan σοφια' });
  expect(await rows(page).innerText()).toContain('Élan is closed: try ΣΟΦΙΑ');
  await rows(page).click();
  expect(await page.locator('#facts').innerText()).toContain('Élan is closed:\ntry ΣΟΦΙΑ');
});
