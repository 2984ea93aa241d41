// `wrap --url` beside supergateway, both as stdio servers before one HTTP server on loopback. Linux only.
// SUPERGATEWAY names an installed copy's dist/index.js. Without it, one is installed into a temporary folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const PEER = 'supergateway@4.0.0';
const [WARMUP, ROUNDS, CALLS_PER_ROUND] = [500, 30, 100];
const TEXT = 'find the open issues that mention the login page and list their titles';

/** Answers at once, in JSON at /json and in SSE at /sse, so that the relays are all that is measured. */
function serve() {
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    let body = '';
    request.on('data', (chunk) => {
      body += chunk;
    });
    request.on('end', () => {
      const { id, method, params } = JSON.parse(body);
      if (id === undefined) return response.writeHead(202).end();
      const serverInfo = { name: 'echo', version: '1' };
      const result =
        method === 'initialize'
          ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }
          : { content: [{ type: 'text', text: params.arguments.text }] };
      const json = JSON.stringify({ jsonrpc: '2.0', id, result });
      const inJson = request.url === '/json';
      response.setHeader('content-type', inJson ? 'application/json' : 'text/event-stream');
      response.end(inJson ? json : `event: message\ndata: ${json}\n\n`);
    });
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
}

async function compare() {
  const scratch = mkdtempSync(join(tmpdir(), 'mcp-attrib-bench-'));
  const children = [];
  process.on('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
  process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
  const launch = (args) => {
    // The peer would print a warning about listeners with each call, and that is not what is measured.
    const env = { PATH: process.env.PATH, HOME: scratch, NODE_NO_WARNINGS: '1' };
    const child = spawn(process.execPath, args, { cwd: scratch, env, stdio: ['pipe', 'pipe', 'inherit'] });
    children.push(child.on('exit', (code) => process.exit(code || 1)));
    return { child, lines: createInterface({ input: child.stdout }) };
  };

  async function connect(args) {
    const { child, lines } = launch(args);
    const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    let id = 0;
    const ask = async (method, params) => {
      const start = performance.now();
      send({ id: ++id, method, params });
      const [line] = await once(lines, 'line');
      return { ms: performance.now() - start, line };
    };
    await ask('initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'bench', version: '1' },
    });
    send({ method: 'notifications/initialized' });
    const times = [];
    return {
      times,
      memory: (field) =>
        Number(readFileSync(`/proc/${child.pid}/status`, 'utf8').match(`${field}:\\s+(\\d+)`)[1]) / 1024,
      async call(count) {
        for (let n = 0; n < count; n++) {
          const { ms, line } = await ask('tools/call', { name: 'echo', arguments: { text: TEXT } });
          if (JSON.parse(line).result?.content[0].text !== TEXT) throw new Error(`a wrong answer: ${line}`);
          times.push(ms);
        }
      },
    };
  }

  let peer = process.env.SUPERGATEWAY;
  if (!peer) {
    const args = ['install', '--prefix', scratch, '--ignore-scripts', '--no-audit', '--no-fund', PEER];
    execFileSync('npm', args, { stdio: ['ignore', 'ignore', 'inherit'] });
    peer = join(scratch, 'node_modules/supergateway/dist/index.js');
  }
  const [port] = await once(launch([import.meta.filename, '--serve']).lines, 'line');

  console.log(`| Replies | Measure | wrap --url | ${PEER} | Ratio |\n|---|---|---|---|---|`);
  for (const replies of ['JSON', 'SSE']) {
    const url = `http://127.0.0.1:${port}/${replies.toLowerCase()}`;
    const relays = [
      await connect([join(import.meta.dirname, '../dist/cli.cjs'), 'wrap', '--name', 'echo', '--url', url]),
      await connect([peer, '--streamableHttp', url, '--logLevel', 'none']),
    ];
    const row = (measure, of) => {
      const [ours, theirs] = relays.map(of);
      console.log(
        `| ${replies} | ${measure} | ${Math.round(ours)} | ${Math.round(theirs)} | ${(ours / theirs).toFixed(2)} |`,
      );
    };
    row('memory after the handshake, MB', ({ memory }) => memory('VmRSS'));
    for (const relay of relays) await relay.call(WARMUP);
    for (let round = 0; round < ROUNDS; round++) {
      for (const relay of round % 2 ? relays : relays.toReversed()) await relay.call(CALLS_PER_ROUND);
    }
    row('peak memory, MB', ({ memory }) => memory('VmHWM'));
    row(
      'median call, µs',
      ({ times }) => 1000 * times.slice(WARMUP).sort((a, b) => a - b)[(ROUNDS * CALLS_PER_ROUND) / 2],
    );
  }
  process.exit(0);
}

if (process.argv[2] === '--serve') serve();
else await compare();
