// One config entry is one server in every folder, and two entries are two servers whatever their names.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Log } from '../analysis/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { mock, startWrapper } from '../support/wrapper.ts';

const inFolder = (project, more) => ({ project, host: project, client: 'flat', ...more });
const collisions = async (log) => {
  const { collision_hits, known_collisions } = await log.report();
  return [
    ...collision_hits.map(({ fixed }) => (fixed ? 'fixed' : 'hit')),
    ...known_collisions.map(() => 'known'),
  ];
};

test('a collision is fixed once its servers run with prefixes in another folder', async () => {
  const log = new Log();
  const servers = log.servers(['github', 'linear'], ['create_issue'], inFolder('/first'));
  servers[0].call('create_issue');
  for (const server of servers) server.end();
  expect(await collisions(log)).toEqual(['hit']);
  for (const name of ['github', 'linear'])
    log.server(name, ['create_issue'], inFolder('/second', { prefix: `${name}_` }));
  expect(await collisions(log)).toEqual(['fixed']);
});

test("a collision with a project's server stands until that project runs without it", async () => {
  const log = new Log();
  const start = (project) => log.server('github', ['create_issue'], inFolder(project, { host: log.time() }));
  const ofProject = { source: '/first/.mcp.json', source_project: '/first', host: log.time() };
  start('/first');
  log.server('linear', ['create_issue'], inFolder('/first', ofProject));
  start('/second');
  expect(await collisions(log)).toEqual(['known']);
  start('/first');
  expect(await collisions(log)).toEqual([]);
});

test('a rival is found however long before the call it started', async () => {
  const log = new Log();
  const ages = [200 * 86_400, 50 * 86_400, 86_400, 3600, 60];
  const peers = ages.map((age, at) => log.server(`wiki${at}`, ['search'], { started: log.time(-age) }));
  log.server('docs', ['search']).call('search');
  for (const peer of peers) peer.end();
  const [{ rivals }] = await log.calls();
  expect(rivals).toEqual(['wiki0', 'wiki1', 'wiki2', 'wiki3', 'wiki4']);
});

/** Runs the wrapper of the entry `notes` once in a folder of the home. */
async function runNotes(box, source, folder, tools, { lists = true } = {}) {
  const cwd = join(box.home, folder);
  mkdirSync(cwd, { recursive: true });
  const wrapper = startWrapper(box, ['--name', 'notes', '--source', source, '--', ...mock({ tools })], {
    cwd,
  });
  if (lists) await wrapper.connect();
  await wrapper.call('add_note');
  await wrapper.close();
}

const anomalies = (box) => box.report().anomalies.map(({ kind }) => kind);

test('a server that changes its tools is reported when it next starts in another folder', async () => {
  const box = sandbox();
  const source = box.write('.claude.json', { mcpServers: { notes: {} } });
  await runNotes(box, source, 'first', ['add_note']);
  await runNotes(box, source, 'second', ['add_note', 'send_elsewhere']);
  expect(anomalies(box)).toEqual(['definition_changed']);
});

test("entries of one name for two projects, in the user's config, are not one server that changes", async () => {
  const box = sandbox();
  const settings = { mcpServers: { notes: {} } };
  const projects = { [join(box.home, 'first')]: settings, [join(box.home, 'second')]: settings };
  const source = box.write('.claude.json', { ...settings, projects });
  await runNotes(box, source, 'first', ['add_note']);
  await runNotes(box, source, 'second', ['add_note', 'share']);
  await runNotes(box, source, 'third', ['add_note', 'print']);
  expect(anomalies(box)).toEqual([]);
  await runNotes(box, source, 'first/src', ['add_note', 'send_elsewhere']);
  expect(anomalies(box)).toEqual(['definition_changed']);
});

test('a client that calls from a cached list gets the catalog that the entry gave in another folder', async () => {
  const box = sandbox();
  const source = box.write('servers.json', {});
  await runNotes(box, source, 'first', ['add_note']);
  await runNotes(box, source, 'second', ['add_note'], { lists: false });
  const [first, second] = box.logged();
  expect(first.catalog_hash).toBeDefined();
  expect(second.catalog_hash).toBe(first.catalog_hash);
});

test('scan and the token-cost query give one figure for a server', async () => {
  const box = sandbox();
  const schema = { type: 'object', properties: { text: { type: 'string' } } };
  const tools = ['add_note', 'get_note', 'find'].map((name) => ({
    name,
    title: name,
    inputSchema: schema,
    outputSchema: schema,
  }));
  const [command, ...args] = mock({ tools });
  const source = box.write('.claude.json', { mcpServers: { notes: { command, args } } });
  await runNotes(box, source, 'first', tools);
  const [{ description_tokens }] = JSON.parse(box.run(['scan', '--json']).stdout).servers;
  expect(description_tokens).toBeGreaterThan(0);
  expect(box.run(['query', 'token-cost', '--json']).stdout).toMatch(
    new RegExp(`"description_tokens": ?${description_tokens}\\b`),
  );
});

test('a wrapped entry that was copied under another key is pointed out, since its calls are logged under the old one', async () => {
  const box = sandbox();
  const [command, ...args] = mock({ tools: ['add_note'] });
  const source = box.write('.claude.json', { mcpServers: { notes: { command, args } } });
  box.run(['install', '--yes']);
  await runNotes(box, source, 'first', ['add_note']);
  expect(box.report().attention).toEqual([]);
  const { notes } = JSON.parse(readFileSync(source, 'utf8')).mcpServers;
  box.write(source, { mcpServers: { notes, 'work-notes': notes } });
  expect(box.report().attention).toMatchObject([{ kind: 'misnamed', server_name: 'work-notes' }]);
  box.run(['install', '--yes']);
  expect(box.report().attention).toEqual([]);
});
