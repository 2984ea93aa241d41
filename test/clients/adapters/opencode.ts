import { type Adapter, DUMMY_KEY, MODEL_URL, restricted, START_SECONDS, twins } from './adapter.ts';

const timeout = START_SECONDS * 1000;

export const opencode: Adapter = {
  profile: 'opencode',
  packages: { [`opencode-linux-${process.arch}`]: '1.19.5' },
  api: 'chat',
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  },
  // It puts quotes around an argument that has spaces.
  command: (modules, prompt) => [
    `${modules}/opencode-linux-${process.arch}/bin/opencode`,
    'run',
    ...prompt.split(' '),
  ],
  config: {
    file: 'home/.config/opencode/opencode.json',
    root: 'mcp',
    entry: (launch) =>
      'url' in launch
        ? { type: 'remote', ...launch, oauth: false, timeout }
        : { type: 'local', command: [launch.command, ...launch.args], environment: launch.env, timeout },
    settings: {
      share: 'disabled',
      snapshot: false,
      model: 'scripted/model',
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: MODEL_URL, apiKey: DUMMY_KEY },
          models: { model: {} },
        },
      },
      // By default a refused call ends the conversation.
      experimental: { continue_loop_on_deny: true },
    },
  },
  // Before it loads any plugin it installs its plugin library, which takes a minute to fail with no network.
  prepare(machine) {
    const dependencies = { '@opencode-ai/plugin': '*' };
    for (const folder of ['home/.config/opencode', 'project/.opencode']) {
      machine.write(`${folder}/node_modules/.keep`, '');
      machine.write(`${folder}/package.json`, { dependencies });
      machine.write(`${folder}/package-lock.json`, { packages: { '': { dependencies } } });
    }
  },

  safeServers: [
    ...twins('work', 'personal'),
    restricted('denied'),
    restricted('asked'),
    restricted('agent'),
    { name: 'merged', tools: ['list_merged'], remote: true, mayStayUnwrapped: true },
  ],
  async restrict(machine) {
    machine.edit('home/.config/opencode/opencode.json', (config) => {
      config.permission = { asked_wipe_asked: 'ask' };
    });
    machine.write('project/.opencode/opencode.json', { permission: { denied_wipe_denied: 'deny' } });
    machine.write(
      'home/.config/opencode/agents/build.md',
      '---\npermission:\n  agent_wipe_agent: deny\n---\n',
    );
    // OpenCode merges the entries of one key field by field, so this one gets its token from the user's.
    const { type, url } = machine.readEntries().merged;
    machine.write('project/opencode.json', { mcp: { merged: { type, url } } });
    await machine.succeed(['git', 'add', '--all']);
  },
  refusal: /rejected permission/,
  collidingServers: twins('my.kb', 'my_kb'),
};
