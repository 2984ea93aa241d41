import type { Client } from './client.ts';
import { desktopFolders } from './folders.ts';

export const claudeDesktop: Client = {
  id: 'claude-desktop',
  title: 'Claude Desktop',
  announces: ['claude-ai'],
  // Users have seen this form since 2026. One report from 2025 saw bare names.
  naming: { toolName: ({ name }, tool) => `${name}:${tool}`, assumed: true },
  layout: {
    userFiles: (machine) => desktopFolders(machine).map((folder) => `${folder}/claude_desktop_config.json`),
    root: 'mcpServers',
  },
};
