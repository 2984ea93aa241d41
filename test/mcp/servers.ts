// Servers on loopback for the tests of remote servers. Each ends with the test that started it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { realServer, sandbox } from '../support/sandbox.ts';
import { startWrapper } from '../support/wrapper.ts';

export async function listen(server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** The URL of a port on which nothing listens. */
export async function deadUrl() {
  const server = createServer();
  const origin = await listen(server);
  await new Promise((resolve) => server.close(resolve));
  return `${origin}/mcp`;
}

export const text = (value) => ({ content: [{ type: 'text', text: value }] });
export const answer = (id, result) => JSON.stringify({ jsonrpc: '2.0', id, result });
export const json = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body);

export function stream(response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  return response;
}

/**
 * A server with sessions, whose `script` gets the first go at each request and returns something truthy if
 * it took it. `seen` has every request.
 */
export async function scripted(script = (_) => undefined, create = createServer) {
  const seen = [];
  const sessions = new Set();
  let opened = 0;
  const server = create(async (request, response) => {
    const { method: verb, url, headers } = request;
    const body = await buffer(request);
    const { id, method, params } = /^{/.test(body) ? JSON.parse(body) : {};
    const asked = { verb, url, headers, body, id, method, params, tool: params?.name, response };
    seen.push(asked);
    const session = headers['mcp-session-id'];
    if (session && !sessions.has(session)) return response.writeHead(404).end();
    if (script(asked)) return;
    if (verb === 'DELETE') return sessions.delete(session) && response.end();
    if (verb === 'GET') return response.writeHead(405).end();
    if (method === 'initialize') {
      sessions.add(`s${++opened}`);
      const serverInfo = { name: 'scripted', version: '1' };
      const result = { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo };
      return json(response, answer(id, result), 200, { 'mcp-session-id': `s${opened}` });
    }
    if (id === undefined || !method) return response.writeHead(202).end();
    const tools = [{ name: 'echo', inputSchema: { type: 'object' } }];
    return json(response, answer(id, method === 'tools/list' ? { tools } : text(`ran ${params?.name}`)));
  });
  const origin = await listen(server);
  const got = (what) => seen.filter(({ verb, method, tool }) => [verb, method, tool].includes(what));
  return { origin, url: `${origin}/mcp`, seen, got, sessions, server };
}

/** A wrapper around `url`, in a sandbox of its own unless one is given. */
export function wrapUrl(url, { flags = [], env = {}, box = sandbox(), name = 'remote' } = {}) {
  return { box, ...startWrapper(box, ['--name', name, '--url', url, ...flags], { env }) };
}

/** A wrapper around a scripted server, past its handshake. */
export async function connected(script = undefined, options = {}) {
  const server = await scripted(script);
  const wrapper = wrapUrl(server.url, options);
  await wrapper.connect();
  return { server, wrapper, box: wrapper.box };
}

/** The reference server, over `streamableHttp` or `sse`. */
export async function everything(transport, port = 0) {
  const pin = join(import.meta.dirname, 'loopback.mjs');
  const child = spawn(process.execPath, ['--import', pin, realServer('everything'), transport], {
    env: { PORT: `${port}` },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [bound] = await once(child, 'message');
  const stop = () => child.kill('SIGKILL') && once(child, 'exit');
  return { url: `http://127.0.0.1:${bound}/${transport === 'sse' ? 'sse' : 'mcp'}`, port: bound, stop };
}

/** A server of the SDK's second version. `state.aborted` counts the calls of `wait` that were cancelled. */
export function sdkServer(state = { waiting: 0, aborted: 0 }) {
  const server = new McpServer({ name: 'sdk', version: '2.0.0' });
  const properties = { region: { type: 'string', 'x-mcp-header': 'Region' }, sql: { type: 'string' } };
  const inputSchema = fromJsonSchema({ type: 'object', properties });
  server.registerTool('query', { inputSchema }, ({ region, sql }) => text(`${sql} in ${region}`));
  server.registerTool('wait', {}, async ({ mcpReq }) => {
    state.waiting++;
    await once(mcpReq.signal, 'abort');
    state.aborted++;
    return text('stopped');
  });
  server.registerResource('note', 'note://größe', {}, ({ href }) => ({
    contents: [{ uri: href, text: 'hi' }],
  }));
  return server;
}

/** The same over HTTP, for the stateless revision and, unless `options` reject them, the older ones. */
export async function sdkHttpServer(options = {}) {
  const state = { waiting: 0, aborted: 0 };
  const handler = createMcpHandler(() => sdkServer(state), options);
  const origin = await listen(
    createServer(getRequestListener(handler.fetch, { overrideGlobalObjects: false })),
  );
  return { url: `${origin}/mcp`, state, handler };
}
