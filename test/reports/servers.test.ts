import { join } from 'node:path';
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
  expect(box.run(['servers']).stdout).toContain('Too few calls were seen to tell whether you need memory.');
  for (let n = 1; n < 30; n++) log.said('web', 'fetch', { n }, { at: n });
  expect(unwrapped(box.run(['servers']).stdout)).toContain('You could drop memory');
});

test('a server that calls were meant for is not offered for dropping', () => {
  const { box, home, page } = twinAccounts();
  box.write('.claude.json', { mcpServers: { work: { command: 'work-server' } } });
  for (let n = 0; n < 30; n++) home.call('create_issue', { owner: 'acme', n });
  expect(servers(box)[1]).toMatchObject({ server_name: 'work', status: 'hidden' });
  expect(page('servers')).not.toContain('drop');
});

test('calls from before a server was there, or of another client or project, are no reason to drop it', () => {
  const log = new Log();
  const { box } = log;
  const entry = { command: 'server' };
  box.write('.cursor/mcp.json', { mcpServers: { added: entry, other: entry } });
  box.write('.claude.json', { projects: { [box.cwd]: { mcpServers: { local: entry } } } });
  const busy = log.server('busy', ['get'], { client: 'cursor' });
  for (let n = 0; n < 30; n++) busy.call('get', { n });
  log.server('added', ['put'], { client: 'cursor' });
  for (let n = 0; n < 30; n++) log.said('web', 'fetch', { n }, { at: log.now + n });
  const idle = () => Object.fromEntries(servers(box).map((one) => [one.server_name, one.calls_elsewhere]));
  expect(idle()).toMatchObject({ added: 0, other: 0, local: 0 });
  expect(box.run(['servers']).stdout).not.toContain('drop');
  log.now += 86_400;
  for (let n = 0; n < 30; n++) busy.call('get', { n });
  expect(unwrapped(box.run(['servers']).stdout)).toContain(
    'You could drop added, which got none of 30 calls',
  );
});

test('a period does not turn an earlier use into "never", nor keep the servers of long-gone conversations', () => {
  const log = new Log();
  log.server('db', ['get_row']).call('get_row');
  const used = log.time();
  const offer = { v: 1, ts: used, event: 'offer', session: 'conversation', server_name: 'gone' };
  log.append('sessions', JSON.stringify(offer));
  expect(servers(log.box).map(({ server_name }) => server_name)).toContain('gone');
  expect(servers(log.box, '--since', '2026-03-05')).toMatchObject([
    { server_name: 'db', calls: 0, last_used: used },
  ]);
});

test('the advice after an import or an unknown id keeps the store', () => {
  const { box } = new Log();
  box.write('log.jsonl', '{"server_name":"db","tool_name":"get_row"}\n');
  const store = join(box.home, 'other');
  expect(box.run(['import', join(box.home, 'log.jsonl'), '--store', store]).stdout).toContain(
    `→ mcp-attrib report --store ${store}`,
  );
  for (const words of [
    ['explain', 'zz'],
    ['label', 'zz', 'right'],
    ['dismiss', 'zz'],
    ['conversations', 'zz'],
  ])
    expect(box.run([...words, '--store', store]).stderr).toContain(`--store ${store}\``);
});

test('the HTML report has the comparison too', () => {
  const { log, home, page } = twinAccounts();
  home.call('search');
  log.now += 86_400;
  for (const n of [1, 2]) home.call('search', { n });
  const period = ['--since', '2026-03-03', '--until', '2026-03-03'];
  expect(page('report', '--compare', '--format', 'html', ...period)).toMatch(
    /Compared with 2026-03-02.*1 → 2/s,
  );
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
