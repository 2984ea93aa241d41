import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompt, serversNamedIn } from '../../../src/capture/transcripts/prompt.ts';
import { refreshImports } from '../../../src/capture/transcripts/refresh.ts';
import { describeArgs } from '../../../src/model/args.ts';
import { saveCatalog } from '../../../src/store/catalogs.ts';
import { keyedHash } from '../../../src/store/hash-key.ts';
import { rememberServer } from '../../../src/store/known-servers.ts';
import { cli } from '../../support/sandbox.ts';
import { at, claude, importing, jsonl, tool, toolu } from './support.ts';

const plainEntry = { command: 'server' };
const wrapped = (name, ...options) => ({
  command: process.execPath,
  args: [cli, 'wrap', '--name', name, ...options, '--', 'server'],
});
const chat = (...names) => [
  { role: 'user', content: 'go' },
  {
    role: 'assistant',
    tool_calls: names.map((name, n) => ({ id: `call_${n}`, function: { name, arguments: '{}' } })),
  },
];
const offered = (box) =>
  Object.fromEntries(
    box.offers().map(({ server_name, tools, complete }) => [server_name, [tools.join(), complete]]),
  );

function withCalls(mcpServers, ...names) {
  const box = importing();
  const config = box.write('.claude.json', { mcpServers });
  const session = claude('s', box.cwd);
  const file = box.write('a.jsonl', jsonl(names.flatMap((name, n) => session.call(n, toolu(n), name))));
  return { box, file, config };
}

function remember(box, server_name, tools, rest) {
  const catalog_hash = saveCatalog(
    box.store,
    tools.map((name) => tool(name)),
  );
  rememberServer(box.store, {
    ts: at(0),
    server_name,
    catalog_hash,
    client: 'claude-code',
    project: box.cwd,
    ...rest,
  });
}

test("names resolve through the client's sanitising, our prefix and double underscores", () => {
  const servers = { 'Live DB': plainEntry, a__b: plainEntry, github: wrapped('github', '--prefix', 'gh_') };
  const names = [
    'mcp__Live_DB__query',
    'mcp__a__b__c',
    'mcp__github__gh_search',
    'mcp__github__search',
    'mcp__mem____IMPORTANT',
  ];
  const { box, file, config } = withCalls(servers, ...names);
  box.import(file);
  const expected = ['Live DB query', 'a__b c', 'github search', 'github search', 'mem __IMPORTANT'];
  expect(box.imported().map((call) => `${call.server_name} ${call.tool_name}`)).toEqual(expected);
  expect(box.imported().map((call) => call.exposed_name)).toEqual(names);

  rmSync(config);
  box.import(file);
  expect(box.logged('imported')).toHaveLength(5);
  expect(Object.keys(offered(box)).sort()).toEqual(['Live DB', 'a__b', 'github', 'mem']);
});

test('a name that a later config explains leaves no rival behind under its old spelling', () => {
  const { box, file } = withCalls({}, 'mcp__Live_DB__query');
  box.import(file);
  box.write('.claude.json', { mcpServers: { 'Live DB': plainEntry } });
  box.import(file);
  expect(box.imported()).toMatchObject([{ server_name: 'Live DB' }]);
  expect(Object.keys(offered(box))).toEqual(['Live DB']);
});

test('keys that sanitise alike are candidates, even if only one has a known catalog', () => {
  const { box, file, config } = withCalls(
    { 'team docs': plainEntry, team_docs: plainEntry },
    'mcp__team_docs__read',
  );
  remember(box, 'team docs', ['read'], { source: config });
  box.import(file);
  expect(box.imported()).toMatchObject([
    { server_name: 'team_docs', tool_name: 'read', candidates: ['team docs', 'team_docs'] },
  ]);
});

