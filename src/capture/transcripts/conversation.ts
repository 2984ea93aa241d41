// What one conversation has shown of its servers, gathered from all of its files and kept between imports.
import { groupBy } from '../../base/collections.ts';
import { stringifyExact } from '../../base/exact-json.ts';
import { isTooDeep } from '../../base/json.ts';
import type { Tool } from '../../model/catalog.ts';
import { rivalKey } from '../../model/collision.ts';
import { maskKnown } from '../../model/privacy/mask.ts';
import type { ListCoverage, ListedTool, RawToolName } from './format.ts';
import { NameResolver, NO_TOOL, type PartialServer, type Resolved } from './names.ts';
import type { Setup, SetupServer } from './setup.ts';

const MAX_NAMES = 5000;
const MAX_NAME_LENGTH = 1000;
const MAX_DEFINITION_LENGTH = 20_000;
const MAX_DEFINITION_DEPTH = 64;

/** A tool's name as the transcript has it, and what has been learnt about it. */
interface SeenName extends ListedTool {
  /** The server and tool that it stands for. Absent if it is no MCP tool. */
  to?: Resolved;
  /** It was listed, or a call to it succeeded. */
  offered?: boolean;
  /** It was listed along with all the other tools of its server. */
  whole?: boolean;
  /** A call to it got an answer other than that there is no such tool. */
  addressed?: boolean;
  /** The client answered a call to it by saying that there is no such tool. */
  refused?: boolean;
}

/** A name whose server is certain. */
type ResolvedName = SeenName & { to: Resolved };

const isResolved = (seen: SeenName): seen is ResolvedName => seen.to !== undefined && !seen.to.candidates;

/** Stored in the ledger under these field names. */
export interface SavedConversation {
  began: string;
  /** Its calls tell servers apart, although its client is unknown. */
  hosted?: boolean;
  hasCalls?: boolean;
  /** The formats of the files that its calls came from. */
  formats?: string[];
  /** It has listed which servers were connected, so no others were. */
  closed?: boolean;
  seen: SeenName[];
  /** Its configured servers. They are kept from the first import on, since configs change later. */
  members: Omit<SetupServer, 'tools'>[];
  /** For each server, a digest of the offer that is in the store. */
  written: [string, string][];
}

export interface Offer {
  server: string;
  prefix?: string;
  tools: Tool[];
  /** The stored catalog, where `tools` is just that. */
  catalog?: string;
  complete: boolean;
}

const keyOf = ({ exposed, server, tool, isMcp }: RawToolName) =>
  JSON.stringify([exposed, server, tool, isMcp]);
/** How much a resolution tells. A name never goes back to one that tells less. */
const certainty = (to?: Resolved) =>
  to ? 1 + Number(!to.candidates) + Number(to.known ?? 0) + Number(Boolean(to.prefix)) : 0;

export class ConversationServers {
  private readonly seen: Map<string, SeenName>;
  private readonly members: Map<string, Omit<SetupServer, 'tools'>>;

  constructor(
    readonly saved: SavedConversation,
    readonly setup: Setup,
    private readonly client: string | undefined,
    private readonly toolsOf: (catalog?: string) => Tool[] | undefined,
  ) {
    this.seen = new Map(saved.seen.map((seen) => [keyOf(seen.name), seen]));
    this.members = new Map(saved.members.map((member) => [member.name, member]));
    for (const { tools, ...member } of setup.servers) {
      const isNews = member.standing === 'given' || (member.standing && !this.members.has(member.name));
      if (tools && isNews) this.members.set(member.name, member);
    }
  }

  /** Registers a name, and returns what is known about it. */
  see(name: RawToolName): SeenName {
    const key = keyOf(name);
    let seen = this.seen.get(key);
    if (seen) return seen;
    seen = { name, to: this.setup.names.resolve(name) };
    if (this.seen.size < MAX_NAMES && key.length < MAX_NAME_LENGTH) this.seen.set(key, seen);
    return seen;
  }

  addToolList(tools: ListedTool[], coverage: ListCoverage): void {
    this.saved.closed ||= coverage === 'servers' || coverage === 'all';
    for (const { name, definition } of tools) {
      const seen = this.see(name);
      seen.offered = true;
      seen.whole ||= coverage === 'tools' || coverage === 'all';
      const text = definition && !isTooDeep(definition, MAX_DEFINITION_DEPTH) && stringifyExact(definition);
      if (!text || text.length > MAX_DEFINITION_LENGTH) continue;
      const { secrets } = this.setup.privacyOf([seen.to?.server ?? '']);
      seen.definition = JSON.parse(text, (_, value) =>
        typeof value === 'string' ? maskKnown(value, secrets) : value,
      );
    }
  }

