import { cpSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { logCalls, logReferenceWeek, numbered, startDashboard } from '../outlets/dashboard/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { open, rows, tab } from './support.ts';

let week;
beforeAll(async () => {
  week = sandbox();
  await logReferenceWeek(week);
});

test('the first screen leads to the misfiled issue in two clicks, and labelling it changes report', async () => {
  const box = sandbox();
  cpSync(week.store, box.store, { recursive: true });
  expect(box.report().wrong_server.wrong).toBe(0);
  const page = await open((await startDashboard(box)).url);

  const finding = page.locator('#attention a').first();
  expect(await finding.textContent()).toContain('1 write went to linear, none to github');
  expect((await finding.boundingBox()).y).toBeLessThan(300);
  expect(await page.locator('main h2').first().textContent()).toContain(
    'About 20% of calls went to the wrong server',
  );
  await finding.click();
  await rows(page).getByText('create_issue').click();
  expect(await page.locator('#facts').textContent()).toContain('asyncpg regression');

  await page.getByRole('button', { name: 'Wrong: meant for github' }).click();
  await page.getByText('It went to the wrong server. It was meant for github.').waitFor();
  expect(box.report().wrong_server).toMatchObject({
    wrong: 1,
    pairs: expect.arrayContaining([
      expect.objectContaining({
        tool_name: 'create_issue',
        server_name: 'linear',
        meant_server: 'github',
        wrong: 1,
      }),
    ]),
  });

  await page.getByRole('button', { name: 'Take the label back' }).click();
  await page.getByText('Nothing shows which server was meant.').waitFor();
  expect(box.report().wrong_server.wrong).toBe(0);
});

test('the misfiled issue can be reached by keyboard alone', async () => {
  const page = await open((await startDashboard(week)).url);
  for (const path of ['/calls', '/call']) {
    for (const key of ['Tab', 'Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
    await page.waitForURL((url) => url.pathname === path);
  }
  expect(await page.locator('h1').textContent()).toBe('create_issue on linear');
});

test('every count leads to exactly that many calls', async () => {
  const box = sandbox();
  cpSync(week.store, box.store, { recursive: true });
  logCalls(
    box.store,
    numbered(5, () => ({ server_name: 'github', outcome: 'error', session: 'one' })),
  );
  const page = await open((await startDashboard(box)).url);
  // Durations and token estimates are links too, but count no calls.
  const counts = await page
    .locator('a[href^="/calls"]:not(header a, svg a, [href*="min_ms"], #servers td:last-child a, .remark)')
    .evaluateAll((links) =>
      links.map(({ href, textContent }) => [href, /^\d+|\d+(?= (?:call|write))/.exec(textContent)[0]]),
    );
  expect(counts.length).toBeGreaterThan(40);
  for (const [href, count] of counts) {
    const list = await (await fetch(href)).text();
    expect(/<h2>(\d+) call/.exec(list)?.[1], href).toBe(count);
  }
});

test('a ribbon and a bar of the chart lead to their calls', async () => {
  const { url } = await startDashboard(week);
  const page = await open(url);
  const search = page.locator('.routing', { hasText: 'brave-search' });
  expect(await search.textContent()).toContain('never got a call');
  await search.locator('path.suspect').click();
  await page.getByRole('heading', { name: '7 calls' }).waitFor();

  await page.goto(url.href);
  const { width, height } = await page.locator('canvas').boundingBox();
  await page.locator('canvas').click({ position: { x: width / 2 + 30, y: height / 2 + 20 } });
  await page.waitForURL(/verdict=suspect/);
  expect(await rows(page).count()).toBe(week.report().wrong_server.suspect);
});

test('filters and the search live in the URL, and survive a reload', async () => {
  const page = await open(new URL((await startDashboard(week)).at('/calls')));
  await page.getByLabel('server', { exact: true }).selectOption('filesystem');
  await page.getByLabel('Search').fill('インボイス');
  await page.keyboard.press('Enter');
  await page.waitForURL(/server=filesystem/);
  expect([...new URL(page.url()).searchParams.keys()]).toEqual(['q', 'server', 'token']);
  await page.reload();
  expect(await rows(page).count()).toBe(1);
  expect(await page.getByLabel('Search').inputValue()).toBe('インボイス');
});

test('an empty store says what to do, and calls then appear without closing what was opened', async () => {
  const box = sandbox();
  const { url, child } = await startDashboard(box);
  const page = await open(url);
  expect(await page.locator('#empty').textContent()).toMatch(/mcp-attrib import.*mcp-attrib install/s);

  logCalls(box.store, numbered(1));
  await page.getByText('By tool').click();
  logCalls(box.store, [{ id: 'later', tool_name: 'brand_new' }]);
  await page.locator('#tools').getByText('brand_new').waitFor();

  child.kill();
  await page.getByText('Not updating').waitFor();
});

test('markup in names, arguments and errors stays text on every page', async () => {
  const box = sandbox();
  const markup = `"'><i id="injected">x</i></title>`;
  const id = `${markup}&id=#`;
  const fields = [
    'server_name',
    'tool_name',
    'client',
    'project',
    'session',
    'conversation_id',
    'error_head',
  ];
  logCalls(box.store, [
    {
      ...Object.fromEntries(fields.map((field) => [field, markup])),
      id,
      outcome: 'error',
      args_summary: { [markup]: markup },
    },
  ]);
  box.run(['label', id, 'wrong', '--meant', `other${markup}`]);
  const page = await open((await startDashboard(box)).url);
  const check = async (selector) => {
    expect(await page.locator(selector).textContent()).toContain(markup);
    expect(await page.locator('#injected').count()).toBe(0);
  };
  await check('#routing');
  for (const [view, list, detail] of [
    ['Servers', '#all-servers', '#server'],
    ['Conversations', '#conversations', '#story'],
  ]) {
    await tab(page, view).click();
    await check(list);
    await page.locator(`${list} td a`).first().click();
    await check(detail);
  }
  const report = box.run(['report', '--format', 'html', '--with-args']).stdout;
  const mailed = await open(pathToFileURL(box.write('report.html', report)));
  expect(await mailed.locator('#stories').textContent()).toContain(markup);
  expect(await mailed.locator('#injected').count()).toBe(0);
  await tab(page, 'Calls').click();
  await check('#calls');
  await rows(page).click();
  await check('#facts');
  await page.getByRole('button', { name: 'Take the label back' }).click();
  await page.getByText('No other server is known').waitFor();
});

test('no page is wider than a phone, and dark mode is dark', async () => {
  const page = await open((await startDashboard(week)).url, {
    viewport: { width: 360, height: 700 },
    colorScheme: 'dark',
  });
  for (const link of [
    '#attention a',
    '#calls a',
    '#around nav a',
    '.title a',
    'header [href^="/servers"]',
    '#all-servers a',
    'header [href^="/calls"]',
  ]) {
    await page.locator(link).first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.locator(link).first().click();
  }
  await page.waitForURL(/calls/);
  const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(Math.max(...background.match(/\d+/g))).toBeLessThan(50);
});

test('the HTML report opens from a file with its styles, and asks for nothing', async () => {
  const file = week.write('report.html', week.run(['report', '--format', 'html']).stdout);
  const page = await open(pathToFileURL(file));
  expect(await page.locator('#attention').textContent()).toContain('share the name create_issue');
  expect(await page.locator('#attention').evaluate((card) => getComputedStyle(card).display)).toBe('grid');
  expect(await page.locator('.routing').count()).toBe(3);
  expect(await page.locator('script, link, [href], [src]').count()).toBe(0);
});