test('C6: a shortened name that fits two keys is unresolved, with both shown', () => {
  const box = importing();
  box.write('project/.vscode/mcp.json', {
    servers: { 'billing-reports-eu': plainEntry, 'billing-reports-us': plainEntry },
  });
  const { stdout } = box.run([
    'import',
    box.write('a.json', chat('mcp_billing_repor_get_row', 'mcp_other_thing')),
  ]);
  expect(stdout).toContain('billing-reports-eu or billing-reports-us');
  expect(box.imported()).toMatchObject([
    {
      server_name: 'billing_repor',
      tool_name: 'get_row',
      candidates: ['billing-reports-eu', 'billing-reports-us'],
    },
    { server_name: '(unresolved)', candidates: [] },
  ]);
});

test('A11: a UUID namespace keeps its name, and gets no guessed owner', () => {
  const uuid = '0b9c6a5e-3f1d-4c7a-9e2b-5d8f7a6c4b3e';
  const { box, file, config } = withCalls({ helper: plainEntry }, `mcp__${uuid}__ask`);
  remember(box, 'helper', ['ask'], { source: config });
  box.import(file);
  const [call] = box.imported();
  expect(call).toMatchObject({ server_name: uuid, tool_name: 'ask' });
  expect(call.candidates ?? call.unknown_server).toBeUndefined();
});

test('a bare name counts only if a catalog has it, and is not guessed among two', () => {
  const box = importing();
  const file = box.write('a.json', chat('search', 'fetch', 'get_weather'));
  expect(box.import(file)).toMatchObject({ calls: 0, unmarked_tools: ['search', 'fetch', 'get_weather'] });
  box.import(file, '--catalog', box.catalog({ web: ['search', 'fetch'], notes: ['search'] }));
  expect(box.imported()).toMatchObject([
    { tool_name: 'search', candidates: ['notes', 'web'] },
    { server_name: 'web' },
  ]);
  expect(box.offers().map(({ client }) => client)).toEqual([undefined, undefined]);
});

test("rivals never come from another project's or another client's servers, nor from disabled ones", () => {
  const servers = { github: plainEntry, linear: plainEntry, off: { ...plainEntry, disabled: true } };
  const { box, file, config } = withCalls(servers, 'mcp__github__search');
  const other = join(box.home, 'other');
  remember(box, 'linear', ['search'], { source: config, project: other });
  remember(box, 'off', ['search'], { source: config });
  remember(box, 'removed', ['search'], { source: config });
  remember(box, 'theirs', ['search'], {
    source: box.write('other/.mcp.json', { mcpServers: { theirs: plainEntry } }),
    project: other,
  });
  remember(box, 'cursors', ['search'], {
    source: box.write('.cursor/mcp.json', { mcpServers: { cursors: plainEntry } }),
    client: 'cursor',
  });
  box.import(file);
  expect(offered(box)).toEqual({ github: ['search', false], linear: ['search', true] });
});

test("a transcript's own whole inventory outranks known catalogs, and a failed call offers nothing", () => {
  const { box, config } = withCalls({ github: plainEntry, linear: plainEntry });
  remember(box, 'linear', ['search'], { source: config });
  remember(box, 'github', ['search', 'newer'], { source: config });
  const { record, call } = claude('s', box.cwd);
  const records = [
    record('system', 0, { subtype: 'init', tools: ['Read', 'mcp__github__search', 'mcp__docs__search'] }),
    ...call(1, toolu(1), 'mcp__docs__made_up', {}, 'No such tool available: mcp__docs__made_up', true),
    ...call(2, toolu(2), 'mcp__linear__search', {}, 'No such tool available: mcp__linear__search', true),
  ];
  box.import(box.write('b.jsonl', jsonl(records)));
  expect(offered(box)).toEqual({ github: ['search', true], docs: ['search', true] });
  expect(box.imported().map(({ outcome, unknown_server }) => [outcome, unknown_server])).toEqual([
    ['error', undefined],
    ['error', true],
  ]);
});

test('--catalog is remembered for later files, after the file itself is gone', async () => {
  const box = importing();
  const catalog = box.catalog({ github: ['search'], linear: ['search'] });
  box.write('in/empty.jsonl', '');
  box.import(join(box.home, 'in'), '--catalog', catalog);
  rmSync(catalog);
  const { ask, call } = claude();
  box.write('in/a.jsonl', jsonl([ask(0, 'Search Linear.'), ...call(1, toolu(1), 'mcp__github__extra')]));
  await refreshImports(box.store);
  expect(offered(box)).toEqual({ github: ['extra,search', false], linear: ['search', true] });
  expect(box.imported()[0].prompt.servers).toEqual(['linear']);
});

