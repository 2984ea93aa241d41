import type { Client } from './client.ts';
import { inVscodeFolders } from './folders.ts';
import { safe, shortening } from './naming.ts';

const part = (text: string) =>
  safe(text.replace(/\s+/g, '_'), '')
    .replace(/-+/g, '-')
    .replace(/^(?=[\d-])/, '_');

// Roo Code, and its fork Zoo Code.
const EXTENSIONS = ['rooveterinaryinc.roo-cline', 'zoocodeorganization.zoo-code'];

export const roo: Client = {
  id: 'roo',
  title: 'Roo Code',
  announces: ['Roo Code'],
  naming: {
    ...shortening(({ name }, tool) => `mcp--${part(name)}--${part(tool)}`, 64),
    settles: 'overwrites',
  },
  layout: {
    userFiles: (machine) =>
      inVscodeFolders(machine, ...EXTENSIONS.map((id) => `globalStorage/${id}/settings/mcp_settings.json`)),
    projectFiles: ['.roo/mcp.json'],
    profileFile: /^(.*)[/\\]settings[/\\]\w*mcp_settings\.json$/,
    startsThroughCmd: true,
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'streamable-http' },
    variables: ['${env:V}', '${workspaceFolder}'],
    ruleSearch: {
      user: (machine) => [
        `${machine.home}/.roo`,
        ...inVscodeFolders(machine, ...EXTENSIONS.map((id) => `globalStorage/${id}/settings`)),
      ],
      project: ['.roo', '.roomodes', '.roorules'],
    },
  },
};
