import type { Client, Machine } from './client.ts';
import { everything } from './environment.ts';
import { xdgConfig } from './folders.ts';
import { API_LIMIT, safe } from './naming.ts';

const stem = (server: string) => `${safe(server.toLowerCase().replace(/\s/g, ''))}__`;

const folder = (machine: Machine) => {
  if (machine.env.GOOSE_PATH_ROOT) return `${machine.env.GOOSE_PATH_ROOT}/config`;
  return machine.platform === 'win32'
    ? `${machine.appData}/Block/goose/config`
    : `${xdgConfig(machine)}/goose`;
};

export const goose: Client = {
  id: 'goose',
  title: 'Goose',
  announces: ['goose-cli', 'goose-desktop', 'goose'],
  naming: { toolName: ({ name }, tool) => stem(name) + tool, limit: API_LIMIT, settles: 'overwrites' },
  inherits: everything,
  layout: {
    userFiles: (machine) => [`${folder(machine)}/config.yaml`],
    root: 'extensions',
    keys: { command: 'cmd', env: 'envs', url: 'uri' },
    needsArgs: true,
    types: { local: 'stdio', remote: 'streamable_http' },
    rules: [
      { at: 'user.never_allow', restricts: true, stem },
      { at: 'user.ask_before', restricts: true, stem },
      { at: 'user.always_allow', stem },
    ],
    ruleSearch: {
      user: (machine) => [
        folder(machine),
        `${xdgConfig(machine)}/goose`,
        `${machine.appData}/Block/goose/config`,
      ],
      project: ['.goose', '.goosehints'],
    },
  },
};
