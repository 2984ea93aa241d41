import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failed, Log } from '../analysis/support.ts';
import { logJudgement, startDashboard } from '../outlets/dashboard/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { button, open, rows, shows, tab } from './support.ts';

const cellsOf = (page, hasText) => page.locator('tbody tr', { hasText }).locator('td').allInnerTexts();

test('the servers show their calls, failures and tools, also one that never got a call', async () => {
  const log = new Log();
  const notes = log.server('notes', ['read', 'erase']);
  log.server('idle', ['sleep']);
  notes.call('read', { n: 1 });
  notes.call('read', { n: 2 }, failed('No such\nnote'));
  const page = await open((await startDashboard(log.box)).url);
  await tab(page, 'Servers').click();
  await shows(page, '#all-servers', /not called.*idle/);
  expect((await cellsOf(page, 'notes')).slice(0, 6)).toEqual([
    'notes',
    'wrapper',
    'No such note',
    '2026-03-02',
    '2',
    '1',
  ]);
  await page.getByRole('link', { name: 'notes' }).click();
  await shows(page, '#server', 'erase');
  expect(await cellsOf(page, 'erase')).toContain('never');
  await page.getByRole('link', { name: 'No such note' }).click();
  await shows(page, '#calls h2', '1 call');
});

test('a wrapped call leads to its whole conversation, on every server', async () => {
  const log = new Log();
  const [notes, mail] = [log.server('notes', ['read']), log.server('mail', ['send'])];
  const id = notes.call('read');
  mail.call('send');
  log.server('notes', ['read'], { host: 'another window' }).call('read');
  const page = await open((await startDashboard(log.box)).at('/call', { id }));
  await page.getByRole('link', { name: 'The whole conversation' }).click();
  await shows(page, '#story', '2 calls');
  expect(await page.locator('#story .route').allInnerTexts()).toEqual(['read on notes', 'send on mail']);
});

test("a conversation tells each request, its calls and errors, and the judge's reason as a model's", async () => {
  const box = sandbox();
  const turn = (request, id, server, result) => [
    { role: 'user', content: request },
    { role: 'assistant', content: [{ type: 'tool_use', id, name: `mcp__${server}__add_note`, input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, ...result }] },
  ];
  const transcript = [
    ...turn('Note <b>the plan</b>.', 'toolu_1', 'home', { content: 'Disk full', is_error: true }),
    ...turn('Try again.', 'toolu_3', 'home', { content: 'Saved' }),
    ...turn('And the birthday.', 'toolu_2', 'work', { content: 'Saved' }),
  ];
  box.run(['import', box.write('chat.json', transcript)]);
  const { id } = box.calls('--server', 'work')[0];
  logJudgement(box.store, { id, meant: 'home', why: 'A <i>birthday</i> is private.' });
  const page = await open((await startDashboard(box)).url);
  await tab(page, 'Conversations').click();
  await page.locator('#conversations td a').first().click();
  await shows(page, '#story', /1 .*misrouted, 1 failed/);
  const [first, , second] = await page.locator('.turn').allInnerTexts();
  expect(first).toMatch(/^Note <b>the plan<\/b>.*add_note on home.*Disk full/s);
  expect(second).toMatch(
    /^And the birthday.*add_note on work.*suspect.*A model read.*A <i>birthday<\/i> is private/s,
  );
  await page.locator('.turn a').last().click();
  await shows(page, '#rule', /Only a transcript saw this call.*mcp-attrib install/s);
});

test('a wrong write leads to a rule, which is added to rules.json beside its comments', async () => {
  const log = new Log();
  const [home] = log.servers(['home', 'work'], ['create_issue']);
  const [id, other] = [1, 2].map((n) => home.call('create_issue', { owner: 'acme', repo: `site${n}` }));
  const file = log.box.write(join(log.box.store, 'rules.json'), '// Keep this.\n{ "rules": [] }');
  const rules = () => JSON.parse(log.box.run(['rules', '--json']).stdout);
  const page = await open((await startDashboard(log.box)).at('/calls', { order: 'oldest' }));
  await rows(page).first().click();
  await shows(page, '.title', id);
  expect(await page.locator('#rule').count()).toBe(0);
  await button(page, 'Wrong: meant for work').click();

  await page.getByRole('radio').nth(1).check();
  home.call('create_issue', { title: 'meanwhile' });
  await shows(page, '#around', 'meanwhile');
  await button(page, 'Ask me first').click();
  await shows(page, '#rule [role=status]', 'asks first');
  expect(rules()).toMatchObject([{ about: ['owner acme'], writes: true, server: 'work', action: 'ask' }]);
  expect(await log.verdict(other)).toMatch(/^wrong rule.* → work/);

  await page.getByLabel('Check every write to home').check();
  await button(page, 'Refuse such calls').click();
  await shows(page, '#rule [role=status]', 'home is protected');
  expect(rules()[1]).toMatchObject({ protects: true, server: 'home', action: 'block' });
  expect(readFileSync(file, 'utf8')).toContain('// Keep this.');
});
