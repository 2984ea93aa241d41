// Serves one of the stand-ins over stdio. Usage: stand-in.mjs SERVER
import { createInterface } from 'node:readline';
import { answer, tools } from './servers.mjs';

const server = process.argv[2];
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: `stand-in for ${server}`, version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: tools[server] }),
  'tools/call': ({ name, arguments: args }) => ({
    content: [{ type: 'text', text: answer(server, name, args) }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = results[method]?.(params);
  const body = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...body }));
}
