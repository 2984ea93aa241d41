import type { Client } from './client.ts';
import { dotConfig } from './folders.ts';
import { safe } from './naming.ts';

const stem = (server: string) => `mcp__${safe(server)}__`;

/** Now called Devin Desktop. Its older agent, Cascade, keeps the files under `.codeium`. */
export const windsurf: Client = {
  id: 'windsurf',
  title: 'Windsurf',
  announces: ['Windsurf', 'windsurf-client'],
  // This is how Devin's rules name a tool. Cascade seems to number its servers instead, as in `mcp0_search`.
  naming: { toolName: ({ name }, tool) => stem(name) + tool, assumed: true },
  layout: {
    userFiles: (machine) => [
      `${dotConfig(machine)}/devin/mcp_config.json`,
      `${machine.home}/.codeium/windsurf/mcp_config.json`,
      `${machine.home}/.codeium/mcp_config.json`,
    ],
    projectFiles: ['.devin/mcp_config.json'],
    profileFile: /^(.*)[/\\]mcp_config\.json$/,
    root: 'mcpServers',
    keys: { url: 'serverUrl' },
    variables: ['${env:V}'],
    rules: [
      { at: 'permissions.deny', restricts: true, stem },
      { at: 'permissions.ask', restricts: true, stem },
      { at: 'permissions.allow', stem },
    ],
    ruleSearch: {
      user: (machine) => [
        `${machine.home}/.codeium/*.json`,
        `${machine.home}/.codeium/windsurf/*.json`,
        `${dotConfig(machine)}/devin`,
      ],
      project: ['.windsurf', '.devin'],
      bareNames: true,
    },
  },
};
