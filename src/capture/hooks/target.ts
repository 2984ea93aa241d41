// Finds the server and the tool that an event is about, from as much as its client tells.
import { distinct } from '../../base/collections.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { readRules } from '../../store/rules-file.ts';
import { loose, NameResolver, type PartialServer, type Resolved, UNRESOLVED } from '../transcripts/names.ts';
import type { HookEvent } from './adapter.ts';
import { type HookedServer, launchKey, type Scope } from './server.ts';

// A client that shortens a tool's name leaves at least this much of the server's key in it.
const KEPT_OF_KEY = 12;
// The client joins the words of a command with spaces, and a server's name may have some too.
const OUR_WRAPPER = / wrap --name ["']?(.+?)["']?(?= --|$)/;

type ServerWithTools = HookedServer & PartialServer;

/** For a tool's name alone, the server is the one that has the event's URL or command, or else that has the tool. */
function resolveBare(tool: string, launch: string[], servers: ServerWithTools[], client: string): Resolved {
  const [command, key] = [launch.join(' '), launchKey(launch)];
  const named = OUR_WRAPPER.exec(command)?.[1] ?? command;
  const launched = servers.filter(
    (server) => server.launch === key || [server.name, server.wrappedAs].includes(named),
  );
  const names = new NameResolver(servers, client);
  const readingsOn = (among: ServerWithTools[]) =>
    among.flatMap(({ name }) => names.resolve({ server: name, tool }) ?? []);
  const listing = readingsOn(launched.length > 0 ? launched : servers).filter(({ definition }) => definition);
  const unlisted = readingsOn(launched.filter(({ tools }) => !tools || launched.length === 1));
  const candidates = distinct([...listing, ...unlisted].map(({ server }) => server)).sort();
  const [only] = candidates.length === 1 ? [...listing, ...unlisted] : [];
  return only ?? { server: UNRESOLVED, tool, candidates };
}

function readRuledServers(store: string): string[] {
  try {
    return readRules(store).map(({ server }) => server);
  } catch {
    // The guard reports the fault.
    return [];
  }
}

/** Undefined if it is no MCP tool. */
export function findTarget(
  { store, client }: Scope,
  { name, launch = [], servers: reported = [] }: HookEvent,
  configured: HookedServer[],
): Resolved | undefined {
  const isNew = (server: string) => !configured.some(({ name }) => name === server);
  // A rule must hold for its server even if no config shows that server, and the client has changed its name.
  const ruled = name.server || !name.exposed ? [] : readRuledServers(store);
  const named = distinct([...reported, ...ruled, name.server ?? []].flat());
  const servers: HookedServer[] = [...configured, ...named.filter(isNew).map((name) => ({ name }))];
  // Catalogs are large, so only those of the servers that could be meant are read.
  const spelling = loose(name.server ?? name.exposed ?? '');
  const withTools = servers.map((server) => {
    const mayBeMeant = !spelling || spelling.includes(loose(server.name).slice(0, KEPT_OF_KEY));
    return { ...server, tools: mayBeMeant ? loadCatalog(store, server.catalog) : undefined };
  });
  if (!spelling && name.tool) return resolveBare(name.tool, launch, withTools, client);
  return new NameResolver(withTools, client).resolve(name);
}
