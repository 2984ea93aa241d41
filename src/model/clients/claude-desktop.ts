import type { Client } from './client.ts';
import { desktopFolders } from './folders.ts';
import { FLAT } from './naming.ts';

export const claudeDesktop: Client = {
  id: 'claude-desktop',
  title: 'Claude Desktop',
  announces: ['claude-ai'],
  // Users have seen `SERVER:TOOL` since 2026, but in 2025 one of two equal tools always won. We cannot tell which
  // version runs, so we assume the form in which names can collide. An assumed naming only ever warns.
  naming: { ...FLAT, limit: undefined, assumed: true },
  layout: {
    userFiles: (machine) => desktopFolders(machine).map((folder) => `${folder}/claude_desktop_config.json`),
    root: 'mcpServers',
  },
};
