// Clashes that no prefix cures: two keys that a client makes one, and two tools of one server that it makes one.
import { listOf } from '../../base/wording.ts';
import { collisionsWithin, sharedNames, sharedNamespaces } from '../../model/collision.ts';
import type { Finding } from '../../model/finding.ts';
import { isWriteTool } from '../../model/writes.ts';
import { namesOf, type ScanInput, type ScannedServer } from './input.ts';
import { afterRenaming } from './prefixes.ts';

/** The groups of servers of which the client keeps only one, since their keys give one namespace. */
export const clashingKeys = ({ client: { naming }, servers }: ScanInput) =>
  naming.nameInSharedNamespace ? [] : sharedNamespaces(servers, naming);

export function clashingKeyFindings(input: ScanInput): Finding[] {
  const { title, naming } = input.client;
  const namespaceOf = (name: string) => naming.namespace?.({ name });
  const taken = new Set(input.servers.map(({ name }) => namespaceOf(name)));
  const freeKey = ({ name }: ScannedServer) => {
    const stem = name.replace(/[^\w-]/g, '_');
    let number = 2;
    while (taken.has(namespaceOf(stem + number))) number++;
    taken.add(namespaceOf(stem + number));
    return stem + number;
  };
  return clashingKeys(input).map((group) => {
    // A key that the client leaves as it is keeps its name, and so do the rules that name it.
    const keeper =
      group.find(({ fromPlugin }) => fromPlugin) ??
      group.find(({ name }) => namespaceOf(name)?.endsWith(name)) ??
      group[0];
    const renamed = group.filter((server) => server !== keeper);
    const shared = sharedNames(group, ({ tool }) => tool.name).map(({ claims }) =>
      claims.map(({ tool }) => tool),
    );
    const renames = renamed.map((server) => `Rename ${server.name} to "${freeKey(server)}"`).join('. ');
    return {
      kind: 'collision',
      severity: 'error',
      servers: namesOf(group),
      tools: namesOf(shared.flat()),
      message: `${title} turns the keys ${listOf(namesOf(group))} into one name, ${namespaceOf(keeper.name)}. One of the servers can then lose all its tools, whatever they are called, and a prefix does not help.`,
      fix: renames + afterRenaming(renamed, input),
      writes: shared.flat().some(isWriteTool),
    };
  });
}

export function ownClashFindings(input: ScanInput): Finding[] {
  const { title, naming } = input.client;
  // A shorter key leaves more of each tool's name before the cut.
  const shorterKey = (server: ScannedServer) => {
    const keys = [...server.name.slice(0, naming.limit)].map((_, cut, all) =>
      all.slice(0, all.length - cut).join(''),
    );
    return keys.find(
      (name) =>
        !input.servers.some((other) => other.name === name) &&
        collisionsWithin({ ...server, name }, naming).length === 0,
    );
  };
  return input.servers.flatMap((server) => {
    const clashes = collisionsWithin(server, naming);
    const key = clashes.length > 0 && !server.fromPlugin ? shorterKey(server) : undefined;
    return clashes.map(({ name, claims }): Finding => {
      const tools = namesOf(claims.map(({ tool }) => tool));
      return {
        kind: 'collision',
        severity: 'error',
        servers: [server.name],
        tools,
        message: `${title} turns ${listOf(tools)} on ${server.name} into one name, ${name}, so a call can reach the wrong tool.`,
        fix: key
          ? `Rename ${server.name} to "${key}"${afterRenaming([server], input)}`
          : "Filter out all but one of these tools in the client, or ask the server's author to rename one.",
        writes: claims.some(({ tool }) => isWriteTool(tool)),
      };
    });
  });
}
