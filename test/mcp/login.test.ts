import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listRemoteTools } from '../../src/mcp/http/list-remote.ts';
import { cli, filesUnder, sandbox } from '../support/sandbox.ts';
import { until } from '../support/wrapper.ts';
import { protectedServer } from './authorization-server.ts';
import { deadUrl, scripted, text, wrapUrl } from './servers.ts';

function executable(box, path, script) {
  const file = box.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(file, 0o755);
  return file;
}

/** A sandbox with `mcp-attrib` on its PATH, and a browser that only notes the address. */
function desktop() {
  const box = sandbox();
  executable(box, 'bin/mcp-attrib', `exec '${process.execPath}' '${cli}' "$@"`);
  const BROWSER = executable(box, 'bin/browser', 'printf %s "$1" > "$HOME/opened"');
  Object.assign(box.env, { BROWSER, PATH: join(box.home, 'bin') });
  return box;
}

/** Runs a command line as typed, and follows the address that it prints as a consenting user would. */
async function run(box, line, { before = async (_) => {}, env = {} } = {}) {
  const child = spawn('/bin/sh', ['-c', `exec ${line}`], { cwd: box.cwd, env: { ...box.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  const address = () => /^http:\/\/127\.0\.0\.1:\S+(?=\n)/m.exec(output)?.[0];
  await until(() => address() || child.exitCode !== null);
  if (address()) await before(new URL(address())).then(() => fetch(address()));
  const [status] = await closed;
  return { status, output, address: address() };
}

const commandIn = ({ error }) => /`(.*)`/.exec(error.message)[1];
const logins = (box) => filesUnder(join(box.store, 'private/logins'));
const whoami = async (wrapper) => (await wrapper.call('whoami')).result?.content[0].text;

async function signedIn(options = {}) {
  const [box, server] = [desktop(), await protectedServer(options)];
  expect((await run(box, `mcp-attrib login remote --url ${server.url}`)).status).toBe(0);
  return { box, server, wrap: () => wrapUrl(server.url, { box }) };
}

test('a sign-in by name and a refresh let calls through to the report, and no token gets out', async () => {
  const [box, server] = [desktop(), await protectedServer()];
  box.write('project/.mcp.json', { mcpServers: { remote: { type: 'http', url: server.url } } });
  const { status, output, address } = await run(box, 'mcp-attrib login remote');
  expect([status, output]).toEqual([0, expect.stringContaining('Signed in to remote.')]);
  expect(address).toContain('code_challenge_method=S256');
  await until(
    () => existsSync(join(box.home, 'opened')) && readFileSync(join(box.home, 'opened'), 'utf8') === address,
  );

  const wrapper = wrapUrl(server.url, { box });
  await wrapper.connect();
  expect(await whoami(wrapper)).toBe('user1');
  server.access.clear();
  expect(await whoami(wrapper)).toBe('user1');
  await wrapper.call('leak');
  await wrapper.close();
  expect(server.state).toMatchObject({ refreshes: 1, resources: [server.url, server.url] });
  expect(logins(box).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
  const shown = JSON.stringify(box.logged()) + wrapper.stderr() + output;
  expect(server.state.issued.filter((token) => shown.includes(token))).toEqual([]);
  expect(
    (await listRemoteTools({ name: 'remote', url: server.url, store: box.store, timeoutMs: 60_000 })).tools,
  ).toHaveLength(1);
  expect(box.report().servers).toMatchObject([{ server_name: 'remote', calls: 3 }]);
});

test('a wrapper opens no browser, and its command works as printed for any name, store and query', async () => {
  const [box, server] = [desktop(), await protectedServer()];
  const flags = ['--store', join(box.home, 'my store')];
  const wrapper = wrapUrl(`${server.url}?key=hunter2hunter2`, { box, flags, name: "Ann's $HOME" });
  const refused = await wrapper.call('whoami');
  await until(() => wrapper.stderr().includes(commandIn(refused)));
  expect(existsSync(join(box.home, 'opened'))).toBe(false);
  expect((await run(box, commandIn(refused))).status).toBe(0);
  expect(await whoami(wrapper)).toBe('user1');
  await wrapper.close();
  const stored = filesUnder(flags[1]).map((file) => readFileSync(file, 'utf8'));
  expect(stored.join() + wrapper.stderr() + wrapper.lines).not.toContain('hunter2');
});

test('where mcp-attrib is not on the PATH, the answer says where it is', async () => {
  const wrapper = wrapUrl((await protectedServer()).url, { env: { PATH: '' } });
  expect((await wrapper.call('whoami')).error.message).toContain(`${process.execPath} ${cli}`);
});

test('a login is bound to its entry and its URL', async () => {
  const { box, server, wrap } = await signedIn();
  const second = wrapUrl(server.url, { box, name: 'second' });
  await run(box, commandIn(await second.call('whoami')));
  expect([await whoami(wrap()), await whoami(second)]).toEqual(['user1', 'user2']);
  for (const url of [`${server.url}/other`, `${server.url}?tenant=b`]) {
    expect((await wrapUrl(url, { box }).call('whoami')).error.message).toMatch(/sign in/);
    expect(server.seen.at(-1).headers.authorization).toBeUndefined();
  }
});

/** Two configs with one name and URL, and a wrapper for each as `install` would start it. */
async function inTwoConfigs() {
  const [box, server] = [desktop(), await protectedServer()];
  const files = ['work', 'home'].map((name) =>
    box.write(`${name}.json`, { mcpServers: { remote: { url: server.url } } }),
  );
  const [work, home] = files.map((file) => wrapUrl(server.url, { box, flags: ['--source', file] }));
  const login = (words) => run(box, `mcp-attrib login remote ${words}`);
  return { box, server, files, work, home, login };
}

test.each(['wrapped', 'unwrapped'])(
  "two %s configs with one name and URL never use one another's account",
  async (state) => {
    const { box, files, work, home, login } = await inTwoConfigs();
    const both = files.flatMap((file) => ['--config', file]);
    if (state === 'wrapped') box.run(['install', '--yes', '--server', 'remote', ...both]);
    expect(await login(both.join(' '))).toMatchObject({
      status: 2,
      output: expect.stringContaining('each has its own login'),
    });
    await login(`--config ${files[0]}`);
    await run(box, commandIn(await home.call('whoami')));
    expect([await whoami(work), await whoami(home)]).toEqual(['user1', 'user2']);
    await login(`--config ${files[1]} --forget`);
    expect([await whoami(work), await whoami(home)]).toEqual(['user1', undefined]);
    const scans = await Promise.all(files.map((file) => run(box, `mcp-attrib scan --config ${file}`)));
    expect(scans.map(({ status }) => status)).toEqual([0, 2]);
  },
);

test('a login that names no config, as version 0.1.0 stored them, serves each until it has its own', async () => {
  const { box, server, files, work, home, login } = await inTwoConfigs();
  await login(`--url ${server.url}`);
  const key = hash('sha256', JSON.stringify(['remote', server.url, null])).slice(0, 16);
  expect(logins(box)).toEqual([join(box.store, `private/logins/${key}.json`)]);
  expect(JSON.parse(readFileSync(logins(box)[0], 'utf8'))).not.toHaveProperty('source');
  server.access.clear();
  expect([await whoami(work), await whoami(home)]).toEqual(['user1', 'user1']);
  await login(`--config ${files[1]}`);
  expect([await whoami(work), await whoami(home)]).toEqual(['user1', 'user2']);
  await login(`--config ${files[1]} --forget`);
  expect(await whoami(home)).toBeUndefined();
});

test.each([
  ['is refused', 3600],
  ['has expired', 0.001],
])('ten wrappers whose token %s refresh it once', async (_, expires_in) => {
  const { server, wrap } = await signedIn({ expires_in });
  server.access.clear();
  const wrappers = Array.from({ length: 10 }, wrap);
  const calls = wrappers.map(whoami);
  server.state.hold = () => until(() => wrappers[0].box.logged('sessions').length >= 10);
  expect(await Promise.all(calls)).toEqual(Array(10).fill('user1'));
  expect(server.state.refreshes).toBe(1);
});

test('a wrapper that dies while refreshing does not lock the others out', async () => {
  const { server, wrap } = await signedIn();
  server.access.clear();
  const doomed = wrap();
  server.state.hold = () => new Promise(() => doomed.child.kill('SIGKILL'));
  doomed.call('whoami');
  await doomed.exited;
  server.state.hold = undefined;
  expect(await whoami(wrap())).toBe('user1');
});

test('an outage of the authorization server keeps the login, and a revocation asks for a new one', async () => {
  const { server, wrap } = await signedIn();
  const wrapper = wrap();
  server.access.clear();
  server.state.down = true;
  expect((await wrapper.call('whoami')).error.message).toMatch(/could not be refreshed/);
  server.state.down = false;
  expect(await whoami(wrapper)).toBe('user1');
  server.access.clear();
  server.refresh.clear();
  expect(commandIn(await wrapper.call('whoami'))).toBe(`mcp-attrib login remote --url ${server.url}`);
  await wrapper.call('whoami');
  expect(server.state.refreshes).toBe(3);
  expect(server.got('whoami').every(({ headers }) => headers.authorization)).toBe(true);
});

test.each([
  ['challenge', true],
  ['metadata', false],
])('a step-up keeps the scopes that the %s gave the first sign-in', async (_, namesScope) => {
  const { box, wrap } = await signedIn({ namesScope });
  const wrapper = wrap();
  const command = commandIn(await wrapper.call('write'));
  expect(command).toContain("--scope 'read write'");
  await run(box, command);
  expect((await wrapper.call('write')).result).toEqual(text('user2'));
});

test('a callback with another state is ignored, and a refused sign-in keeps the old login', async () => {
  const { box, server, wrap } = await signedIn();
  server.state.denies = true;
  const before = async ({ searchParams }) =>
    expect((await fetch(`${searchParams.get('redirect_uri')}?code=x&state=stale`)).status).toBe(400);
  const { status, output } = await run(box, `mcp-attrib login remote --url ${server.url}`, { before });
  expect([status, output]).toEqual([2, expect.stringContaining('access_denied')]);
  expect(await whoami(wrap())).toBe('user1');
});

test('a tool that ran and answers 401 is not run again with a fresh token', async () => {
  const { server, wrap } = await signedIn();
  expect((await wrap().call('upstream')).error.message).toBe('upstream said no');
  expect(server.got('upstream')).toHaveLength(1);
});

test.each([[undefined], [['plain']]])('no sign-in starts where the PKCE methods are %s', async (methods) => {
  const server = await protectedServer({ metadata: { code_challenge_methods_supported: methods } });
  const { status, output, address } = await run(desktop(), `mcp-attrib login remote --url ${server.url}`);
  expect([status, address, server.clients.size]).toEqual([2, undefined, 0]);
  expect(output).toContain('code_challenge_methods_supported');
});

test('the error text of an answer from another issuer is not shown', async () => {
  const server = await protectedServer();
  Object.assign(server.state, { denies: true, iss: 'http://127.0.0.1/other' });
  const { status, output } = await run(desktop(), `mcp-attrib login remote --url ${server.url}`);
  expect([status, output]).toEqual([2, expect.stringMatching(/issuer/i)]);
  expect(output).not.toContain('access_denied');
});

test('a server that takes a Client ID Metadata Document gets its address as the client id', async () => {
  const metadata = { client_id_metadata_document_supported: true };
  const [box, server] = [desktop(), await protectedServer({ registers: false, metadata })];
  const line = `mcp-attrib login remote --url ${server.url} --no-browser`;
  expect((await run(box, line)).output).toContain('--client-metadata-url');
  const document = 'https://127.0.0.1/client.json';
  server.clients.set(document, { client_id: document, redirect_uris: ['http://127.0.0.1/callback'] });
  expect((await run(box, `${line} --client-metadata-url ${document}`)).status).toBe(0);
  server.access.clear();
  expect(await whoami(wrapUrl(server.url, { box }))).toBe('user1');
});

test("a server that registers no clients takes the user's own", async () => {
  const [box, server] = [desktop(), await protectedServer({ registers: false })];
  const line = `mcp-attrib login remote --url ${server.url} --no-browser`;
  expect((await run(box, line)).output).toMatch(/give --client-id/);
  const { port } = new URL(await deadUrl());
  server.clients.set('mine', {
    client_id: 'mine',
    client_secret: 'shh-shh',
    redirect_uris: [`http://127.0.0.1:${port}/callback`],
  });
  await run(box, `${line} --client-id mine --client-secret-env S --port ${port}`, { env: { S: 'shh-shh' } });
  server.access.clear();
  expect(await whoami(wrapUrl(server.url, { box }))).toBe('user1');
  expect(existsSync(join(box.home, 'opened'))).toBe(false);
});

test('a login that is damaged or forgotten asks for a sign-in', async () => {
  const { box, server, wrap } = await signedIn();
  const wrapper = wrap();
  const [file] = logins(box);
  for (const damage of ['', 'null', '{"tokens":{}}', '{"tokens":']) {
    writeFileSync(file, damage);
    expect((await wrapper.call('whoami')).error.message).toMatch(/sign in/);
  }
  await run(box, `mcp-attrib login remote --url ${server.url} --forget`);
  expect(logins(box)).toEqual([]);
});

test('login says what is wrong with a name, a config or a server', async () => {
  const box = desktop();
  const open = await scripted();
  const keyed = await scripted(({ verb, response }) => response.writeHead(verb === 'POST' ? 401 : 404).end());
  const entries = (mcpServers) => ({ mcpServers });
  box.write('.cursor/mcp.json', entries({ twice: { url: `${open.url}/other` } }));
  box.write('project/broken.json', '{"mcpServers":');
  box.write(
    'project/.mcp.json',
    entries({
      local: { command: 'none' },
      open: { url: open.url },
      twice: { url: open.url },
      keyed: { url: keyed.url },
      own: { url: open.url, headers: { Authorization: 'Bearer x' } },
      unset: { url: `${open.url}?k=\${UNSET}` },
      down: { url: await deadUrl() },
    }),
  );
  for (const [words, status, message] of [
    ['open', 0, /needs no sign-in/],
    ['typo', 2, /no config has .* typo.*\nRemote servers: .*open/],
    ['local', 2, /is a local server/],
    ['twice', 2, /more than one URL/],
    ['twice --config .mcp.json', 0, /needs no sign-in/],
    ['open --config broken.json', 2, /broken\.json/],
    ['keyed', 2, /offers no OAuth/],
    ['own', 2, /own Authorization header/],
    ['unset', 2, /variable that is not set/],
    ['down', 2, /refused the connection/],
  ]) {
    expect(await run(box, `mcp-attrib login ${words}`)).toMatchObject({
      status,
      output: expect.stringMatching(message),
    });
  }
});
