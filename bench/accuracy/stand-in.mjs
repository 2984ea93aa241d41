// Lists the tools in the file that it is given, and answers each call with the result that came with it.
// The result says how a real server would have answered, and nothing of which server was meant.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'stand-in', version: '1' },
  }),
  'tools/list': () => ({ tools: JSON.parse(readFileSync(process.argv[2], 'utf8')) }),
  'tools/call': ({ _meta }) => _meta.result,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) });
  // Long enough for calls that were sent together to overlap, as they do on real servers.
  setTimeout(() => console.log(answer), 4);
}