  /** Resolves every name again. What was once certain stays so when a config changes or goes. */
  resolveNames(): void {
    const logged = new Map<string, PartialServer & { tools: Tool[] }>();
    const settle = (seen: SeenName, to: Resolved | undefined) => {
      if (certainty(to) >= certainty(seen.to) || to?.candidates?.length) seen.to = to;
    };
    for (const seen of this.seen.values()) {
      settle(seen, this.setup.names.resolve(seen.name));
      if (!seen.name.server || !isResolved(seen)) continue;
      const { server: name, tool, prefix } = seen.to;
      const server = logged.get(name) ?? { name, prefix, tools: [] };
      server.tools.push({ name: tool });
      logged.set(name, server);
    }
    // Some records give a server's true name, which then explains its sanitised name in the others.
    const unexplained = [...this.seen.values()].filter(({ name, to }) => !name.server && !to?.known);
    if (!this.client || logged.size === 0 || unexplained.length === 0) return;
    const names = new NameResolver([...logged.values()], this.client);
    for (const seen of unexplained) {
      const to = names.resolve(seen.name);
      if (to?.known && !seen.to?.candidates?.length) seen.to = { ...to, known: undefined };
    }
  }

  private byServer(): Map<string, ResolvedName[]> {
    return groupBy([...this.seen.values()].filter(isResolved), ({ to }) => to.server);
  }

  serverNames(): string[] {
    return [...this.byServer().keys(), ...this.members.keys(), ...this.setup.servers.map(({ name }) => name)];
  }

  /** The servers that the client refused a call to, and that nothing shows to have been there. */
  absentServers(): Set<string> {
    const isAbsent = ([server, seen]: [string, ResolvedName[]]) => {
      const refused = seen.filter((one) => one.refused);
      const member = this.members.get(server);
      if (refused.length === 0 || member?.standing === 'given') return false;
      if (seen.some(({ offered, addressed }) => offered || addressed)) return false;
      // A server of the user's own may have been there, and the model may have made the tool up.
      const tools = this.toolsOf(member?.catalog);
      const hasTool = refused.some(({ to }) => tools?.some(({ name }) => name === to.tool));
      return this.saved.closed || hasTool || !refused.some(({ to }) => to.known);
    };
    return new Set([...this.byServer()].filter(isAbsent).map(([server]) => server));
  }

  /** The servers that the conversation had, each with the tools that it is known or assumed to have offered. */
  offers(): Offer[] {
    const [groups, absent] = [this.byServer(), this.absentServers()];
    return [...new Set([...groups.keys(), ...this.members.keys()])].flatMap((server) => {
      const seen = groups.get(server) ?? [];
      const shown = seen.filter(({ offered, to }) => offered && to.tool !== NO_TOOL);
      const member = this.members.get(server);
      const assumed = member?.standing === 'given' || (member && !this.saved.closed);
      if (absent.has(server) || !(assumed || seen.some(({ offered, addressed }) => offered || addressed)))
        return [];
      const catalog = this.toolsOf(member?.catalog);
      const whole = shown.some((one) => one.whole) && member?.standing !== 'given';
      const prefix = shown.length > 0 ? shown.find(({ to }) => to.prefix)?.to.prefix : member?.prefix;
      const tools = mergeTools(catalog ?? [], shown, whole);
      const isCatalog = !whole && tools.length === catalog?.length;
      if (tools.length === 0) return [];
      return {
        server,
        prefix,
        tools,
        complete: whole || isCatalog,
        catalog: isCatalog ? member?.catalog : undefined,
      };
    });
  }

  toSaved(): SavedConversation {
    // A catalog's definitions are in the store already.
    const seen = [...this.seen.values()].map((one) => ({
      ...one,
      to: one.to && { ...one.to, definition: undefined },
    }));
    return { ...this.saved, seen, members: [...this.members.values()] };
  }
}

/** Schemas come from the catalog. Which tools there were comes from the conversation, if it listed them all. */
function mergeTools(catalog: Tool[], shown: ResolvedName[], whole: boolean): Tool[] {
  const known = new Map(catalog.map((tool) => [tool.name, tool]));
  const tools = new Map(whole ? [] : known);
  const logged = new Set(shown.filter(({ name }) => name.tool).map(({ to }) => to.tool));
  const keys = new Map([...logged].map((tool) => [rivalKey(tool), tool]));
  for (const { to, definition } of shown) {
    // A client's sanitised spelling of a tool is no second tool.
    const name =
      known.has(to.tool) || logged.has(to.tool) ? to.tool : (keys.get(rivalKey(to.tool)) ?? to.tool);
    tools.set(name, known.get(name) ?? { ...tools.get(name), ...definition, name });
  }
  return [...tools.values()];
}
