// Each test sets the scene that its page describes, and plays the agent between the page's commands.
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startFlatHost } from '../../examples/flat-host.mjs';
import { addPage, ordinaryWork, writeTwinSites } from '../../examples/twin-sites.mjs';
import { root } from '../support/sandbox.ts';
import { openPage } from './page.ts';

test('README.md', async () => {
  const page = openPage('README.md');
  writeTwinSites(page.box.home);
  page.box.run(['install', '--yes']);
  await page.converse(...ordinaryWork, addPage('sale', 'site-prod'));
  page.follow();
  page.shows(...(await page.converse(addPage('pricing', 'site-prod'))));
  page.end();
});

test('the first five minutes', async () => {
  const page = openPage('docs/guides/first-five-minutes.md');
  writeTwinSites(page.box.home);
  const config = readFileSync(join(page.box.home, '.claude.json'), 'utf8');
  await page.converse(...ordinaryWork, addPage('sale', 'site-prod'));
  page.follow(4);
  await page.converse(addPage('sale', 'site-staging'));
  page.follow(2);
  expect(readFileSync(join(page.box.home, '.claude.json'), 'utf8')).toBe(config);
  page.end();
});

test('production and staging', async () => {
  const page = openPage('docs/guides/production-and-staging.md');
  writeTwinSites(page.box.home);
  page.box.run(['install', '--yes']);
  await page.converse(...ordinaryWork, addPage('sale', 'site-prod'));
  page.follow(3);
  page.shows(...(await page.converse(addPage('pricing', 'site-prod'), addPage('pricing', 'site-staging'))));
  page.follow();
  page.shows(...(await page.converse(addPage('jobs', 'site-prod'))));
  const account = { command: 'never-started' };
  page.box.write('project/.mcp.json', { mcpServers: { 'github-work': account, 'github-personal': account } });
  page.follow(2);
  expect(readdirSync(join(page.box.home, 'site-prod'))).toEqual(['index.html', 'sale.html']);
  page.end();
});

test('fixing a collision', async () => {
  const page = openPage('docs/guides/fixing-a-collision.md');
  const config = page.box.write('project/mcp.json', page.source('json'));
  page.follow(3);
  const host = await startFlatHost(config, page.box);
  await host.close();
  expect(host.names).toEqual(expect.arrayContaining(['github_create_issue', 'gitlab_create_issue']));
  page.end();
});

test('failing a boot or a CI job', async () => {
  const page = openPage('docs/guides/failing-a-boot-or-ci-job.md');
  const { box } = page;
  box.write('project/mcp.json', openPage('docs/guides/fixing-a-collision.md').source('json'));
  box.write('project/boot.mjs', page.source('js'));
  box.write('node_modules/.keep', '');
  symlinkSync(root, join(box.home, 'node_modules/mcp-attrib'));
  writeTwinSites(box.home);
  box.run(['install', '--client', 'claude-code', '--yes']);
  await page.converse(...ordinaryWork, addPage('sale', 'site-prod'));
  page.follow(4);
  page.end();
});

test("a team's weekly summary", async () => {
  const [page, teammate] = [0, 1].map(() => openPage('docs/guides/weekly-summary.md'));
  for (const { box } of [page, teammate]) {
    writeTwinSites(box.home);
    box.run(['install', '--yes']);
  }
  await page.converse(...ordinaryWork);
  await teammate.converse(...ordinaryWork, addPage('sale', 'site-prod'));
  teammate.follow();
  cpSync(join(teammate.box.home, 'team/laptop-1'), join(page.box.home, 'team/laptop-2'), { recursive: true });
  page.follow(4);
  page.end();
});