test("no secret and no prompt reaches the store, and arguments hash as the wrapper's do", async () => {
  const { box } = withCalls({ db: { ...plainEntry, env: { DB_PASSWORD: 'CANARY-41' } } });
  const { ask, call } = claude('s', box.cwd);
  const args = { note: 'it is CANARY-41', api_key: 'CANARY-42', id: 7 };
  const records = [
    ask(0, 'my unusual request with CANARY-41'),
    ...call(1, toolu(1), 'mcp__db__run', args, 'bad CANARY-41 CANARY-42', true),
  ];
  box.import(box.write('b.jsonl', jsonl(records).replace('"id":7', '"id":9007199254740993')));
  expect(box.storeText()).not.toMatch(/CANARY|unusual/);
  expect(box.storeText()).toContain('"id":9007199254740993');
  const [record] = box.imported();
  const privacy = { hash: keyedHash(box.store), secrets: ['CANARY-41'], args: 'summary' };
  expect(record.args_hash).toBe(describeArgs({ ...args, id: 9007199254740993n }, privacy).fields.args_hash);
  expect(await readPrompt({ ...record, project: box.cwd })).toMatch(/^my unusual request with /);
});

test('an entry wrapped with --args keys keeps no values from transcripts either', () => {
  const { box } = withCalls({ db: wrapped('db', '--args', 'keys') });
  box.import(
    box.write(
      'b.jsonl',
      jsonl(claude('s', box.cwd).call(1, toolu(1), 'mcp__db__run', { sql: 'private' }, 'private', true)),
    ),
  );
  expect(box.imported()[0].args_summary).toEqual({ sql: '[string]' });
  expect(box.storeText()).not.toContain('private"');
});

test.each([
  ['File it on GitHub.', ['github']],
  ['use github-work, not linear', ['github-work', 'linear']],
  ['use github work', ['github-work']],
  ['githubで作成して', ['github']],
  ['see https://github.com/a/b and ~/linear/notes and C:\\linear', []],
  ['github.com, linear.md, me@github, nonlinear, non-linear, github_token', []],
  ['query (Live DB)', ['Live DB']],
])('the request %j names %j', (text, expected) => {
  expect(serversNamedIn(text, ['github', 'github-work', 'linear', 'Live DB', 'c++', '--'])).toEqual(expected);
});

test("a flat host's bare name takes its candidates from the wrappers' catalogs, and their config's privacy", () => {
  const box = importing();
  const source = box.write('agent/servers.json', {
    mcpServers: { linear: wrapped('linear', '--args', 'keys') },
  });
  for (const name of ['github', 'linear'])
    remember(box, name, ['create_issue'], { source, client: 'flat-host', project: join(box.home, 'agent') });
  const messages = [
    { role: 'user', content: 'File it on GitHub.' },
    {
      role: 'assistant',
      content: [{ type: 'tool_use', id: toolu(1), name: 'create_issue', input: { title: 'private' } }],
    },
  ];
  box.import(box.write('a.json', messages));
  expect(box.imported()).toMatchObject([
    {
      candidates: ['github', 'linear'],
      client_call_id: toolu(1),
      prompt: { servers: ['github'] },
      args_summary: { title: '[string]' },
    },
  ]);
});

test('a home with only transcripts gives a report on the last month', () => {
  const box = importing();
  const { ask, call } = claude();
  const yesterday = (Date.now() - Date.parse(at(0))) / 1000 - 86_400;
  const records = [
    ...call(yesterday - 40 * 86_400, toolu(1), 'mcp__github__search'),
    ask(yesterday, 'Search github'),
    ...call(yesterday + 1, toolu(2), 'mcp__linear__search'),
  ];
  box.write('.claude/projects/-work-app/s.jsonl', jsonl(records));
  box.import();
  expect(box.report('--since', '30d')).toMatchObject({
    calls: 1,
    wrong_server: { contested: 1, suspect: 1 },
  });
});
