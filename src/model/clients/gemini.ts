import { asArray, asObject, type JsonObject } from '../../base/json.ts';
import type { Client, Machine, Namer } from './client.ts';
import { matcherGroup, neverFailing, systemSettingsFile } from './hook-items.ts';
import { shortening } from './naming.ts';

const uncutName: Namer = ({ name }, tool) =>
  `${name}_${tool}`.replace(/^(?:mcp_)?/, 'mcp_').replace(/[^\w.:-]/g, '_');
const stem = (name: string) => uncutName({ name }, '');
const restricts = ({ decision }: JsonObject) => decision !== 'allow';

const SECRET_NAME =
  /TOKEN|SECRET|PASSW(?:OR)?D|KEY|AUTH|CRED(?:ENTIAL|S)|PRIVATE|CERT|^(?:(?:AZURE_)?CLIENT_ID|AZURE_TENANT_ID|DB_URI|DATABASE_URL|CONNECTION_STRING|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID|AWS_DEFAULT_REGION|GOOGLE_CLOUD_(?:PROJECT|ACCOUNT)|FIREBASE_PROJECT_ID)$/i;
const SECRET_VALUE =
  /-----BEGIN |:\/\/[^:\s]{1,1024}:[^@\s]{1,1024}@|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test)_\w{24}|AIzaSy|AKIA[A-Z\d]{16}|eyJ[\w-]{1,1024}\.|xox[abpr]-/;

export const geminiFolder = ({ home, env }: Machine) => `${env.GEMINI_CLI_HOME || home}/.gemini`;

export const gemini: Client = {
  id: 'gemini',
  title: 'Gemini CLI',
  announces: ['gemini-cli-mcp-client', 'gemini-cli'],
  // Older versions named a tool SERVER__TOOL.
  loggedNames: { hasSeparator: true },
  naming: {
    ...shortening(uncutName, 63, (name) => `${name.slice(0, 30)}...${name.slice(-30)}`),
    settles: 'overwrites',
  },
  inherits: (name, value) => !SECRET_NAME.test(name) && !SECRET_VALUE.test(value),
  hooks: {
    file: (machine) => `${geminiFolder(machine)}/settings.json`,
    traces: (machine) => [geminiFolder(machine)],
    settings: {
      events: ['BeforeTool', 'AfterTool'],
      item: (command) => matcherGroup('^mcp_.*', neverFailing(command)),
      switchedOff({ hooksConfig }) {
        const { enabled, disabled } = asObject(hooksConfig);
        if (enabled === false) return '"hooksConfig": { "enabled": false }';
        const isOurs = asArray(disabled).some((command) => / hook --client gemini\b/.test(`${command}`));
        return isOurs ? 'its command from "hooksConfig.disabled"' : undefined;
      },
      otherFiles: (machine) => [
        machine.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || systemSettingsFile(machine, 'gemini-cli', 'GeminiCli'),
      ],
    },
    // It runs the call on a server that has `trust` or was allowed for the session, and headless it waits for ever.
    // A hook can see only the first of those.
    asks: false,
  },
  layout: {
    userFiles: (machine) => [`${geminiFolder(machine)}/settings.json`],
    projectFiles: ['.gemini/settings.json'],
    mergesPlugins: true,
    root: 'mcpServers',
    variables: ['$V', '${V}'],
    switchesOff(config, server) {
      const { allowed, excluded } = asObject(config.mcp);
      return asArray(excluded).includes(server) || (Array.isArray(allowed) && !allowed.includes(server));
    },
    rules: [
      { at: 'tools.exclude', restricts: true, stem },
      { at: 'tools.allowed', stem },
      { at: 'rule.*.toolName', restricts: true, stem, where: restricts },
      {
        at: 'rule.*.toolName',
        restricts: true,
        stem: () => '',
        where: (rule, server) => restricts(rule) && [server, '*'].includes(`${rule.mcpName}`),
      },
    ],
    ruleSearch: {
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
  },
};
