import type { Client, Namer } from './client.ts';
import { shortening } from './naming.ts';

const LIMIT = 64;

const nameOnClash: Namer = ({ name }, tool) => {
  const room = LIMIT - tool.length - 1;
  return room > 0 ? `${name.slice(0, room)}_${tool}` : tool.slice(0, LIMIT);
};

export const zed: Client = {
  id: 'zed',
  title: 'Zed',
  announces: ['Zed'],
  naming: { ...shortening((_server, tool) => tool, LIMIT), nameOnClash, settles: 'overwrites' },
  layout: {
    userFiles: ({ home, appData, platform }) => [
      platform === 'win32'
        ? `${appData}/Zed/settings.json`
        : `${platform === 'darwin' ? `${home}/.config` : appData}/zed/settings.json`,
    ],
    projectFiles: ['.zed/settings.json'],
    root: 'context_servers',
    rules: [
      { at: 'agent.tool_permissions.tools', stem: (server) => `mcp:${server}:` },
      { at: 'agent.profiles.*.context_servers.$server.tools', stem: () => '' },
    ],
  },
};
