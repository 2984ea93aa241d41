import type { Client } from './client.ts';
import { everything } from './environment.ts';
import { safe } from './naming.ts';

const stem = (server: string) => `Mcp(${server}:`;

export const cursor: Client = {
  id: 'cursor',
  title: 'Cursor',
  announces: ['cursor-vscode'],
  // Server and tool may have 60 characters between them.
  naming: { toolName: ({ name }, tool) => `mcp_${name}_${tool}`, limit: 60 + 'mcp__'.length },
  // Its transcripts put `user-`, or `project-N-` and the project's folder, before a key.
  loggedNames: {
    keyTests: [
      (logged, key) => [key, safe(key)].includes(logged.replace(/^(?:user|project-\d+)-/, '')),
      (logged, key) => /^project-\d+-/.test(logged) && logged.endsWith(`-${key}`),
    ],
  },
  inherits: everything,
  hooks: {
    file: ({ home }) => `${home}/.cursor/hooks.json`,
    traces: ({ home }) => [`${home}/.cursor`],
    settings: {
      events: ['beforeMCPExecution', 'afterMCPExecution', 'postToolUseFailure'],
      item: (command, event) => ({ command, ...(event === 'postToolUseFailure' && { matcher: 'MCP:.*' }) }),
      required: { version: 1 },
    },
    asks: true,
  },
  layout: {
    userFiles: ({ home }) => [`${home}/.cursor/mcp.json`],
    projectFiles: ['.cursor/mcp.json'],
    root: 'mcpServers',
    variables: ['${env:V}', '${workspaceFolder}'],
    rules: [
      { at: 'permissions.deny', restricts: true, stem },
      { at: 'hooks.preToolUse.*.matcher', restricts: true, stem: () => 'MCP:' },
      { at: 'permissions.allow', stem },
      { at: 'mcpAllowlist', stem: (server) => `${server}:` },
    ],
    ruleSearch: {
      user: ({ home }) => [`${home}/.cursor`],
      project: ['.cursor', '.cursorrules', 'AGENTS.md'],
      skip: ['extensions'],
      bareNames: true,
    },
  },
};
