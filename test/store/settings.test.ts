import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readArgsMode, writeArgsMode } from '../../src/store/settings.ts';
import { claude, importing, jsonl, toolu } from '../capture/transcripts/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { until, wrappedMock } from '../support/wrapper.ts';

test.each([
  ['{"args":"summary"}', 'summary'],
  ['\ufeff{\r\n  "args": "summary"\r\n}\r\n', 'summary'],
  ['{"args":"keys"}', 'keys'],
  ['{"args":"key"}', 'keys'],
  ['{"args":"sum', 'keys'],
  ['null', 'keys'],
  ['', 'keys'],
])('the settings %j keep %s', (text, mode) => {
  const box = sandbox();
  box.write(join(box.store, 'settings.json'), text);
  expect(readArgsMode(box.store)).toBe(mode);
});

test('a running wrapper stops keeping values when the store becomes keys-only', async () => {
  const box = sandbox();
  const wrapper = await wrappedMock(box, 's', ['echo']);
  await wrapper.call('echo', { repo: 'billing' });
  await until(() => box.logged()[0]?.args_summary.repo === 'billing');
  writeArgsMode(box.store, 'keys');
  await until(async () => {
    await wrapper.call('echo', { repo: 'billing' });
    return box.logged().at(-1).args_summary.repo === '[string]';
  });
});

function withDraft(entry) {
  const box = importing();
  box.write('.claude.json', { mcpServers: { mail: entry } });
  const { call } = claude('s', box.cwd);
  const names = ['mcp__mail__draft', 'mcp__plugin_office_letters__draft'];
  box.write(
    '.claude/projects/app/s.jsonl',
    jsonl(names.flatMap((name, n) => call(n, toolu(n), name, { subject: 'merger' }))),
  );
  return box;
}

const subjects = (box) => box.imported().map(({ args_summary }) => args_summary.subject);

test('--args keys holds for plugins and after uninstall, until the user takes it back', () => {
  const box = withDraft({ command: process.execPath });
  for (const words of [['install', '--args', 'keys'], ['uninstall']])
    expect(box.run([...words, '--yes']).status).toBe(0);
  box.import();
  expect(subjects(box)).toEqual(['[string]', '[string]']);
  box.run(['install', '--args', 'summary', '--yes']);
  box.import();
  expect(subjects(box)).toEqual(['merger', 'merger']);
});

test('calls imported under an entry with --args keys get no values once that entry is gone', () => {
  const box = withDraft({
    command: 'mcp-attrib',
    args: ['wrap', '--name', 'mail', '--args', 'keys', '--', 'mail'],
  });
  box.import();
  box.write('.claude.json', { mcpServers: {} });
  box.import();
  expect(subjects(box)).toEqual(['[string]', '[string]']);
  expect(box.storeText()).not.toContain('merger');
});
