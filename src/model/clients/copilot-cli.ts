import { asArray } from '../../base/json.ts';
import type { Client, Machine } from './client.ts';
import { GITHUB_PATHS } from './folders.ts';
import { disableAllHooks, neverFailing } from './hook-items.ts';
import { shortening } from './naming.ts';

// It writes non-ASCII letters in Punycode. Names that differ stay different, so leaving them alone is close enough.
const dashed = (text: string) => text.replace(/[^\w\u0080-\uffff-]/g, '-');

export const copilotFolder = ({ home, env }: Machine) => env.COPILOT_HOME || `${home}/.copilot`;

export const copilotCli: Client = {
  id: 'copilot-cli',
  title: 'Copilot CLI',
  announces: ['copilot-cli', 'github-copilot-developer'],
  naming: { ...shortening(({ name }, tool) => dashed(`${name}-${tool}`), 64), settles: 'overwrites' },
  hooks: {
    file: (machine) => `${copilotFolder(machine)}/hooks/mcp-attrib.json`,
    traces: (machine) => [copilotFolder(machine)],
    settings: {
      events: ['preToolUse', 'preMcpToolCall', 'postToolUse', 'postToolUseFailure'],
      item: (command, event) => ({
        type: 'command',
        // It names an MCP tool SERVER-TOOL, and none of its own tools has a dash.
        ...(event !== 'preMcpToolCall' && { matcher: '.+-.+' }),
        bash: neverFailing(command),
        powershell: neverFailing(command),
      }),
      required: { version: 1 },
      switchedOff: disableAllHooks,
      otherFiles: (machine) => [`${copilotFolder(machine)}/settings.json`],
    },
    // No run has shown that it asks.
    asks: false,
  },
  layout: {
    userFiles: (machine) => [`${copilotFolder(machine)}/mcp-config.json`],
    projectFiles: ['.mcp.json', '.github/mcp.json'],
    traces: (machine) =>
      ['session-state', 'mcp-config.json'].map((name) => `${copilotFolder(machine)}/${name}`),
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'http' },
    variables: ['$V', '${V}'],
    switchesOff: (settings, server) => asArray(settings.disabledMcpServers).includes(server),
    settingsFiles: (machine) => [`${copilotFolder(machine)}/settings.json`],
    ruleSearch: {
      user: (machine) => [copilotFolder(machine)],
      project: GITHUB_PATHS,
      skip: ['pkg'],
      stems: (server) => [`${server}/`],
      bareNames: true,
    },
  },
};
