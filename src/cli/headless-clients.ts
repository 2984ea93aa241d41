// How `judge --with` runs each client: with the user's own sign-in and model, but with no tools, servers or hooks,
// and leaving no transcript. Each runs in a folder of ours, so that no project's settings or notes apply.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { distinct } from '../base/collections.ts';
import { makeDir, replaceFile } from '../base/files.ts';
import { asArray, asObject, tryParseJson } from '../base/json.ts';
import { configuredServers } from '../configs/configured.ts';
import { currentMachine } from '../configs/discover.ts';
import { geminiFolder } from '../model/clients/gemini.ts';
import { findClient } from '../model/clients/index.ts';
import { privateFile } from '../store/paths.ts';
import { type ModelCommand, runModelCommand } from './model-command.ts';

const ROLE = 'You audit a log of tool calls, and answer in JSON.';

function write(folder: string, name: string, text: string): string {
  const file = join(folder, name);
  replaceFile(file, text);
  return file;
}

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
});

const CODEX_FEATURES_OFF =
  `hooks plugins apps shell_tool unified_exec view_image multi_agent multi_agent_v2 goals sleep_tool
  image_generation browser_use computer_use tool_suggest memories code_mode code_mode_only`.split(/\s+/);

/** These fields of Codex's list of models give a model tools, whatever the settings say. */
const CODEX_TOOL_FIELDS = {
  tool_mode: null,
  multi_agent_version: null,
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};
const LISTING_SECONDS = 60;

/** Returns the setting that has Codex use a copy of its list without those fields. A release that cannot list its models needs none. */
async function writeCodexModels(cwd: string): Promise<string[]> {
  const listing = { program: 'codex', argv: ['codex', 'debug', 'models'], cwd };
  const output = await runModelCommand(listing, '', LISTING_SECONDS).catch(() => '');
  const models = asArray(asObject(tryParseJson(output)).models).map((model) => ({
    ...asObject(model),
    ...CODEX_TOOL_FIELDS,
  }));
  if (models.length === 0) return [];
  return [`model_catalog_json=${JSON.stringify(write(cwd, 'models.json', JSON.stringify({ models })))}`];
}

async function codex(cwd: string): Promise<ModelCommand> {
  const instructions = write(cwd, 'role.md', ROLE);
  // Codex merges an override into the user's table of servers, so each server has to be turned off by name.
  const servers = distinct(configuredServers({ cwd, client: findClient('codex') }).map(({ name }) => name));
  const settings = [
    `mcp_servers={${servers.map((name) => `${JSON.stringify(name)}={enabled=false}`)}}`,
    `model_instructions_file=${JSON.stringify(instructions)}`,
    ...(await writeCodexModels(cwd)),
    ...CODEX_FEATURES_OFF.map((feature) => `features.${feature}=false`),
    'tools.update_plan.enabled=false',
    'tools.experimental_request_user_input.enabled=false',
    'skills.include_instructions=false',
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

function gemini(cwd: string): ModelCommand {
  write(cwd, '.gemini/settings.json', JSON.stringify(GEMINI_SETTINGS));
  return {
    program: 'gemini',
    argv: [
      ['gemini', '--extensions', 'none', '--allowed-mcp-server-names', 'mcp-attrib-allows-none'],
      ['--policy', write(cwd, 'policy.toml', GEMINI_POLICY), '--prompt', ROLE],
    ].flat(),
    cwd,
    // Gemini CLI reads a folder's settings only if it trusts the folder.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_SYSTEM_MD: write(cwd, 'role.md', ROLE) },
    cleanUp: () => removeGeminiChats(cwd),
  };
}

const CLIENTS = { claude, codex, gemini };

export type HeadlessClient = keyof typeof CLIENTS;
export const HEADLESS_CLIENTS = Object.keys(CLIENTS);

/** Writes the files that the client needs into a folder of the store, and returns its command. */
export async function prepareClient(client: HeadlessClient, store: string): Promise<ModelCommand> {
  const cwd = privateFile(store, 'mcp-attrib-judge');
  makeDir(cwd);
  return CLIENTS[client](cwd);
}
