// A scriptable stdio MCP server. Its one argument is JSON: { tools, info, banner, listDelay, pageSize, seen,
// stubborn }. A call's arguments say how to answer: { text, isError, bytes, delay, hang, exit }.
// `seen` names a file that gets every line the server receives.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const config = JSON.parse(process.argv[2] ?? '{}');
const tools = (config.tools ?? ['echo']).map((tool) =>
  typeof tool === 'string' ? { name: tool, inputSchema: { type: 'object' } } : tool,
);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const after = (delay, step) => (delay ? setTimeout(step, delay) : step());

function call(id, { name, arguments: args = {} }) {
  if (args.exit !== undefined) process.exit(args.exit);
  if (args.hang) return;
  const known = tools.some((tool) => tool.name === name);
  const text = !known
    ? `Tool ${name} not found`
    : args.bytes
      ? 'x'.repeat(args.bytes)
      : (args.text ?? `ran ${name}`);
  after(args.delay, () =>
    send({ id, result: { content: [{ type: 'text', text }], isError: !known || args.isError } }),
  );
}

function list(id, cursor) {
  const start = Number(cursor ?? 0);
  const end = start + (config.pageSize ?? tools.length);
  const nextCursor = end < tools.length ? `${end}` : undefined;
  after(config.listDelay, () => send({ id, result: { tools: tools.slice(start, end), nextCursor } }));
}

if (config.banner) console.log(config.banner);
if (config.stubborn) {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
}

for await (const line of createInterface({ input: process.stdin })) {
  if (config.seen) appendFileSync(config.seen, `${line}\n`);
  for (const { id, method, params = {} } of [JSON.parse(line)].flat()) {
    if (id === undefined || !method) continue;
    if (method === 'tools/call') call(id, params);
    else if (method === 'tools/list') list(id, params.cursor);
    else if (method === 'initialize') {
      const serverInfo = config.info ?? { name: 'mock', version: '1.0.0' };
      send({
        id,
        result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
      });
    } else send({ id, error: { code: -32601, message: 'Method not found' } });
  }
}
