import type { Client } from './client.ts';
import { API_LIMIT, safe } from './naming.ts';

const stem = (server: string) => `${safe(server)}_`;
const FILES = ['opencode.jsonc', 'opencode.json'];

export const opencode: Client = {
  id: 'opencode',
  title: 'OpenCode',
  announces: ['opencode'],
  naming: { toolName: ({ name }, tool) => stem(name) + safe(tool), limit: API_LIMIT, settles: 'overwrites' },
  layout: {
    userFiles: ({ home, env }) =>
      FILES.map((file) => `${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode/${file}`),
    projectFiles: FILES,
    root: 'mcp',
    keys: { env: 'environment' },
    commandList: true,
    types: { local: 'local', remote: 'remote' },
    variables: ['{env:V}'],
    rules: [
      { at: 'tools', filters: true, stem },
      { at: 'permission', stem },
      { at: 'agent.*.tools', stem },
      { at: 'agent.*.permission', stem },
    ],
  },
};
