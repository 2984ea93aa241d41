// Cline, Qwen Code and Codex add a hash of the true name to one that they had to change. Naming each
// possible server and tool in the client's way, and comparing, tells which of them it stands for.
import type { NamedServer, Namer, Naming } from '../clients/client.ts';

const HASH = /_(?:[\da-f]{12}|[\da-f]{8}|[\da-z]{7})(?=__|$)/g;
const MAX_NAME_LENGTH = 128;
// What a `_` in a changed key has most likely replaced.
const REPLACED = ['_', '-', '.', ' '];

const namersOf = ({ toolName, nameOnClash, nameInSharedNamespace }: Naming): Namer[] =>
  [toolName, nameOnClash, nameInSharedNamespace].filter((namer) => namer !== undefined);

/** The ways to read a name as a server and a tool, at each `__`. */
function splitsOf(name: string): [server: string, tool: string][] {
  const rest = name.replace(/^mcp__/, '');
  return [...rest.matchAll(/__/g)].map(({ index }) => [rest.slice(0, index), rest.slice(index + 2)]);
}

/** The server and tool behind a hashed name. The server is one of `servers`, or else a new one with only its key. */
export function unhash<Server extends NamedServer>(
  name: string,
  naming: Naming,
  servers: Server[],
): { server: Server | NamedServer; tool: string } | undefined {
  const plain = name.replace(HASH, '');
  if (plain === name || name.length > MAX_NAME_LENGTH) return undefined;
  const namers = namersOf(naming);
  for (const [key, spelt] of splitsOf(plain)) {
    const guessed = REPLACED.map((mark) => ({ name: key.replaceAll('_', mark) }));
    for (const server of [...servers, ...guessed]) {
      const tools = REPLACED.map((mark) => spelt.replaceAll('_', mark));
      const tool = tools.find((tool) => namers.some((namer) => namer(server, tool) === name));
      if (tool) return { server, tool };
    }
  }
  return undefined;
}

/** What is left of a name that was cut to make room for its hash. */
export const headOfCut = (name: string, { limit }: Naming) =>
  name.length === limit && name.search(HASH) !== -1 ? name.replace(HASH, '') : undefined;
