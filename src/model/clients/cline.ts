import type { Client, Machine, Namer } from './client.ts';
import { inVscodeFolders } from './folders.ts';
import { sha1 } from './naming.ts';

const LIMIT = 64;

const uncutName: Namer = ({ name }, tool) => `${name}__${tool}`;

const toolName: Namer = (server, tool) => {
  const raw = uncutName(server, tool);
  const clean = raw.replace(/[^\w-]+/g, '_');
  return clean === raw && raw.length <= LIMIT ? raw : `${clean.slice(0, 55)}_${sha1(raw, 8)}`;
};

export const clineDataFolder = ({ home, env }: Machine) =>
  env.CLINE_DATA_DIR || `${env.CLINE_DIR || `${home}/.cline`}/data`;

const FILE = 'settings/cline_mcp_settings.json';

/** The editor's extension and the command line, which share a config and name tools alike. */
export const cline: Client = {
  id: 'cline',
  title: 'Cline',
  announces: ['Cline', '@cline/core'],
  loggedNames: { hasSeparator: true },
  naming: { toolName, uncutName, limit: LIMIT },
  layout: {
    userFiles: (machine) => [
      machine.env.CLINE_MCP_SETTINGS_PATH || `${clineDataFolder(machine)}/${FILE}`,
      ...inVscodeFolders(machine, `globalStorage/saoudrizwan.claude-dev/${FILE}`),
    ],
    profileFile: /^(.*)[/\\]settings[/\\]\w*mcp_settings\.json$/,
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'streamableHttp' },
    variables: ['${env:V}'],
    rules: [{ at: 'disabledTools', restricts: true, stem: (name) => uncutName({ name }, '') }],
    ruleSearch: {
      user: (machine) => [
        ...['.cline', 'Documents/Cline/Hooks', 'Documents/Cline/Rules'].map(
          (path) => `${machine.home}/${path}`,
        ),
        `${clineDataFolder(machine)}/settings`,
        ...[machine.env.CLINE_GLOBAL_SETTINGS_PATH || []].flat(),
        ...inVscodeFolders(machine, 'globalStorage/saoudrizwan.claude-dev/settings'),
      ],
      project: ['.cline', '.clinerules'],
      skip: ['data'],
    },
  },
};
