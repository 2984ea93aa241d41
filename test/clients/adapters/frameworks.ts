// LangChain and the AI SDK are libraries, so each gets a small agent that reads its servers from a file.
import { copyFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Adapter, ambiguousPair, DUMMY_KEY, MODEL_URL, twins } from './adapter.ts';

const framework = (
  agent: string,
): Pick<Adapter, 'api' | 'env' | 'command' | 'config' | 'prepare' | 'isFramework'> => ({
  api: 'chat',
  env: { MODEL_URL, MODEL_KEY: DUMMY_KEY },
  command: (_modules, prompt) => ['node', '--no-warnings', 'agent.mts', 'agent.json', prompt],
  config: { file: 'project/agent.json', root: 'mcpServers', entry: (launch) => launch },
  prepare(machine) {
    copyFileSync(join(import.meta.dirname, '../agents', agent), machine.path('project/agent.mts'));
    symlinkSync(machine.modules, machine.path('project/node_modules'));
  },
  isFramework: true,
});

export const langchain: Adapter = {
  ...framework('langchain.ts'),
  profile: 'langchain-js',
  packages: {
    '@langchain/mcp-adapters': '2.0.3',
    langchain: '1.6.7',
    '@langchain/core': '1.5.1',
    '@langchain/openai': '1.8.5',
  },
  safeServers: twins('work', 'personal', 'my.kb', 'my_kb'),
  collidingServers: ambiguousPair('_'),
  collisionError: /Tool name collision/,
  refusesToolPrefix: true,
};

export const aiSdk: Adapter = {
  ...framework('ai-sdk.ts'),
  profile: 'vercel-ai',
  packages: { '@ai-sdk/mcp': '2.0.108', ai: '7.1.5', '@ai-sdk/openai-compatible': '3.0.103', zod: '4.6.7' },
  safeServers: twins('work'),
  collidingServers: twins('work', 'personal'),
};
