import type { Client } from './client.ts';
import { FLAT } from './naming.ts';

export const kiro: Client = {
  id: 'kiro',
  title: 'Kiro',
  announces: ['Q-DEV-CLI'],
  naming: { ...FLAT, assumed: true },
  layout: {
    userFiles: ({ home }) => [`${home}/.kiro/settings/mcp.json`],
    projectFiles: ['.kiro/settings/mcp.json'],
    root: 'mcpServers',
    variables: ['${V}'],
  },
};
