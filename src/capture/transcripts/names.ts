// From a tool's name as a transcript spells it to the user's config key and the server's own name for it.

import { Cache, memoizeByName } from '../../base/cache.ts';
import type { Tool } from '../../model/catalog.ts';
import type { LoggedNames, NamedServer, Namer, Naming } from '../../model/clients/client.ts';
import { clients, findClient, namingOf } from '../../model/clients/index.ts';
import { safe } from '../../model/clients/naming.ts';
import { SERVER_CHARACTERS } from '../../model/clients/vscode.ts';
import { finalName } from '../../model/collision.ts';
import type { Server } from '../../model/server.ts';
import type { RawToolName } from './format.ts';

// The hashes that clients add to a name that they changed or cut.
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
function unhash(
  name: string,
  naming: Naming,
  servers: NamedServer[],
): { server: NamedServer; tool: string } | undefined {
  const plain = name.replace(HASH, '');
  if (plain === name || name.length > MAX_NAME_LENGTH) return undefined;
  const namers = namersOf(naming);
  // The end of a key such as `docs.example` only looks like a hash.
  const isHashed = (server: NamedServer) =>
    name.match(HASH)?.some((hash) => !safe(server.name).includes(hash));
  for (const [key, logged] of splitsOf(plain)) {
    const guessed = REPLACED.map((mark) => ({ name: key.replaceAll('_', mark) }));
    for (const server of [...servers, ...guessed].filter(isHashed)) {
      const tools = REPLACED.map((mark) => logged.replaceAll('_', mark));
      const tool = tools.find((tool) => namers.some((namer) => namer(server, tool) === name));
      if (tool) return { server, tool };
    }
  }
  return undefined;
}

/** What is left of a name that was cut to make room for its hash. */
const headOfCut = (name: string, { limit }: Naming) =>
  name.length === limit && name.search(HASH) !== -1 ? name.replace(HASH, '') : undefined;

export const UNRESOLVED = '(unresolved)';
export const NO_TOOL = '(not logged)';

// Naming a tool of this name shows what a client puts before the names of a server's tools.
const PROBE = 'probe';

/** A server of which only the key may be known. */
export type PartialServer = Pick<Server, 'name'> & Partial<Server>;

export interface Resolved {
  server: string;
  tool: string;
  /** Our prefix, where the name had it. */
  prefix?: string;
  /** The server is one that we know, and not only a spelling. */
  known?: boolean;
  candidates?: string[];
  /** The tool as its server's catalog has it. */
  definition?: Tool;
}

interface Stem {
  /** What the names of the server's tools start with. */
  text: string;
  server: PartialServer;
}

const isKey = (logged: string, key: string) => logged === key;
const isSanitisedKey = (logged: string, key: string) => logged === safe(key);

export const loose = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, '_');

/** A tool of a known server, less our prefix. */
function onServer({ name, prefix, tools }: PartialServer, tool: string): Resolved {
  const find = (wanted: string) => tools?.find((listed) => listed.name === wanted);
  const bare = prefix && tool.startsWith(prefix) ? tool.slice(prefix.length) : '';
  // A server's own names may start like our prefix, which a call from before the prefix did not have.
  const isOurs = bare !== '' && (find(bare) || !find(tool));
  const own = isOurs ? { tool: bare, prefix } : { tool };
  return { server: name, known: true, ...own, definition: find(own.tool) };
}

/** The one reading of a name, or else the servers that it could mean. */
function among(readings: Resolved[], logged: string): Resolved | undefined {
  const [first] = readings;
  const candidates = [...new Set(readings.map(({ server }) => server))].sort();
  return first && candidates.length > 1 ? { server: logged, tool: first.tool, candidates } : first;
}

function longest(stems: Stem[], name: string): Stem[] {
  const matches = stems.filter(({ text }) => name.length > text.length && name.startsWith(text));
  const length = matches.reduce((most, { text }) => Math.max(most, text.length), 0);
  return matches.filter(({ text }) => text.length === length);
}

export class NameResolver {
  private readonly naming: Naming;
  private readonly loggedNames: LoggedNames;
  private readonly stems: Stem[] = [];
  private readonly tools = new Map<string, Resolved[]>();
  /** Each conversation lists the same names again. */
  private readonly resolveExposed = memoizeByName((exposed) => this.read({ exposed }));
  private readonly ofOneServer = new Cache<NameResolver>();

  /** An unknown client may name tools in any client's way. */
  constructor(
    private readonly servers: PartialServer[],
    private readonly client: string | undefined,
  ) {
    this.naming = namingOf(client);
    this.loggedNames = findClient(client)?.loggedNames ?? {};
    for (const naming of client ? [this.naming] : new Set(clients.map(({ naming }) => naming))) {
      for (const server of servers) this.learn(naming, server);
    }
  }

