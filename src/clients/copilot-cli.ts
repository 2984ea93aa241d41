import type { Client } from './client.ts';
import { shortening } from './naming.ts';

// It spells other scripts in Punycode, which keeps them apart as leaving them alone does.
const dashed = (text: string) => text.replace(/[^\w\u0080-\uffff-]/g, '-');

export const copilotCli: Client = {
  id: 'copilot-cli',
  title: 'Copilot CLI',
  announces: ['github-copilot-developer'],
  naming: { ...shortening(({ name }, tool) => dashed(`${name}-${tool}`), 64), settles: 'numbers' },
  layout: {
    userFiles: ({ home, env }) => [`${env.COPILOT_HOME || `${home}/.copilot`}/mcp-config.json`],
    projectFiles: ['.mcp.json', '.github/mcp.json'],
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'http' },
    variables: ['$V', '${V}'],
  },
};
