import type { Client } from './client.ts';

const stem = (server: string) => `Mcp(${server}:`;

export const cursor: Client = {
  id: 'cursor',
  title: 'Cursor',
  announces: ['cursor-vscode'],
  // Server and tool may have 60 characters between them.
  naming: { toolName: ({ name }, tool) => `mcp_${name}_${tool}`, limit: 60 + 'mcp__'.length },
  layout: {
    userFiles: ({ home }) => [`${home}/.cursor/mcp.json`],
    projectFiles: ['.cursor/mcp.json'],
    root: 'mcpServers',
    variables: ['${env:V}', '${workspaceFolder}'],
    rules: [
      { at: 'permissions.deny', restricts: true, stem },
      { at: 'permissions.allow', stem },
    ],
    ruleFiles: ({ home }, project) => [`${home}/.cursor/cli-config.json`, `${project}/.cursor/cli.json`],
  },
};
