// Pastes every command that a page suggests into a shell.
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayWeek, writeConfig } from '../../examples/reference-week/week.mjs';
import { entry } from '../setup/support.ts';
import { cli, sandbox } from '../support/sandbox.ts';
import { twinAccounts, writeTranscript } from './support.ts';

const PAGES = [
  ['report'],
  ['report', '--full'],
  ['servers'],
  ['conversations'],
  ['calls', '--writes', '--verdict', 'wrong,suspect'],
];

function suggestedBy(box, ...flags) {
  const text = PAGES.map((words) => box.run([...words, ...flags]).stdout).join('\n');
  const commands = [...text.matchAll(/→ (mcp-attrib .*)|`(mcp-attrib [^`]*)`/g)].map(
    ([, step, inline]) => step ?? inline,
  );
  return [...new Set(commands)];
}

/** The shell can find only our command and a `claude` that does nothing. */
function paste(box, command, input = 'n\n') {
  const scripts = { 'mcp-attrib': `exec '${process.execPath}' '${cli}' "$@"`, claude: 'exit 1' };
  for (const [name, script] of Object.entries(scripts))
    chmodSync(box.write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  const env = { ...box.env, PATH: join(box.home, 'bin') };
  const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', command], {
    cwd: box.cwd,
    env,
    input,
    encoding: 'utf8',
  });
  // A scan of one config is suggested for a collision, and must exit 1 for finding it.
  expect(status, `${command}\n${stderr}`).toBe(command.includes(' scan --config') ? 1 : 0);
  expect(stdout + stderr).not.toMatch(/No calls match|No conversation|nothing to/i);
}

const verbs = (commands) => [...new Set(commands.map((command) => command.split(' ')[1]))].sort();

test('with odd names, filters and a store of its own, each suggestion works, and is gone once it is followed', () => {
  const box = sandbox();
  const store = [
    '--store',
    join(box.home, "kim's log (with a name that is long enough to pass the edge of the page)"),
  ];
  const [prod, staging] = ['db prod', 'db staging'];
  box.write('.claude.json', { mcpServers: { [prod]: entry(['run_sql']), [staging]: entry(['run_sql']) } });
  writeTranscript(box, 'chat', [
    ['Count the users on staging.', ['db_staging', 'run_sql', { sql: 'SELECT 1' }]],
    ['Delete the test users on staging.', ['db_prod', 'run_sql', { sql: 'DELETE FROM users' }]],
  ]);
  box.run(['import', ...store]);
  const commands = suggestedBy(box, ...store, '--since', '2026-03-01', '--project', '.');
  expect(verbs(commands)).toEqual([
    'calls',
    'conversations',
    'dismiss',
    'explain',
    'install',
    'judge',
    'label',
    'report',
    'rules',
    'scan',
    'servers',
  ]);
  expect(commands.filter((command) => !command.includes('--store'))).toEqual([]);
  for (const command of commands.filter((each) => !/ (?:label|dismiss) /.test(each)))
    paste(box, command, command.includes(' install') ? 'y\n' : 'n\n');
  for (const command of commands.filter((each) => / (?:label|dismiss) /.test(each)).reverse())
    paste(box, command);
  expect(verbs(suggestedBy(box, ...store))).toEqual(['conversations', 'judge', 'report', 'servers']);
});

test("each suggestion works for a config that a plain scan would miss, and for a team's stores", async () => {
  const box = sandbox();
  const config = join(box.home, 'my agent.json');
  writeConfig(config);
  box.run(['install', '--config', config, '--yes']);
  await replayWeek(config, box);
  const commands = suggestedBy(box);
  expect(verbs(commands)).toEqual(expect.arrayContaining(['scan', 'review', 'explain']));
  for (const command of commands) paste(box, command);

  const teammate = twinAccounts();
  teammate.home.call('create_issue', { owner: 'acme' });
  const forTeam = suggestedBy(
    box,
    '--store',
    box.store,
    '--store',
    teammate.box.store,
    '--tool',
    'create_issue',
  );
  expect(verbs(forTeam)).toContain('dismiss');
  for (const command of forTeam) paste(box, command);
});

test('right after install, an empty report does not ask for it again', () => {
  const box = sandbox();
  box.write('.cursor/mcp.json', { mcpServers: { notes: { command: 'notes-server' } } });
  expect(box.run(['report']).stdout).toContain('mcp-attrib install');
  box.run(['install', '--yes']);
  for (const flags of [[], ['--full']])
    expect(box.run(['report', ...flags]).stdout).not.toMatch(/mcp-attrib install|Not wrapped/);
});

test('where a transcript shows no rival for a wrong write, the report leads to the scan that does', () => {
  const box = sandbox();
  const tools = ['list_pages', 'write_page'];
  box.write('.claude.json', { mcpServers: { prod: entry(tools), staging: entry(tools) } });
  writeTranscript(box, 'chat', [
    ['What is on staging?', ['staging', 'list_pages', {}]],
    ['Add a page on staging.', ['prod', 'write_page', {}]],
  ]);
  box.run(['import']);
  expect(suggestedBy(box)).toContain('mcp-attrib scan');
  paste(box, 'mcp-attrib scan && mcp-attrib import');
  expect(box.report().wrong_server.suspect).toBe(1);
  expect(suggestedBy(box)).not.toContain('mcp-attrib scan');
});
