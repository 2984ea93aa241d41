// An agent on the AI SDK, which merges the servers' tools as its docs do. Its arguments are a config file and a prompt.
import { readFileSync } from 'node:fs';
import { createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport as StdioTransport } from '@ai-sdk/mcp/mcp-stdio';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs } from 'ai';

const [file, prompt] = process.argv.slice(2);
const { MODEL_URL, MODEL_KEY } = process.env;
const connect = (entry) =>
  createMCPClient({ transport: entry.url ? { type: 'http', ...entry } : new StdioTransport(entry) });
const clients = await Promise.all(
  Object.values(JSON.parse(readFileSync(file, 'utf8')).mcpServers).map(connect),
);
const provider = createOpenAICompatible({ name: 'scripted', apiKey: MODEL_KEY, baseURL: MODEL_URL });

const tools = Object.assign({}, ...(await Promise.all(clients.map((client) => client.tools()))));
await generateText({ model: provider('model'), tools, prompt, stopWhen: stepCountIs(50) });
await Promise.all(clients.map((client) => client.close()));
