// Agents that are configured in code: only their naming is known here.
import type { Client, Namer, Naming } from './client.ts';
import { API_LIMIT, FLAT, safe, sha1, shortening } from './naming.ts';

const profile = (id: string, title: string, naming: Naming, announces: string[] = []): Client => ({
  id,
  title,
  announces,
  naming,
});

const trimmed = (text: string) => safe(text).replace(/^[_-]+|(?<![_-])[_-]+$/g, '');
const withServer: Namer = ({ name }, tool) => `mcp_${trimmed(name)}__${trimmed(tool)}`;
const joined: Namer = ({ name }, tool) => `${name}_${tool}`;
const hashed = (name: string, identity = name) => `${name.slice(0, 55)}_${sha1(identity, 8)}`;

export const flat = profile('flat', 'a client that shows bare tool names', FLAT, ['flat-host']);

/** Stands in for a client that has no profile. Bare names are the worst case, and only a guess. */
export const unknownClient = profile('flat', 'an unknown client', { ...FLAT, assumed: true });

export const frameworks = [
  profile('openai-agents', 'OpenAI Agents', { ...FLAT, settles: 'refuses' }),
  profile('openai-agents-prefixed', 'OpenAI Agents with server names', {
    ...shortening(withServer, API_LIMIT, hashed),
    nameOnClash: (server, tool) => hashed(withServer(server, tool), `${server.name}\0${tool}`),
  }),
  profile('langchain', 'LangChain', { ...FLAT, settles: 'overwrites' }),
  profile('langchain-prefixed', 'LangChain with tool_name_prefix', {
    toolName: joined,
    limit: API_LIMIT,
    settles: 'overwrites',
  }),
  profile('langchain-js', 'LangChain.js', { toolName: joined, limit: API_LIMIT, settles: 'refuses' }, [
    '@langchain/mcp-adapters',
  ]),
  profile('vercel-ai', 'the Vercel AI SDK', { ...FLAT, settles: 'overwrites' }, ['ai-sdk-mcp-client']),
  // The model gives server and tool as two fields. The quotes keep any two pairs apart.
  profile('hosted-api', 'a hosted connector', {
    toolName: ({ name }, tool) => `${JSON.stringify(name)}.${tool}`,
  }),
];
