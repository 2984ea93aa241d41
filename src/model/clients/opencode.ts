import { asObject } from '../../base/json.ts';
import type { Client } from './client.ts';
import { everything } from './environment.ts';
import { xdgConfig } from './folders.ts';
import { API_LIMIT, safe } from './naming.ts';

const stem = (server: string) => `${safe(server)}_`;
const FILES = ['opencode.jsonc', 'opencode.json'];
const filesIn = (folder: string, files = FILES) => files.map((file) => `${folder}/${file}`);

export const opencode: Client = {
  id: 'opencode',
  title: 'OpenCode',
  announces: ['opencode'],
  naming: { toolName: ({ name }, tool) => stem(name) + safe(tool), limit: API_LIMIT, settles: 'overwrites' },
  inherits: everything,
  hooks: {
    file: (machine) => `${xdgConfig(machine)}/opencode/plugins/mcp-attrib.js`,
    traces: (machine) => [`${xdgConfig(machine)}/opencode`],
    asks: false,
  },
  layout: {
    userFiles: ({ home, env }) => [
      ...(env.OPENCODE_CONFIG_DIR ? filesIn(env.OPENCODE_CONFIG_DIR) : []),
      ...filesIn(`${home}/.opencode`),
      ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
      ...filesIn(`${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode`, [...FILES, 'config.json']),
    ],
    projectFiles: [...filesIn('.opencode'), ...FILES],
    recognizes: ({ mcpServers, mcp }) =>
      !mcpServers &&
      Object.values(asObject(asObject(mcp).servers)).some((entry) =>
        ['local', 'remote'].includes(`${asObject(entry).type}`),
      ),
    merges: true,
    root: 'mcp',
    keys: { env: 'environment' },
    commandList: true,
    types: { local: 'local', remote: 'remote' },
    variables: ['{env:V}'],
    rules: [
      { at: 'tools', filters: true, stem },
      { at: 'permission', stem },
      { at: 'agent.*.tools', stem },
      { at: 'agent.*.permission', stem },
    ],
    ruleSearch: {
      user: (machine) => [
        `${xdgConfig(machine)}/opencode`,
        `${machine.home}/.opencode`,
        ...[machine.env.OPENCODE_CONFIG, machine.env.OPENCODE_CONFIG_DIR].flatMap((path) => path || []),
      ],
      project: ['.opencode', 'opencode.json*', 'AGENTS.md'],
    },
  },
};
