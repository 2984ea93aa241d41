import { ORIGIN } from '../sandbox/servers.ts';
import { type Adapter, DUMMY_KEY, refusingHook, restricted, twins } from './adapter.ts';

const SETTINGS = 'home/.gemini/settings.json';

export const gemini: Adapter = {
  profile: 'gemini',
  packages: { '@google/gemini-cli': '0.72.0' },
  api: 'gemini',
  env: { GOOGLE_GEMINI_BASE_URL: ORIGIN, GEMINI_API_KEY: DUMMY_KEY, GEMINI_CLI_NO_RELAUNCH: 'true' },
  command: (modules, prompt) => [`${modules}/.bin/gemini`, '-m', 'gemini-2.5-pro', '-p', prompt],
  config: {
    file: SETTINGS,
    root: 'mcpServers',
    entry: (launch) => ({ ...('url' in launch && { type: 'http' }), ...launch, trust: true }),
    settings: {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    },
  },
  prepare(machine) {
    machine.write('home/.gemini/trustedFolders.json', { [machine.path('project')]: 'TRUST_FOLDER' });
    // `trust` does not cover a tool whose name was cut, and headless Gemini hides what it would have to ask about.
    machine.write('home/.gemini/policies/long-names.toml', {
      rule: [{ toolName: '*', decision: 'allow', priority: 1 }],
    });
  },

  safeServers: [
    ...twins('work', 'personal'),
    restricted('denied'),
    restricted('hooked'),
    restricted('files', 'write_file'),
  ],
  restrict(machine) {
    // Without that rule, headless Gemini hides `write_file` on every server, with no word of it in any file.
    machine.write('home/.gemini/policies/long-names.toml', '');
    machine.write('home/.gemini/policies/rules.toml', {
      rule: [{ mcpName: 'denied', toolName: 'wipe_denied', decision: 'deny', priority: 900 }],
    });
    machine.edit(SETTINGS, (settings) => {
      settings.hooks = { BeforeTool: refusingHook('mcp_hooked_wipe_hooked') };
    });
  },
  refusal: /denied by policy|execution blocked/,
  collidingServers: twins('my kb', 'my_kb'),
};
