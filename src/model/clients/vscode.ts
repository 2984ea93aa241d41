import type { Client, Namer } from './client.ts';
import { copilotFolder } from './copilot-cli.ts';
import { everything } from './environment.ts';
import { vscodeFolders } from './folders.ts';
import { safe, shortening } from './naming.ts';

const SERVER_CHARACTERS = 13;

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
      ...vscodeFolders(machine).flatMap((folder) => [`${folder}/mcp.json`, `${folder}/profiles/*/mcp.json`]),
      `${copilotFolder(machine)}/mcp-config.json`,
    ],
    projectFiles: ['.vscode/mcp.json', '.mcp.json'],
    profileFile: /^(.*[/\\]User(?:[/\\]profiles[/\\][^/\\]+)?)[/\\]mcp\.json$/,
    root: 'servers',
    types: { local: 'stdio', remote: 'http' },
    variables: ['${env:V}', '${workspaceFolder}'],
  },
};
