import { asObject } from '../../base/json.ts';
import type { Client, Namer } from './client.ts';
import { copilotFolder } from './copilot-cli.ts';
import { everything } from './environment.ts';
import { GITHUB_PATHS, inVscodeFolders } from './folders.ts';
import { safe, shortening } from './naming.ts';
import { opencode } from './opencode.ts';

/** How much of a server's name goes into the names of its tools. */
export const SERVER_CHARACTERS = 13;

// The name that the server announces comes before its key, so two keys do not make two namespaces.
const uncutName: Namer = ({ name, serverInfo }, tool) => {
  const server = (serverInfo?.title || serverInfo?.name || name).toLowerCase().replace(/[^a-z0-9_.-]+/g, '_');
  return safe(`mcp_${server.slice(0, SERVER_CHARACTERS)}_${tool}`);
};

export const vscode: Client = {
  id: 'vscode',
  title: 'VS Code',
  announces: ['Visual Studio Code', 'Visual Studio Code - Insiders'],
  naming: { ...shortening(uncutName, 64), settles: 'numbers' },
  inherits: everything,
  layout: {
    userFiles: (machine) => [
      ...inVscodeFolders(machine, 'mcp.json', 'profiles/*/mcp.json'),
      `${copilotFolder(machine)}/mcp-config.json`,
    ],
    projectFiles: ['.vscode/mcp.json', '.mcp.json'],
    profileFile: /^(.*[/\\]User(?:[/\\]profiles[/\\][^/\\]+)?)[/\\]mcp\.json$/,
    // Its settings.json has the servers under `mcp.servers`, where OpenCode 2 has them too.
    recognizes: (config) =>
      !config.mcpServers && Boolean(asObject(config.mcp).servers) && !opencode.layout?.recognizes?.(config),
    root: 'servers',
    types: { local: 'stdio', remote: 'http' },
    variables: ['${env:V}', '${workspaceFolder}'],
    ruleSearch: {
      user: (machine) => [
        ...inVscodeFolders(
          machine,
          'settings.json',
          'prompts',
          'profiles/*/settings.json',
          'profiles/*/prompts',
        ),
        `${copilotFolder(machine)}/hooks`,
        `${copilotFolder(machine)}/agents`,
      ],
      project: ['.vscode', ...GITHUB_PATHS],
      stems: (server) => [`${server}/`],
      bareNames: true,
    },
  },
};
