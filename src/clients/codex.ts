import type { Client, Namer } from './client.ts';
import { sha1, shortening } from './naming.ts';

const LIMIT = 64;
const HASH_DIGITS = 12;

const uncutName: Namer = ({ name }, tool) => `mcp__${name}__${tool}`.replace(/\W/g, '_');
const hashed = (name: string, identity = name) =>
  `${name.slice(0, LIMIT - HASH_DIGITS - 1)}_${sha1(identity, HASH_DIGITS)}`;

export const codex: Client = {
  id: 'codex',
  title: 'Codex',
  announces: ['codex-mcp-client'],
  naming: {
    ...shortening(uncutName, LIMIT, hashed),
    nameOnClash: (server, tool) => hashed(uncutName(server, tool), `${server.name}\0${tool}`),
  },
  layout: {
    userFiles: ({ home, env }) => [`${env.CODEX_HOME || `${home}/.codex`}/config.toml`],
    projectFiles: ['.codex/config.toml'],
    root: 'mcp_servers',
    keys: { headers: 'http_headers' },
    bearer: { key: 'bearer_token_env_var', inherited: 'env_vars' },
  },
};
