import { type Adapter, DUMMY_KEY, MODEL_URL, restricted, START_SECONDS, twins } from './adapter.ts';

export const continueCli: Adapter = {
  profile: 'continue-cli',
  packages: { '@continuedev/cli': '1.5.47' },
  api: 'chat',
  env: { CONTINUE_METRICS_ENABLED: '0', CONTINUE_CLI_ENABLE_TELEMETRY: '0', CONTINUE_CLI_AUTO_UPDATED: '1' },
  command: (modules, prompt) => [
    `${modules}/.bin/cn`,
    '--config',
    '../home/.continue/config.yaml',
    '-p',
    prompt,
  ],
  config: {
    file: 'home/.continue/config.yaml',
    root: 'mcpServers',
    isList: true,
    entry: (launch) => ({
      ...('url' in launch
        ? { type: 'streamable-http', url: launch.url, requestOptions: { headers: launch.headers } }
        : launch),
      connectionTimeout: START_SECONDS * 1000,
    }),
    settings: {
      name: 'test',
      version: '1.0.0',
      schema: 'v1',
      models: [
        {
          name: 'model',
          provider: 'openai',
          model: 'model',
          apiBase: MODEL_URL,
          apiKey: DUMMY_KEY,
          capabilities: ['tool_use'],
        },
      ],
    },
  },

  safeServers: [
    ...twins('work'),
    restricted('denied'),
    // Continue itself adds what is in `requestOptions`, so `install` leaves this one.
    { name: 'web', tools: ['ping'], remote: true, mayStayUnwrapped: true },
  ],
  restrict: (machine) => machine.write('home/.continue/permissions.yaml', { exclude: ['wipe_denied'] }),
  losesErrors: true,
  collidingServers: twins('work', 'personal'),
};
