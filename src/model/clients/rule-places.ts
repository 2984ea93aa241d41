// Where each client keeps files that may name a tool, and how they spell its name. A prefix renames a server's
// tools, so all of these are searched first. The wrapper does not load this file.
import { claudeFolder } from './claude-code.ts';
import type { Machine } from './client.ts';
import { clineDataFolder } from './cline.ts';
import { codexFolder } from './codex.ts';
import { continueFolder } from './continue.ts';
import { copilotFolder } from './copilot-cli.ts';
import { vscodeFolders } from './folders.ts';
import { geminiFolder } from './gemini.ts';
import { qwenFolder } from './qwen.ts';

export interface RulePlaces {
  /** Folders and files, searched with all that is in them. Any part of a path may hold a `*`. */
  user(machine: Machine): string[];
  /** The same, relative to a project. */
  project: string[];
  /** Members of those folders that hold other programs' code, and no rules. */
  skip?: string[];
  /** JSON files whose keys are the projects that the client has been run in. */
  projectLists?(machine: Machine): string[];
  /** What may come before a tool's name in a rule, besides what the model sees there. */
  stems?(server: string): string[];
  /** A rule may name a tool without its server. */
  bareNames?: boolean;
  /** Tools that the client itself withholds from any server in some modes, by their bare names. */
  withheld?: string[];
}

const configFolder = ({ home, env }: Machine) => env.XDG_CONFIG_HOME || `${home}/.config`;

const inEditors = (machine: Machine, ...paths: string[]) =>
  vscodeFolders(machine).flatMap((folder) => paths.map((path) => `${folder}/${path}`));

const GITHUB = ['agents', 'chatmodes', 'hooks', 'instructions', 'prompts', 'skills', 'copilot*'].map(
  (name) => `.github/${name}`,
);

const CONTINUE: RulePlaces = {
  user: (machine) => [continueFolder(machine)],
  project: ['.continue'],
  skip: ['index', 'dev_data', 'types', '.utils'],
  bareNames: true,
};

/** By profile id. */
export const RULE_PLACES: Record<string, RulePlaces | undefined> = {
  'claude-code': {
    user: (machine) => [
      claudeFolder(machine),
      `${claudeFolder(machine)}/plugins/cache/*/*/*/hooks`,
      `${claudeFolder(machine)}/plugins/cache/*/*/*/agents`,
    ],
    project: ['.claude', 'CLAUDE.md', 'CLAUDE.local.md'],
    skip: ['plugins', 'local', 'ide', 'chrome'],
  },
  codex: {
    user: (machine) => [codexFolder(machine), `${machine.home}/.agents`, '/etc/codex'],
    project: ['.codex', '.agents', 'AGENTS.md'],
    skip: ['packages', 'vendor_imports'],
  },
  gemini: {
    user: (machine) => [geminiFolder(machine), '/etc/gemini-cli'],
    project: ['.gemini', 'GEMINI.md'],
    skip: ['antigravity', 'antigravity-browser-profile'],
    projectLists: (machine) =>
      ['projects', 'trustedFolders'].map((name) => `${geminiFolder(machine)}/${name}.json`),
    stems: (server) => [`${server}__`],
    bareNames: true,
    // What its bundled policies deny when nobody can be asked.
    withheld: ['write_file', 'replace', 'run_shell_command', 'web_fetch', 'activate_skill', 'ask_user'],
  },
  qwen: {
    user: (machine) => [qwenFolder(machine), '/etc/qwen-code'],
    project: ['.qwen', 'QWEN.md'],
    bareNames: true,
  },
  opencode: {
    user: (machine) => [
      `${configFolder(machine)}/opencode`,
      `${machine.home}/.opencode`,
      ...[machine.env.OPENCODE_CONFIG, machine.env.OPENCODE_CONFIG_DIR].flatMap((path) => path || []),
    ],
    project: ['.opencode', 'opencode.json*', 'AGENTS.md'],
  },
  'copilot-cli': {
    user: (machine) => [copilotFolder(machine)],
    project: GITHUB,
    skip: ['pkg'],
    stems: (server) => [`${server}/`],
    bareNames: true,
  },
  vscode: {
    user: (machine) => [
      ...inEditors(machine, 'settings.json', 'prompts', 'profiles/*/settings.json', 'profiles/*/prompts'),
      `${copilotFolder(machine)}/hooks`,
      `${copilotFolder(machine)}/agents`,
    ],
    project: ['.vscode', ...GITHUB],
    stems: (server) => [`${server}/`],
    bareNames: true,
  },
  cursor: {
    user: ({ home }) => [`${home}/.cursor`],
    project: ['.cursor', '.cursorrules', 'AGENTS.md'],
    skip: ['extensions'],
    bareNames: true,
  },
  cline: {
    user: (machine) => [
      ...['.cline', 'Documents/Cline/Hooks', 'Documents/Cline/Rules'].map(
        (path) => `${machine.home}/${path}`,
      ),
      `${clineDataFolder(machine)}/settings`,
      ...inEditors(machine, 'globalStorage/saoudrizwan.claude-dev/settings'),
    ],
    project: ['.cline', '.clinerules'],
    skip: ['data'],
  },
  roo: {
    user: (machine) => [
      `${machine.home}/.roo`,
      ...inEditors(machine, 'globalStorage/rooveterinaryinc.roo-cline/settings'),
    ],
    project: ['.roo', '.roomodes', '.roorules'],
  },
  windsurf: {
    user: (machine) => [
      `${machine.home}/.codeium/*.json`,
      `${machine.home}/.codeium/windsurf/*.json`,
      `${machine.platform === 'win32' ? machine.appData : configFolder(machine)}/devin`,
    ],
    project: ['.windsurf', '.devin'],
    bareNames: true,
  },
  kiro: {
    user: ({ home }) => [`${home}/.kiro`],
    project: ['.kiro'],
    skip: ['extensions'],
  },
  goose: {
    user: (machine) => [`${configFolder(machine)}/goose`, `${machine.appData}/Block/goose/config`],
    project: ['.goose', '.goosehints'],
  },
  zed: { user: () => [], project: ['.zed'] },
  continue: CONTINUE,
  'continue-cli': CONTINUE,
};
