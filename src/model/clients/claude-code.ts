import { matchesGlob } from '../../base/glob.ts';
import { asArray, asObject, asString, isSameJson, type JsonObject } from '../../base/json.ts';
import type { Client, Machine } from './client.ts';
import { everything } from './environment.ts';
import { disableAllHooks, matcherGroup } from './hook-items.ts';
import { safe } from './naming.ts';

const stem = (server: string) => `mcp__${safe(server)}__`;

const MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:/Program Files/ClaudeCode',
};

const managedFolder = ({ platform }: Machine) => MANAGED[platform] ?? '/etc/claude-code';

/** Only an administrator's files can keep the user's own hooks from running. */
const allowManagedHooksOnly = (settings: JsonObject, file: string) =>
  settings.allowManagedHooksOnly === true && file.includes('managed-settings')
    ? '"allowManagedHooksOnly": true'
    : undefined;

function launchPolicy(settings: JsonObject, command: string[], url: string | undefined): string | undefined {
  const itemsOf = (list: string) => asArray(settings[list]).map(asObject);
  const matches = ({ serverCommand, serverUrl }: JsonObject) =>
    url === undefined ? isSameJson(serverCommand, command) : matchesGlob(asString(serverUrl) ?? '', url);
  if (itemsOf('deniedMcpServers').some(matches)) return 'deniedMcpServers';
  // Once the list holds any command, a server with a command must match one. The same goes for URLs.
  const goesByLaunch = ({ serverCommand, serverUrl }: JsonObject) => serverCommand || (url && serverUrl);
  return itemsOf('allowedMcpServers').some(goesByLaunch) ? 'allowedMcpServers' : undefined;
}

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
  // Only some versions log a true name such as `plugin:kit:notes`, and all of them log the sanitised one.
  loggedNames: { canonical: (logged) => safe(logged) },
  inherits: everything,
  hooks: {
    file: (machine) => `${claudeFolder(machine)}/settings.json`,
    traces: (machine) => [claudeFolder(machine)],
    settings: {
      events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
      item: (command) => matcherGroup('^mcp__.*', command),
      isStrictJson: true,
      switchedOff: (settings, file) => disableAllHooks(settings) ?? allowManagedHooksOnly(settings, file),
      otherFiles: (machine, project) => [
        `${project}/.claude/settings.json`,
        `${project}/.claude/settings.local.json`,
        `${managedFolder(machine)}/managed-settings.json`,
        `${managedFolder(machine)}/managed-settings.d/*.json`,
      ],
    },
    asks: true,
  },
  layout: {
    userFiles: ({ home, env }) => [`${env.CLAUDE_CONFIG_DIR || home}/.claude.json`],
    projectFiles: ['.mcp.json'],
    recognizes: ({ projects }) =>
      Object.values(asObject(projects)).some((project) => asObject(project).mcpServers),
    hidesDuplicates: true,
    launchPolicy,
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
    settingsFiles: (machine, project) => [
      `${claudeFolder(machine)}/settings*.json`,
      `${project}/.claude/settings*.json`,
      `${managedFolder(machine)}/managed-settings.json`,
    ],
    ruleSearch: {
      user: (machine) => [
        claudeFolder(machine),
        `${claudeFolder(machine)}/plugins/cache/*/*/*/hooks`,
        `${claudeFolder(machine)}/plugins/cache/*/*/*/agents`,
      ],
      // A package in a monorepo may have settings of its own, and CLAUDE.md often only imports AGENTS.md.
      project: [
        '.claude',
        '*/.claude/settings*.json',
        '*/*/.claude/settings*.json',
        'CLAUDE.md',
        'CLAUDE.local.md',
        'AGENTS.md',
      ],
      skip: ['plugins', 'local', 'ide', 'chrome'],
    },
  },
};
