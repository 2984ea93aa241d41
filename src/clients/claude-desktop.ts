import type { Client } from './client.ts';
import { FLAT } from './naming.ts';

export const claudeDesktop: Client = {
  id: 'claude-desktop',
  title: 'Claude Desktop',
  announces: ['claude-ai'],
  naming: { ...FLAT, assumed: true },
  layout: {
    userFiles: ({ appData, env }) => [
      // The Microsoft Store's build keeps a copy of its own.
      ...(env.LOCALAPPDATA
        ? [`${env.LOCALAPPDATA}/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json`]
        : []),
      `${appData}/Claude/claude_desktop_config.json`,
    ],
    root: 'mcpServers',
  },
};