  private learn(naming: Naming, server: PartialServer): void {
    for (const namer of [naming.uncutName ?? naming.toolName, naming.nameInSharedNamespace]) {
      const probed = namer?.(server, PROBE) ?? PROBE;
      if (probed !== PROBE && probed.endsWith(PROBE))
        this.stems.push({ text: probed.slice(0, -PROBE.length), server });
    }
    for (const definition of server.tools ?? []) {
      const tool = definition.name;
      for (const prefix of new Set([server.prefix, undefined])) {
        const name = finalName(naming, { name: server.name, prefix }, tool);
        const readings = this.tools.get(name) ?? [];
        readings.push({ server: server.name, tool, prefix, known: true, definition });
        this.tools.set(name, readings);
      }
    }
  }

  /** Undefined when nothing says that it is an MCP tool. */
  resolve(name: RawToolName): Resolved | undefined {
    const { exposed, server, tool, isMcp } = name;
    const isBare = exposed !== undefined && !server && !tool && isMcp === undefined;
    return isBare ? this.resolveExposed(exposed) : this.read(name);
  }

  private read({ exposed = '', server, tool, isMcp }: RawToolName): Resolved | undefined {
    if (isMcp === false) return undefined;
    if (server && tool) return this.onNamed(server, tool);
    const found =
      this.byHash(exposed) ??
      (server ? this.withOnly(server).byStem(exposed) : undefined) ??
      this.byStem(exposed) ??
      this.byCutStem(exposed) ??
      this.bySeparator(exposed);
    if (server) return this.onNamed(server, found ? (found.prefix ?? '') + found.tool : exposed || NO_TOOL);
    return found ?? this.byShortStem(exposed) ?? (isMcp ? this.unresolved(exposed) : undefined);
  }

  /** `kb__team__save` is `team__save` on the server `kb` and `save` on `kb__team`, so a known server settles the tool. */
  private withOnly(name: string): NameResolver {
    const server = this.servers.find((known) => known.name === name) ?? { name };
    return this.ofOneServer.get(name, () => new NameResolver([server], this.client));
  }

  /** Under bare names, any server whose tools are not known could have this one. */
  private unresolved(tool: string): Resolved {
    const servers = this.naming.flat ? this.servers.filter(({ tools }) => !tools) : [];
    return { server: UNRESOLVED, tool, candidates: servers.map(({ name }) => name).sort() };
  }

  private byHash(name: string): Resolved | undefined {
    const found = unhash(name, this.naming, this.servers);
    return found && this.onNamed(found.server.name, found.tool);
  }

  /** A name that was cut within its server's key still shows the key's start, but not the tool. */
  private byCutStem(name: string): Resolved | undefined {
    const head = headOfCut(name, this.naming);
    const stems = head ? this.stems.filter(({ text }) => safe(text).startsWith(head)) : [];
    return among(
      stems.map(({ server }) => onServer(server, name)),
      UNRESOLVED,
    );
  }

  private onNamed(logged: string, tool: string): Resolved {
    const { keyTests = [], canonical } = this.loggedNames;
    const servers = [isKey, ...keyTests, isSanitisedKey]
      .map((test) => this.servers.filter(({ name }) => test(logged, name)))
      .find(({ length }) => length);
    const server = canonical?.(logged) ?? logged;
    return among(servers?.map((server) => onServer(server, tool)) ?? [], logged) ?? { server, tool };
  }

  private byStem(name: string): Resolved | undefined {
    const listed = this.tools.get(name) ?? [];
    // A server whose tools are unknown may offer this one as well.
    const stems = longest(this.stems, name).filter(({ server }) => listed.length === 0 || !server.tools);
    return this.fromStems(name, stems, listed);
  }

  private fromStems(name: string, stems: Stem[], listed: Resolved[] = []): Resolved | undefined {
    const readings = [
      ...listed,
      ...stems.map(({ text, server }) => onServer(server, name.slice(text.length))),
    ];
    const stem = name.slice(0, (stems[0] ?? longest(this.stems, name)[0])?.text.length ?? 0);
    return among(readings, stem.replace(/^mcp__?|(?:__?|-)$/g, '') || UNRESOLVED);
  }

  private bySeparator(name: string): Resolved | undefined {
    const marked = name.startsWith('mcp__');
    const rest = marked ? name.slice('mcp__'.length) : name;
    const at = rest.indexOf('__', 1);
    if (at === -1 || !(marked || this.loggedNames.hasSeparator)) return undefined;
    return this.onNamed(rest.slice(0, at), rest.slice(at + 2) || NO_TOOL);
  }

  /** In `mcp_SERVER_TOOL` nothing shows where the server ends, and VS Code shortens it too. */
  private byShortStem(name: string): Resolved | undefined {
    if (!name.startsWith('mcp_')) return undefined;
    const stems = this.servers.flatMap((server) =>
      [server.name, server.name.slice(0, SERVER_CHARACTERS)].map((key) => ({
        text: `mcp_${loose(key)}_`,
        server,
      })),
    );
    return (
      this.fromStems(name, longest(stems, loose(name))) ?? { server: UNRESOLVED, tool: name, candidates: [] }
    );
  }
}
