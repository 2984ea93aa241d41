import { asArray, asObject } from '../../base/json.ts';
import type { Client, Machine } from './client.ts';
import { everything } from './environment.ts';
import { safe } from './naming.ts';

const stem = (server: string) => `mcp__${safe(server)}__`;

const MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:/Program Files/ClaudeCode',
};

export const claudeFolder = ({ home, env }: Machine) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`;

export const claudeCode: Client = {
  id: 'claude-code',
  title: 'Claude Code',
  announces: ['claude-code'],
  naming: {
    toolName: ({ name }, tool) => stem(name) + safe(tool),
    // A longer name is left out without a word.
    limit: 128,
    namespace: ({ name }) => `mcp__${safe(name)}`,
    settles: 'overwrites',
  },
  inherits: everything,
  layout: {
    userFiles: ({ home, env }) => [`${env.CLAUDE_CONFIG_DIR || home}/.claude.json`],
    projectFiles: ['.mcp.json'],
    hidesDuplicates: true,
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'http' },
    variables: ['${V}'],
    switchesOff(config, server, project) {
      const { disabledMcpServers, disabledMcpjsonServers } = asObject(asObject(config.projects)[project]);
      return [...asArray(disabledMcpServers), ...asArray(disabledMcpjsonServers)].includes(server);
    },
    rules: [
      { at: 'permissions.deny', restricts: true, stem },
      { at: 'permissions.ask', restricts: true, stem },
      { at: 'hooks.PreToolUse.*.matcher', restricts: true, stem },
      { at: 'permissions.allow', stem },
      { at: 'projects.*.allowedTools', stem },
    ],
    ruleFiles: (machine, project) => [
      `${claudeFolder(machine)}/settings*.json`,
      `${project}/.claude/settings*.json`,
      `${MANAGED[machine.platform] ?? '/etc/claude-code'}/managed-settings.json`,
    ],
  },
};
