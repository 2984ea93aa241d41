import { asArray, asObject, type JsonObject } from '../record/json.ts';
import type { Client, Namer } from './client.ts';
import { shortening } from './naming.ts';

const uncutName: Namer = ({ name }, tool) =>
  `${name}_${tool}`.replace(/^(?:mcp_)?/, 'mcp_').replace(/[^\w.:-]/g, '_');
const stem = (name: string) => uncutName({ name }, '');
const restricts = ({ decision }: JsonObject) => decision !== 'allow';

export const gemini: Client = {
  id: 'gemini',
  title: 'Gemini CLI',
  announces: ['gemini-cli-mcp-client', 'gemini-cli'],
  naming: {
    ...shortening(uncutName, 63, (name) => `${name.slice(0, 30)}...${name.slice(-30)}`),
    settles: 'overwrites',
  },
  layout: {
    userFiles: ({ home, env }) => [`${env.GEMINI_CLI_HOME || home}/.gemini/settings.json`],
    projectFiles: ['.gemini/settings.json'],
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
    ruleFiles: ({ home, env }, project) =>
      [env.GEMINI_CLI_HOME || home, project].map((base) => `${base}/.gemini/policies/*.toml`),
  },
};
