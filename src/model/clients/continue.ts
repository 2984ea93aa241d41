import type { Client, Layout, Machine, Namer } from './client.ts';
import { everything } from './environment.ts';
import { API_LIMIT, FLAT } from './naming.ts';

const toolName: Namer = ({ name }, tool) => {
  const server = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .replace(/^_|_$/g, '');
  return tool.startsWith(server) ? tool : `${server}_${tool}`;
};

export const continueFolder = ({ home, env }: Machine) => env.CONTINUE_GLOBAL_DIR || `${home}/.continue`;

const inFolder = (files: string[]) => (machine: Machine) =>
  files.map((file) => `${continueFolder(machine)}/${file}`);

const BLOCKS = ['yaml', 'yml', 'json'].map((extension) => `mcpServers/*.${extension}`);
const stem = () => '';

const shared: Omit<Layout, 'userFiles'> = {
  root: 'mcpServers',
  types: { local: 'stdio', remote: 'streamable-http' },
  rules: [
    { at: 'exclude', restricts: true, stem },
    { at: 'ask', restricts: true, stem },
  ],
  ruleSearch: {
    user: (machine) => [continueFolder(machine)],
    project: ['.continue'],
    skip: ['index', 'dev_data', 'types', '.utils'],
    bareNames: true,
  },
};

export const continueIde: Client = {
  id: 'continue',
  title: 'Continue',
  announces: ['continue-client'],
  naming: { toolName, limit: API_LIMIT },
  layout: {
    ...shared,
    userFiles: inFolder(['config.yaml', ...BLOCKS]),
    recognizes: ({ mcpServers }) => Array.isArray(mcpServers),
    projectFiles: BLOCKS.map((block) => `.continue/${block}`),
    traces: inFolder(['index/index.sqlite', 'logs/core.log', '.continuerc.json']),
  },
};

/** The command line reads the same main file, and shows the model bare names. */
export const continueCli: Client = {
  id: 'continue-cli',
  title: 'Continue CLI',
  announces: ['continue-cli-client'],
  naming: { ...FLAT, settles: 'overwrites' },
  inherits: everything,
  layout: {
    ...shared,
    userFiles: inFolder(['config.yaml']),
    traces: inFolder(['logs/cn.log', 'permissions.yaml']),
  },
};
