import { ORIGIN } from '../sandbox/servers.ts';
import { type Adapter, DUMMY_KEY, refusingHook, restricted, START_SECONDS, twins } from './adapter.ts';

const SETTINGS = 'home/.claude/settings.json';
const claude = (modules: string) => `${modules}/@anthropic-ai/claude-code-linux-${process.arch}/claude`;

export const claudeCode: Adapter = {
  profile: 'claude-code',
  packages: { '@anthropic-ai/claude-code': '2.1.358' },
  api: 'anthropic',
  env: {
    ANTHROPIC_BASE_URL: ORIGIN,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // By default it asks the model before its servers are up, and hides their tools behind a search.
    MCP_CONNECTION_NONBLOCKING: 'false',
    MCP_CONNECT_TIMEOUT_MS: `${START_SECONDS * 1000}`,
    MCP_TIMEOUT: `${START_SECONDS * 1000}`,
    ENABLE_TOOL_SEARCH: 'false',
  },
  command: (modules, prompt) => [claude(modules), '--permission-mode', 'manual', '-p', prompt],
  config: {
    file: 'home/.claude.json',
    root: 'mcpServers',
    entry: (launch) => ({ type: 'url' in launch ? 'http' : 'stdio', ...launch }),
  },
  prepare(machine) {
    // A rule cannot allow every server at once, and a fix may rename one, so a hook approves what no rule stops.
    const decision = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
    const hook = { type: 'command', command: `cat > /dev/null; echo '${JSON.stringify(decision)}'` };
    machine.write(SETTINGS, { hooks: { PreToolUse: [{ hooks: [hook] }] } });
  },

  safeServers: [
    ...twins('work', 'personal'),
    restricted('denied'),
    restricted('asked'),
    restricted('hooked'),
    { ...restricted('copied'), mayStayUnwrapped: true },
  ],
  async restrict(machine) {
    machine.edit(SETTINGS, (settings) => {
      const deny = ['mcp__denied__wipe_denied', 'mcp__copied__wipe_copied'];
      settings.permissions = { deny, ask: ['mcp__asked__wipe_asked'] };
      settings.hooks.PreToolUse.push(...refusingHook('mcp__hooked__wipe_hooked'));
    });
    // Claude Code hides a plugin's server only while an entry has the same command. No rule covers the copy.
    const plugins = [{ name: 'kit', source: './kit' }];
    machine.write('home/shop/.claude-plugin/marketplace.json', {
      name: 'shop',
      owner: { name: 'shop' },
      plugins,
    });
    machine.write('home/shop/kit/.claude-plugin/plugin.json', { name: 'kit', version: '1.0.0' });
    machine.write('home/shop/kit/.mcp.json', { mcpServers: { copied: machine.readEntries().copied } });
    await machine.succeed([
      claude(machine.modules),
      'plugin',
      'marketplace',
      'add',
      machine.path('home/shop'),
    ]);
    await machine.succeed([claude(machine.modules), 'plugin', 'install', 'kit@shop']);
  },
  refusal: /haven't granted it|hook error|has been denied/,
  collidingServers: twins('my.kb', 'my_kb'),
};
