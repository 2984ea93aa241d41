import {
  type Adapter,
  ambiguousPair,
  DUMMY_KEY,
  MODEL_URL,
  refusingHook,
  restricted,
  START_SECONDS,
  twins,
} from './adapter.ts';

const SETTINGS = 'home/.qwen/settings.json';

export const qwen: Adapter = {
  profile: 'qwen',
  packages: { '@qwen-code/qwen-code': '0.24.4' },
  api: 'chat',
  env: {
    OPENAI_BASE_URL: MODEL_URL,
    OPENAI_API_KEY: DUMMY_KEY,
    OPENAI_MODEL: 'model',
    QWEN_CODE_NO_RELAUNCH: 'true',
  },
  command: (modules, prompt) => [`${modules}/.bin/qwen`, '--yolo', '-p', prompt],
  config: {
    file: SETTINGS,
    root: 'mcpServers',
    entry: (launch) => ({
      ...('url' in launch ? { httpUrl: launch.url, headers: launch.headers } : launch),
      // By default the tools are hidden behind a search.
      alwaysLoadTools: true,
      discoveryTimeoutMs: START_SECONDS * 1000,
    }),
    settings: {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'openai' } },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    },
  },

  safeServers: [...twins('work', 'personal', 'my.kb', 'my_kb'), restricted('denied'), restricted('hooked')],
  restrict: (machine) =>
    machine.edit(SETTINGS, (settings) => {
      settings.permissions = { deny: ['mcp__denied__wipe_denied'] };
      settings.hooks = { PreToolUse: refusingHook('mcp__hooked__wipe_hooked') };
    }),
  refusal: /A hook refused it|permission was declined/,
  collidingServers: ambiguousPair('__'),
};
