import type { Client } from './client.ts';

const stem = (server: string) => `@${server}/`;

export const kiro: Client = {
  id: 'kiro',
  title: 'Kiro',
  announces: ['Q DEV CLI', 'Q-DEV-CLI'],
  // The form is from users' captures of its requests.
  naming: { toolName: ({ name }, tool) => `mcp_${name}_${tool}`.replaceAll('-', '_'), assumed: true },
  layout: {
    userFiles: ({ home }) => [`${home}/.kiro/settings/mcp.json`],
    projectFiles: ['.kiro/settings/mcp.json'],
    root: 'mcpServers',
    variables: ['${V}'],
    rules: [
      { at: 'hooks.preToolUse.*.matcher', restricts: true, stem },
      { at: 'tools', stem },
      { at: 'allowedTools', stem },
    ],
    ruleSearch: {
      user: ({ home }) => [`${home}/.kiro`],
      project: ['.kiro'],
      skip: ['extensions'],
    },
  },
};
