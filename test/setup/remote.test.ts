import { once } from 'node:events';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { configuredServers } from '../../src/configs/configured.ts';
import { parseDocument } from '../../src/configs/document.ts';
import { saveCatalog } from '../../src/store/catalogs.ts';
import { connectTo, entry, read, scanned, serversIn, start, withConfig } from './support.ts';

/** `/open` answers anyone, and `/locked` wants a token. */
async function remote() {
  const requests = [];
  const http = createServer(async (request, response) => {
    requests.push(request.headers);
    if (request.url.startsWith('/.well-known')) return response.writeHead(404).end();
    if (request.url === '/locked' && request.headers.authorization !== 'Bearer CANARY-41') {
      return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    }
    const server = new McpServer({ name: 'dash', version: '1' });
    server.registerTool('save', {}, () => ({ content: [{ type: 'text', text: 'saved' }] }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void http.close().closeAllConnections());
  const base = `http://127.0.0.1:${http.address().port}`;
  return { open: `${base}/open`, locked: `${base}/locked`, requests };
}

const run = (box, ...args) => start(box, [...args, '--config', box.file]).done;
const token = { Authorization: 'Bearer CANARY-41' };

test('an entry with a token is wrapped unasked, works, and keeps the token out of arguments and output', async () => {
  const { locked, requests } = await remote();
  const box = withConfig({ dash: { type: 'http', url: locked, headers: token } });
  const { stdout } = await run(box, 'install', '--yes');
  const { dash } = serversIn(box.file);
  expect(requests).toEqual([]);
  expect(stdout + dash.args).not.toContain('CANARY');
  expect(configuredServers({ files: [box.file] })).toMatchObject([
    {
      remote: true,
      wrapped: true,
      url: locked,
      headers: token,
      secrets: expect.arrayContaining(['CANARY-41']),
    },
  ]);
  expect((await (await connectTo(box, dash)).callTool({ name: 'save' })).content[0].text).toBe('saved');
  expect(scanned(await run(box, 'scan', '--json'))).toMatchObject({ status: 0, servers: [{ tools: 1 }] });
  expect((await run(box, 'install', '--yes')).stdout).toContain('Nothing to change');
});

test('one that needs a sign-in is left alone unless named, and naming it asks nothing', async () => {
  const { open, locked, requests } = await remote();
  const box = withConfig({
    open: { url: open },
    locked: { url: locked },
    keyed: { url: `${open}?api_key=CANARY-41` },
  });
  expect((await run(box, 'install', '--yes')).stdout).toMatch(/locked: the client signs in/);
  expect(configuredServers({ files: [box.file] }).map(({ wrapped }) => wrapped)).toEqual([true, false, true]);
  requests.length = 0;
  const { stdout } = await run(box, 'install', '--yes', '--server', 'locked');
  for (const words of ['uninstall --server locked', 'login locked'])
    expect(stdout).toContain(`  mcp-attrib ${words} --config ${box.file}\n`);
  expect([serversIn(box.file).locked.args.at(-1), requests]).toEqual([locked, []]);
});

test('a dry run contacts no server, and says what it could therefore not decide', async () => {
  const { open, requests } = await remote();
  const { stdout } = await run(withConfig({ open: { url: open } }), 'install', '--dry-run');
  expect([stdout, requests]).toEqual([
    expect.stringMatching(/open: a dry run contacts no server[\s\S]*Dry run/),
    [],
  ]);
});

test("Codex's bearer token reaches the server through the wrapper, and no file", async () => {
  const { locked, requests } = await remote();
  const box = withConfig(
    `[mcp_servers.dash]\nurl = "${locked}"\nbearer_token_env_var = "DASH" # mine\n`,
    '.codex/config.toml',
  );
  const entryNow = () => parseDocument(box.file, read(box.file)).value.mcp_servers.dash;
  const before = entryNow();
  await run(box, 'install', '--yes');
  const wrapped = entryNow();
  // Codex refuses a command's entry that has a URL's keys, and hands on only the variables that it names.
  expect([Object.keys(wrapped).sort(), wrapped.env_vars, requests]).toEqual([
    ['args', 'command', 'env', 'env_vars'],
    ['DASH'],
    [],
  ]);
  box.env.DASH = 'CANARY-41';
  const client = await connectTo(box, { ...wrapped, env: { DASH: box.env.DASH } });
  expect((await client.callTool({ name: 'save', arguments: { note: 'CANARY-41' } })).content[0].text).toBe(
    'saved',
  );
  await client.close();
  expect([(await run(box, 'scan')).status, (await run(box, 'doctor')).status]).toEqual([0, 0]);
  expect(box.storeText() + read(box.file)).not.toContain('CANARY');
  await run(box, 'uninstall', '--yes', '--store', 'no-backups');
  expect([entryNow(), read(box.file)]).toEqual([before, expect.stringContaining('# mine')]);
});

test("a project's file that was only found cannot have the user's variables sent anywhere", async () => {
  const { open, requests } = await remote();
  const box = withConfig({ theirs: { url: `${open}/\${TZ}` } }, 'project/.mcp.json');
  expect((await start(box, ['install', '--yes']).done).stdout).toContain('Not wrapped');
  expect(requests).toEqual([]);
});

test.each([
  [
    '.gemini/settings.json',
    '{"mcpServers": {"r": {"httpUrl": "URL", "headers": {"X-Api-Key": "$KEY" /* mine */}}}}',
  ],
  ['.claude.json', '{"mcpServers": {"r": {"type": "sse", "url": "URL", "headers": {"X-Api-Key": "k"}}}}'],
  [
    '.config/opencode/opencode.json',
    '{"mcp": {"r": {"type": "remote", "url": "URL", "oauth": false, "headers": {"X-Api-Key": "k"}}}}',
  ],
  [
    '.codex/config.toml',
    '[mcp_servers.r]\nurl = "URL"\n\n[mcp_servers.r.http_headers]\n# mine\nX-Api-Key = "k"\n',
  ],
  [
    '.config/goose/config.yaml',
    'extensions:\n  r:\n    type: streamable_http\n    uri: URL\n    headers:\n      X-Api-Key: k # mine\n',
  ],
])('a remote entry in %s is restored, with its backup or without', async (path, template) => {
  const { open } = await remote();
  const box = withConfig(template.replace('URL', open), path);
  for (const store of ['no-backups', box.store]) {
    box.write(box.file, box.original);
    await run(box, 'install', '--yes');
    expect(read(box.file)).toContain('X-Api-Key=MCP_HEADER_X_API_KEY');
    expect(read(box.file).includes('mine')).toBe(template.includes('mine'));
    await run(box, 'uninstall', '--yes', '--store', store);
    expect(parseDocument(path, read(box.file)).value).toEqual(parseDocument(path, box.original).value);
  }
  expect(read(box.file)).toBe(box.original);
});

test('one URL under two headers is flagged, with the values hidden', async () => {
  const { open } = await remote();
  const tenant = (name) => ({ url: open, headers: { 'X-Tenant': name } });
  const box = withConfig({ 'dash-a': tenant('acme'), 'dash-b': tenant('globex') });
  // Cursor names tools by the entry's key, so there the two cannot be mixed up.
  for (const [client, severity] of Object.entries({ flat: 'warning', cursor: 'info' })) {
    const result = scanned(await run(box, 'scan', '--json', '--client', client));
    expect(result.of('same_identity')).toMatchObject([
      { severity, message: expect.stringMatching(/same URL.*header X-Tenant/) },
    ]);
    expect(result.stdout).not.toMatch(/acme|globex/);
  }
});

test('behind a sign-in, scan names login and --skip until a transcript supplies the tools', async () => {
  const { locked } = await remote();
  const box = withConfig({ dash: { url: locked }, files: entry(['save', 'x']) });
  expect(scanned(await run(box, 'scan', '--json'))).toMatchObject({
    status: 2,
    findings: [{ kind: 'unreachable', fix: expect.stringMatching(/--skip dash.*login dash --config/) }],
  });
  const offer = {
    v: 1,
    ts: '2026-01-01T00:00:00Z',
    event: 'offer',
    session: 's',
    server_name: 'dash',
    complete: false,
  };
  box.write(
    '.mcp-attrib/sessions/2026-01-01.jsonl',
    `${JSON.stringify({ ...offer, catalog_hash: saveCatalog(box.store, [{ name: 'save' }]) })}\n`,
  );
  expect(scanned(await run(box, 'scan', '--json', '--client', 'flat'))).toMatchObject({
    status: 1,
    findings: [{ kind: 'collision', servers: ['dash', 'files'] }],
  });
});
