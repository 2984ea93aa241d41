import type { Client, Namer } from './client.ts';
import { everything } from './environment.ts';
import { dotConfig } from './folders.ts';
import { safe, shortening } from './naming.ts';

const LIMIT = 64;

const snakeCase = (text: string) =>
  text
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^a-z\d]+/gi, '_')
    .toLowerCase();

const nameOnClash: Namer = ({ name }, tool) => {
  const room = LIMIT - tool.length - 1;
  return safe(room > 0 ? `${snakeCase(name).slice(0, room)}_${tool}` : tool.slice(0, LIMIT));
};

export const zed: Client = {
  id: 'zed',
  title: 'Zed',
  announces: ['Zed'],
  naming: { ...shortening((_server, tool) => safe(tool), LIMIT), nameOnClash, settles: 'overwrites' },
  inherits: everything,
  layout: {
    userFiles: (machine) => [
      `${dotConfig(machine)}/${machine.platform === 'win32' ? 'Zed' : 'zed'}/settings.json`,
    ],
    projectFiles: ['.zed/settings.json'],
    root: 'context_servers',
    rules: [
      { at: 'agent.tool_permissions.tools', stem: (server) => `mcp:${server}:` },
      { at: 'agent.profiles.*.context_servers.$server.tools', stem: () => '' },
    ],
    ruleSearch: { user: () => [], project: ['.zed'] },
  },
};
