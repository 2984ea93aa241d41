import type { Client, Namer } from './client.ts';
import { sha1 } from './naming.ts';

const LIMIT = 64;

const uncutName: Namer = ({ name }, tool) => `${name}__${tool}`;

const toolName: Namer = (server, tool) => {
  const raw = uncutName(server, tool);
  const clean = raw.replace(/[^\w-]+/g, '_');
  return clean === raw && raw.length <= LIMIT ? raw : `${clean.slice(0, 55)}_${sha1(raw, 8)}`;
};

export const cline: Client = {
  id: 'cline',
  title: 'Cline',
  announces: ['Cline', '@cline/core'],
  naming: { toolName, uncutName, limit: LIMIT },
  layout: {
    userFiles: ({ home, appData }) => [
      `${home}/.cline/data/settings/cline_mcp_settings.json`,
      `${appData}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json`,
    ],
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'streamableHttp' },
    variables: ['${env:V}'],
  },
};
