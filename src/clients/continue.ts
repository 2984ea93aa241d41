import type { Client, Namer } from './client.ts';
import { API_LIMIT, FLAT } from './naming.ts';

const toolName: Namer = ({ name }, tool) => {
  const server = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .replace(/^_|_$/g, '');
  return tool.startsWith(server) ? tool : `${server}_${tool}`;
};

const BLOCKS = ['yaml', 'yml', 'json'].map((extension) => `.continue/mcpServers/*.${extension}`);
const stem = () => '';

export const continueIde: Client = {
  id: 'continue',
  title: 'Continue',
  announces: ['continue-client'],
  naming: { toolName, limit: API_LIMIT },
  layout: {
    userFiles: ({ home }) => ['.continue/config.yaml', ...BLOCKS].map((file) => `${home}/${file}`),
    projectFiles: BLOCKS,
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'streamable-http' },
    rules: [
      { at: 'exclude', restricts: true, stem },
      { at: 'ask', restricts: true, stem },
    ],
    ruleFiles: ({ home }) => [`${home}/.continue/permissions.yaml`],
  },
};

/** Its command line reads the same files, and names tools in its own way. */
export const continueCli: Client = {
  id: 'continue-cli',
  title: 'Continue CLI',
  announces: ['continue-cli-client'],
  naming: FLAT,
  layout: continueIde.layout,
};
