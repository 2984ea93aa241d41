import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { answer, connected, json, listen, scripted, stream, text, wrapUrl } from './servers.ts';

const env = { A: 'Bearer plainwordvalue', T: 'tenant-north-east', C: 'sid=crumbcrumb; theme=dark' };
const flags = ['Authorization=A', 'X-Tenant=T', 'Cookie=C'].flatMap((pair) => ['--header-env', pair]);

test('header values and the secrets of a URL reach the server and nothing else', async () => {
  const server = await scripted(({ tool, id, url, headers, response }) => {
    const echoed = `${url} ${headers.authorization.slice(7)} ${headers['x-tenant']} crumbcrumb`;
    if (tool === 'plain') return response.writeHead(500).end(echoed);
    return tool && json(response, answer(id, { ...text(echoed), isError: true }));
  });
  const wrapper = wrapUrl(`${server.origin}/s/k3y0123456789abcdefghij/mcp?c=queryQuery&v=1`, { flags, env });
  await wrapper.connect();
  await wrapper.call('plain', { note: 'plainwordvalue' });
  await wrapper.call('flagged');
  await wrapper.close();
  expect(server.seen[0].headers).toMatchObject({ authorization: env.A, 'x-tenant': env.T, cookie: env.C });
  expect(wrapper.box.logged()).toHaveLength(2);
  expect(wrapper.box.storeText() + wrapper.stderr()).not.toMatch(
    /plainword|north-east|crumb|k3y0|queryQ|v=1/,
  );
});

test('a password in the URL becomes a header, and a refusal does not show it', async () => {
  const server = await scripted(({ response }) => response.writeHead(401).end());
  const wrapper = wrapUrl(server.url.replace('//', '//me:p%40sswörd@'));
  const { error } = await wrapper.call('echo');
  await wrapper.close();
  expect(server.seen[0].headers.authorization).toBe(`Basic ${Buffer.from('me:p@sswörd').toString('base64')}`);
  expect(error.message).toMatch(/HTTP 401\. Check the value of its Authorization header/);
  expect(wrapper.box.storeText() + wrapper.stderr()).not.toContain('ssw');
});

test('a redirect is followed within the origin, and never to another', async () => {
  const other = await scripted();
  const { wrapper } = await connected(
    ({ tool, url, response }) =>
      tool &&
      url === '/mcp' &&
      response.writeHead(307, { location: tool === 'away' ? other.url : '/mcp/' }).end(),
    { flags, env },
  );
  expect((await wrapper.call('echo')).result).toEqual(text('ran echo'));
  expect((await wrapper.call('away')).error.message).toContain(`another origin, ${other.origin}`);
  expect(other.seen).toEqual([]);
});

test('an HTTP+SSE server cannot send the headers to another origin', async () => {
  const other = await scripted();
  const { url } = await scripted(({ verb, response }) =>
    verb === 'GET'
      ? stream(response).write(`event: endpoint\ndata: ${other.url}\n\n`)
      : response.writeHead(405).end(),
  );
  expect((await wrapUrl(url, { flags, env }).request('initialize', {})).error.message).toMatch(
    /another origin/,
  );
  expect(other.seen).toEqual([]);
});

test.each([
  [['--url', 'ftp://127.0.0.1/?key=hunter2'], /must start with https/],
  [['--header-env', 'Authorization=UNSET'], /variable UNSET for the header Authorization is not set/],
  [['--header-env', 'Authorization: Bearer hunter2'], /takes HEADER=VARIABLE/],
  [['--header-env', 'X-Key=hunter2'], /variable for the header X-Key is not set/],
  [['--header-env', 'X-Key=BROKEN'], /x-key .* line break/i],
])('%j is refused without repeating a value', (words, message) => {
  const args = ['wrap', '--name', 'x', '--url', 'http://127.0.0.1:1', ...words];
  const { status, stderr } = sandbox().run(args, { env: { BROKEN: 'hunter2\nmore' } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('hunter2');
});

/** A forward proxy to `origin` alone. `seen` has what it was asked for. */
async function proxyTo(origin) {
  const { port } = new URL(origin);
  const seen = [];
  const server = createServer((asked, response) => {
    seen.push(asked.url);
    const { method, headers } = asked;
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    asked.pipe(
      request({ host: '127.0.0.1', port, path: '/mcp', method, headers }, relay).on('error', () => {}),
    );
  }).on('connect', ({ url }, socket) => {
    seen.push(url);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(Number(port), '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  return { url: await listen(server), seen };
}

test('HTTP_PROXY is used, unless NO_PROXY names the server', async () => {
  const server = await scripted(({ tool, response }) => tool === 'drop' && response.writeHead(502).end());
  const proxy = await proxyTo(server.origin);
  await wrapUrl(server.url, { env: { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' } }).connect();
  expect(proxy.seen).toEqual([]);
  const wrapper = wrapUrl(server.url, { env: { HTTP_PROXY: new URL(proxy.url).host } });
  expect(await wrapper.connect()).toHaveLength(1);
  expect((await wrapper.call('drop')).error.message).toMatch(/HTTP 502/);
  expect([proxy.seen[0], server.got('drop').length]).toEqual([server.url, 1]);
});

test('a private CA is trusted only when a variable names it, also through HTTPS_PROXY', async () => {
  const { home } = sandbox();
  const [key, cert] = [join(home, 'key.pem'), join(home, 'cert.pem')];
  const words = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...words.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const server = await scripted(undefined, (handler) => createSecureServer(tls, handler));
  const proxy = await proxyTo(server.origin);
  const greet = (env) => wrapUrl(server.url.replace('http', 'https'), { env }).request('initialize', {});

  expect((await greet({})).error.message).toMatch(/not trusted.*NODE_EXTRA_CA_CERTS/);
  expect((await greet({ SSL_CERT_FILE: join(home, 'none') })).error.message).toMatch(
    /SSL_CERT_FILE names a file/,
  );
  for (const env of [
    { NODE_EXTRA_CA_CERTS: cert },
    { SSL_CERT_FILE: cert },
    { SSL_CERT_FILE: cert, https_proxy: proxy.url },
  ]) {
    expect((await greet(env)).result.serverInfo.name).toBe('scripted');
  }
  expect(proxy.seen).toEqual([new URL(server.url).host]);
});
