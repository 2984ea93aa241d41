import {
  type Adapter,
  ambiguousPair,
  DUMMY_KEY,
  MODEL_URL,
  restricted,
  START_SECONDS,
  twins,
} from './adapter.ts';

const SETTINGS = 'home/.cline/data/settings';

export const cline: Adapter = {
  profile: 'cline',
  packages: { cline: '3.0.76' },
  api: 'chat',
  // Unless the backend is local, Cline leaves a hub running, which starts the servers of its next session.
  env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1', CLINE_SESSION_BACKEND_MODE: 'local' },
  command: (modules, prompt) => [
    'node',
    `${modules}/cline/bin/cline`,
    '--act',
    '--auto-approve',
    'true',
    prompt,
  ],
  config: {
    file: `${SETTINGS}/cline_mcp_settings.json`,
    root: 'mcpServers',
    entry: (launch) => ({
      ...('url' in launch && { type: 'streamableHttp' }),
      ...launch,
      timeout: START_SECONDS,
    }),
  },
  prepare(machine) {
    const provider = 'openai-compatible';
    const settings = { provider, apiKey: DUMMY_KEY, model: 'model', baseUrl: MODEL_URL };
    machine.write(`${SETTINGS}/providers.json`, {
      version: 1,
      lastUsedProvider: provider,
      providers: { [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' } },
    });
    machine.write(`${SETTINGS}/global-settings.json`, { telemetryOptOut: true, autoUpdateEnabled: false });
  },

  safeServers: [...twins('work', 'personal', 'my.kb', 'my_kb'), restricted('denied')],
  restrict: (machine) =>
    machine.edit(`${SETTINGS}/global-settings.json`, (settings) => {
      settings.disabledTools = ['denied__wipe_denied'];
    }),
  collidingServers: ambiguousPair('__'),
};
