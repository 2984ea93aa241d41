import type { Client, Machine, Namer } from './client.ts';
import { everything } from './environment.ts';
import { gemini } from './gemini.ts';
import { disableAllHooks, matcherGroup, systemSettingsFile } from './hook-items.ts';
import { safe } from './naming.ts';

const LIMIT = 63;
const HASH_DIGITS = 7;

/** 32-bit FNV-1a over UTF-16 code units, in base 36. */
function fnv1a(text: string): string {
  const hash = text
    .split('')
    .reduce((sum, unit) => Math.imul(sum ^ unit.charCodeAt(0), 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(36).padStart(HASH_DIGITS, '0');
}

const stem = (server: string) => `mcp__${server}__`;
const uncutName: Namer = ({ name }, tool) => stem(name) + tool;

const toolName: Namer = (server, tool) => {
  const raw = uncutName(server, tool);
  const clean = safe(raw);
  return clean === raw && raw.length <= LIMIT
    ? raw
    : `${clean.slice(0, LIMIT - HASH_DIGITS - 1)}_${fnv1a(raw)}`;
};

/** On Windows it hands a hook to cmd.exe in a way that breaks quotes. */
const shellFor = (command: string) =>
  process.platform === 'win32' && /["']/.test(command) ? { shell: 'powershell' } : undefined;

export const qwenFolder = ({ home, env }: Machine) => env.QWEN_HOME || `${home}/.qwen`;

export const qwen: Client = {
  id: 'qwen',
  title: 'Qwen Code',
  // It ends the name with the key of the server that it is talking to.
  announces: ['qwen-cli-mcp-client', 'qwen-cli-mcp-client-*'],
  naming: { toolName, uncutName, limit: LIMIT },
  inherits: everything,
  hooks: {
    file: (machine) => `${qwenFolder(machine)}/settings.json`,
    traces: (machine) => [qwenFolder(machine)],
    settings: {
      events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
      item: (command) => matcherGroup('^mcp__.*', command, shellFor(command)),
      switchedOff: disableAllHooks,
      otherFiles: (machine) => [
        machine.env.QWEN_CODE_SYSTEM_SETTINGS_PATH || systemSettingsFile(machine, 'qwen-code', 'QwenCode'),
      ],
    },
    // No run has shown that it asks.
    asks: false,
  },
  layout: {
    userFiles: (machine) => [`${qwenFolder(machine)}/settings.json`],
    projectFiles: ['.qwen/settings.json', '.mcp.json'],
    root: 'mcpServers',
    variables: ['$V', '${V}'],
    switchesOff: gemini.layout?.switchesOff,
    rules: [
      { at: 'permissions.deny', restricts: true, stem },
      { at: 'permissions.ask', restricts: true, stem },
      { at: 'tools.exclude', restricts: true, stem },
      { at: 'hooks.PreToolUse.*.matcher', restricts: true, stem },
      { at: 'permissions.allow', stem },
      { at: 'tools.allowed', stem },
    ],
    ruleSearch: {
      user: (machine) => [qwenFolder(machine), '/etc/qwen-code'],
      project: ['.qwen', 'QWEN.md'],
      bareNames: true,
    },
  },
};
