import {
  type Adapter,
  DUMMY_KEY,
  MODEL_URL,
  refusingHook,
  restricted,
  START_SECONDS,
  twins,
} from './adapter.ts';

const CONFIG = 'home/.codex/config.toml';

export const codex: Adapter = {
  profile: 'codex',
  packages: { '@openai/codex': '0.177.4' },
  api: 'responses',
  env: { SCRIPTED_KEY: DUMMY_KEY },
  // Codex skips a hook until the user has trusted it, which only its terminal interface can ask for.
  command: (modules, prompt) => [`${modules}/.bin/codex`, 'exec', '--dangerously-bypass-hook-trust', prompt],
  config: {
    file: CONFIG,
    root: 'mcp_servers',
    entry: (launch) => ({
      ...('url' in launch ? { url: launch.url, http_headers: launch.headers } : launch),
      default_tools_approval_mode: 'approve',
      // It asks the model before its other servers are up.
      required: true,
      startup_timeout_sec: START_SECONDS,
    }),
    settings: {
      model_provider: 'scripted',
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      model_providers: {
        scripted: { name: 'scripted', base_url: MODEL_URL, env_key: 'SCRIPTED_KEY', wire_api: 'responses' },
      },
    },
  },
  prepare: (machine) =>
    machine.edit(CONFIG, (config) => {
      config.projects = { [machine.path('project')]: { trust_level: 'trusted' } };
    }),

  safeServers: [
    ...twins('work', 'personal', 'my.kb', 'my_kb'),
    restricted('denied'),
    restricted('asked'),
    restricted('hooked'),
    { ...restricted('project'), mayStayUnwrapped: true },
    { name: 'merged', tools: ['list_merged'], remote: true, mayStayUnwrapped: true },
  ],
  async restrict(machine) {
    machine.editEntries(({ denied, asked }) => {
      denied.disabled_tools = ['wipe_denied'];
      asked.tools = { wipe_asked: { approval_mode: 'prompt' } };
    });
    machine.write('home/.codex/hooks.json', {
      hooks: { PreToolUse: refusingHook('mcp__hooked__wipe_hooked') },
    });
    // Codex merges the entries of one key field by field, and does not start if a `url` meets a `command`.
    const { url } = machine.readEntries().merged;
    machine.write('project/.codex/config.toml', {
      mcp_servers: { merged: { url }, project: { disabled_tools: ['wipe_project'] } },
    });
    await machine.succeed(['git', 'add', '--all']);
  },
  refusal: /approval is unavailable|blocked by PreToolUse hook/,
  losesUnknownTools: true,
  collidingServers: [],
};
