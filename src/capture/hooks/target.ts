// Finds the server and the tool that an event is about, from as much as its client tells.
import { loadCatalog } from '../../store/catalogs.ts';
import { loose, NameResolver, type PartialServer, type Resolved, UNRESOLVED } from '../transcripts/names.ts';
import type { HookEvent } from './adapter.ts';
import { type HookedServer, launchKey, type Scope } from './servers.ts';

// A client that shortens a tool's name leaves at least this much of the server's key in it.
const KEPT_OF_KEY = 12;
const OUR_WRAPPER = / wrap --name (\S+)/;

/** For a bare tool name: the servers that have the event's URL or command, or else all that could have the tool. */
function resolveBare(
  tool: string,
  launch: string[],
  servers: (HookedServer & PartialServer)[],
  client: string,
) {
  const [command, key] = [launch.join(' '), launchKey(launch)];
  const named = OUR_WRAPPER.exec(command)?.[1] ?? command;
  const launched = servers.filter((server) => server.launch === key || server.name === named);
  const names = new NameResolver(servers, client);
  const readings = (launched.length > 0 ? launched : servers).flatMap(({ name, tools }) => {
    const to = names.resolve({ server: name, tool });
    return to && (launched.length === 1 || !tools || to.definition) ? to : [];
  });
  // A server that no config shows, such as a plugin's, may have the tool too.
  const [only, second] = readings;
  if (only && !second && (launched.length > 0 || (only.definition && launch.length === 0))) return only;
  return { server: UNRESOLVED, tool, candidates: readings.map(({ server }) => server).sort() };
}

/** Undefined if it is no MCP tool. */
export function findTarget(
  { store, client }: Scope,
  { name, launch = [], servers: reported = [] }: HookEvent,
  configured: HookedServer[],
): Resolved | undefined {
  const isNew = (server: string) => !configured.some(({ name }) => name === server);
  const servers: HookedServer[] = [
    ...configured,
    ...[...reported, name.server ?? []]
      .flat()
      .filter(isNew)
      .map((name) => ({ name })),
  ];
  // Catalogs are large, so only those of the servers that could be meant are read.
  const spelling = loose(name.server ?? name.exposed ?? '');
  const withTools = servers.map((server) => {
    const mayBeMeant = !spelling || spelling.includes(loose(server.name).slice(0, KEPT_OF_KEY));
    return { ...server, tools: mayBeMeant ? loadCatalog(store, server.catalog) : undefined };
  });
  if (!spelling && name.tool) return resolveBare(name.tool, launch, withTools, client);
  return new NameResolver(withTools, client).resolve(name);
}
