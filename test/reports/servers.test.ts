import { expect, test } from 'vitest';
import { failed, Log } from '../analysis/support.ts';
import { realServer } from '../support/sandbox.ts';
import { twinAccounts, unwrapped } from './support.ts';

const servers = (box, ...words) => JSON.parse(box.run(['servers', '--json', ...words]).stdout);

test('gives each server its use, its cost and its commonest failure, whatever ids the errors hold', () => {
  const log = new Log();
  const db = log.server('db', ['get_row', 'count_rows']);
  log.server('idle', ['wait']);
  for (const text of ['Row 1 is locked', 'Row 2 is locked', 'Row 3 is locked', 'Timed out', 'Timed out'])
    db.call('get_row', { text }, failed(text));
  expect(servers(log.box)).toMatchObject([
    {
      server_name: 'db',
      seen_by: ['wire'],
      calls: 5,
      errors: 5,
      last_used: log.time(),
      top_error: expect.stringContaining('is locked'),
    },
    {
      server_name: 'idle',
      calls: 0,
      last_used: null,
      top_error: null,
      description_tokens: expect.any(Number),
      status: 'unused',
    },
  ]);
  expect(servers(log.box, 'db').tools).toMatchObject([
    { tool_name: 'get_row', calls: 5 },
    { tool_name: 'count_rows', calls: 0 },
  ]);
  const failures = JSON.parse(log.box.run(['query', 'failures', '--json']).stdout);
  expect(failures[0]).toMatchObject({ calls: 2, error_head: 'Timed out' });
  expect(failures).toHaveLength(4);
});

test('a server whose name another took is hidden, and not offered for dropping', () => {
  const { box, home, page } = twinAccounts({ client: 'flat' });
  home.call('search');
  expect(servers(box)[1]).toMatchObject({ server_name: 'work', status: 'hidden' });
  expect(box.report().unused.servers).toEqual([]);
  expect(page('servers')).not.toContain('drop');
});

test('a configured server has its cost from a scan, and is droppable only once its client was watched for a while', () => {
  const log = new Log();
  const { box } = log;
  box.write('.claude.json', {
    mcpServers: { memory: { command: process.execPath, args: [realServer('memory')] } },
  });
  expect(servers(box)).toMatchObject([
    { server_name: 'memory', seen_by: [], description_tokens: null, status: 'unwatched' },
  ]);
  const scanned = JSON.parse(box.run(['scan', '--json']).stdout).servers[0].description_tokens;
  expect(servers(box)[0].description_tokens).toBe(scanned);
  expect(box.run(['servers']).stdout).not.toContain('drop');
  log.said('web', 'fetch');
  expect(box.run(['servers']).stdout).toContain('No call has gone to memory so far.');
  for (let n = 1; n < 30; n++) log.said('web', 'fetch', { n }, { at: n });
  expect(unwrapped(box.run(['servers']).stdout)).toContain('You could drop memory');
});

test('a time that the client took says that it includes the wait for approval', () => {
  const log = new Log();
  log.server('db', ['get_row']).call('get_row');
  expect(log.box.run(['report']).stdout).not.toContain('approval');
  log.said('web', 'fetch', {}, { duration_ms: 94_000 });
  for (const words of [['report'], ['report', '--full'], ['query', 'slowest-tools']])
    expect(log.box.run(words).stdout).toContain('approval');
});

test('a mistyped server, tool, client or query gets the nearest name', () => {
  const { box, home } = twinAccounts();
  home.call('search');
  const complaint = (...words) => unwrapped(box.run(words).stderr);
  expect(complaint('report', '--server', 'wrok')).toContain('Did you mean work?');
  expect(complaint('calls', '--tool', 'serach')).toContain('Did you mean search?');
  expect(complaint('conversations', '--client', 'claudecode')).toContain('Did you mean claude-code?');
  expect(complaint('servers', 'hoem')).toContain('Did you mean home?');
  expect(complaint('query', 'failure')).toContain('Did you mean failures?');
  expect(complaint('report', '--server', 'work')).toBe('');
});
