// How `judge --with` runs each client: with the user's own sign-in and model, but with no tools, servers or hooks,
// and leaving no transcript. Each runs in an empty folder, so that no project's settings or notes apply.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeDir, replaceFile } from '../base/files.ts';
import { configuredServers } from '../configs/configured.ts';
import { currentMachine } from '../configs/discover.ts';
import { geminiFolder } from '../model/clients/gemini.ts';
import type { ModelCommand } from './model-command.ts';

const ROLE = 'You audit a log of tool calls, and answer in JSON.';

const claude = (cwd: string): ModelCommand => ({
  program: 'claude',
  argv: [
    ['claude', '--print', '--no-session-persistence', '--system-prompt', ROLE],
    ['--tools', '', '--strict-mcp-config', '--disable-slash-commands'],
    ['--settings', JSON.stringify({ disableAllHooks: true })],
  ].flat(),
  cwd,
  // A variable does no harm in a release that lacks the mode, where its flag would be refused.
  env: { CLAUDE_CODE_SAFE_MODE: '1' },
  prepare: () => makeDir(cwd),
});

const CODEX_FEATURES_OFF =
  `hooks plugins apps shell_tool unified_exec view_image multi_agent multi_agent_v2 goals sleep_tool
  image_generation browser_use computer_use tool_suggest memories code_mode code_mode_only`.split(/\s+/);

function codex(cwd: string): ModelCommand {
  makeDir(cwd);
  // Codex merges an override into the user's table of servers, so each server has to be turned off by name.
  const servers = configuredServers({ cwd }).filter(({ client }) => client === 'codex');
  const settings = [
    `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`)}}`,
    ...CODEX_FEATURES_OFF.map((feature) => `features.${feature}=false`),
    'web_search="disabled"',
    'notify=[]',
    'project_doc_max_bytes=0',
  ];
  const flags = ['--ephemeral', '--skip-git-repo-check', '--sandbox', 'read-only', '--color', 'never'];
  return {
    program: 'codex',
    argv: ['codex', 'exec', ...flags, ...settings.flatMap((one) => ['-c', one]), '-'],
    cwd,
  };
}

const GEMINI_SETTINGS = {
  tools: { core: [] },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  context: { fileName: 'none.md' },
};
const GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n';

/** Gemini CLI cannot be told to save no chat, so those of our folder are removed. */
function removeGeminiChats(cwd: string): void {
  const projects = join(geminiFolder(currentMachine()), 'tmp');
  for (const name of existsSync(projects) ? readdirSync(projects) : []) {
    const marker = join(projects, name, '.project_root');
    if (existsSync(marker) && readFileSync(marker, 'utf8').trim().toLowerCase() === cwd.toLowerCase())
      rmSync(join(projects, name, 'chats'), { recursive: true, force: true });
  }
}

const gemini = (cwd: string): ModelCommand => ({
  program: 'gemini',
  argv: [
    ['gemini', '--extensions', 'none', '--allowed-mcp-server-names', 'mcp-attrib-allows-none'],
    ['--policy', join(cwd, 'policy.toml'), '--prompt', ROLE],
  ].flat(),
  cwd,
  // Gemini CLI reads a folder's settings only if it trusts the folder.
  env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  prepare() {
    replaceFile(join(cwd, '.gemini', 'settings.json'), JSON.stringify(GEMINI_SETTINGS));
    replaceFile(join(cwd, 'policy.toml'), GEMINI_POLICY);
  },
  cleanUp: () => removeGeminiChats(cwd),
});

export const HEADLESS_CLIENTS = { claude, codex, gemini };
