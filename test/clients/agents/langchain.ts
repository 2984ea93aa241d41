// An agent on LangChain, with the adapter's default names. Its arguments are a config file and a prompt.
import { readFileSync } from 'node:fs';
import { MCPAdapter } from '@langchain/mcp-adapters';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent } from 'langchain';

const [file, prompt] = process.argv.slice(2);
const { MODEL_URL, MODEL_KEY } = process.env;
const adapter = new MCPAdapter({ servers: JSON.parse(readFileSync(file, 'utf8')).mcpServers });
const model = new ChatOpenAI({ model: 'model', apiKey: MODEL_KEY, configuration: { baseURL: MODEL_URL } });

const agent = createAgent({ model, tools: await adapter.listTools() });
await agent.invoke({ messages: [{ role: 'user', content: prompt }] }, { recursionLimit: 100 });
await adapter.close();
