import { asObject } from '../../base/json.ts';
import type { Client, Machine, NamedServer, Namer } from './client.ts';
import { basics } from './environment.ts';
import { matcherGroup } from './hook-items.ts';
import { sha1 } from './naming.ts';

const LIMIT = 128;
const SEPARATOR = '__';
const HASH_DIGITS = 12;

const clean = (text: string) => text.replace(/\W/gu, '_');
const namespace = ({ name }: NamedServer) => clean(name).replace(/^(?:mcp__)?/, 'mcp__');
const serverHash = ({ name }: NamedServer) => `_${sha1(`${name}\0${name}\0`, HASH_DIGITS)}`;
const toolHash = ({ name }: NamedServer, tool: string) =>
  `_${sha1(`${name}\0${name}\0\0${tool}\0${tool}`, HASH_DIGITS)}`;

/** A name that is too long ends in a hash. The tool's part is cut first, and the namespace only if it must be. */
function fitted(space: string, callable: string, server: NamedServer, tool: string): string {
  const whole = space + SEPARATOR + callable;
  if (whole.length <= LIMIT) return whole;
  const hash = toolHash(server, tool);
  const room = LIMIT - SEPARATOR.length - hash.length;
  return space.slice(0, room) + SEPARATOR + callable.slice(0, Math.max(0, room - space.length)) + hash;
}

const toolName: Namer = (server, tool) => fitted(namespace(server), clean(tool), server, tool);

export const codexFolder = ({ home, env }: Machine) => env.CODEX_HOME || `${home}/.codex`;

export const codex: Client = {
  id: 'codex',
  title: 'Codex',
  announces: ['codex-mcp-client'],
  // Older versions named a tool SERVER__TOOL.
  loggedNames: { hasSeparator: true },
  naming: {
    toolName,
    uncutName: (server, tool) => namespace(server) + SEPARATOR + clean(tool),
    limit: LIMIT,
    namespace,
    nameInSharedNamespace: (server, tool) =>
      fitted(namespace(server) + serverHash(server), clean(tool), server, tool),
    nameOnClash: (server, tool) =>
      fitted(namespace(server), clean(tool) + toolHash(server, tool), server, tool),
  },
  inherits: basics('LANG LC_ALL TMPDIR TZ __CF_USER_TEXT_ENCODING TMP PROGRAMDATA USERDOMAIN'),
  hooks: {
    file: (machine) => `${codexFolder(machine)}/hooks.json`,
    traces: (machine) => [codexFolder(machine)],
    settings: {
      events: ['PreToolUse', 'PostToolUse'],
      item: (command) => matcherGroup('^mcp__.*', command),
      switchedOff: ({ features }) =>
        ['hooks', 'codex_hooks'].flatMap((key) =>
          asObject(features)[key] === false ? `features.${key} = false` : [],
        )[0],
    },
    asks: false,
    trustStep:
      'Start `codex` in a terminal, and trust the hooks when it asks. You can also do that under /hooks.',
  },
  layout: {
    userFiles: (machine) => ['*.config.toml', 'config.toml'].map((file) => `${codexFolder(machine)}/${file}`),
    projectFiles: ['.codex/config.toml'],
    profileFile: /([^/\\]+)\.config\.toml$/,
    merges: true,
    refuses: {
      local: ['url', 'bearer_token_env_var', 'http_headers', 'env_http_headers'],
      remote: ['args', 'env', 'env_vars', 'cwd'],
    },
    root: 'mcp_servers',
    keys: { headers: 'http_headers' },
    bearer: { key: 'bearer_token_env_var', inherited: 'env_vars' },
    ruleSearch: {
      user: (machine) => [codexFolder(machine), `${machine.home}/.agents`, '/etc/codex'],
      project: ['.codex', '.agents', 'AGENTS.md'],
      skip: ['packages', 'vendor_imports'],
    },
  },
};
