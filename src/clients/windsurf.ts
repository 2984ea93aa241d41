import type { Client } from './client.ts';
import { FLAT } from './naming.ts';

export const windsurf: Client = {
  id: 'windsurf',
  title: 'Windsurf',
  announces: ['Windsurf', 'windsurf-client'],
  naming: { ...FLAT, assumed: true },
  layout: {
    userFiles: ({ home }) => [
      `${home}/.codeium/windsurf/mcp_config.json`,
      `${home}/.codeium/mcp_config.json`,
    ],
    root: 'mcpServers',
    keys: { url: 'serverUrl' },
    variables: ['${env:V}'],
  },
};
