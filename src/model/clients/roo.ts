import type { Client } from './client.ts';
import { vscodeFolders } from './folders.ts';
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
      vscodeFolders(machine).flatMap((folder) =>
        EXTENSIONS.map((extension) => `${folder}/globalStorage/${extension}/settings/mcp_settings.json`),
      ),
    projectFiles: ['.roo/mcp.json'],
    profileFile: /^(.*)[/\\]settings[/\\]\w*mcp_settings\.json$/,
    root: 'mcpServers',
    types: { local: 'stdio', remote: 'streamable-http' },
    variables: ['${env:V}', '${workspaceFolder}'],
  },
};
