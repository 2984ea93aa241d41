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

interface Seen extends ListedTool {
  to?: Resolved;
  /** It was listed, or a call to it succeeded. */
  offered?: boolean;
  /** It was listed along with all the other tools of its server. */
  whole?: boolean;
  /** A call to it got an answer other than that there is no such tool. */
  addressed?: boolean;
  refused?: boolean;
}

/** A name whose server is certain. */
type Placed = Seen & { to: Resolved };

const isPlaced = (seen: Seen): seen is Placed => seen.to !== undefined && !seen.to.candidates;

export interface Notes {
  began: string;
  /** Its calls tell servers apart, although its client is unknown. */
  hosted?: boolean;
  hasCalls?: boolean;
  /** The formats of the files that its calls came from. */
  formats?: string[];
  /** It has listed which servers were connected, so no others were. */
  closed?: boolean;
  seen: Seen[];
  /** Kept from the first import on, since configs change and the conversation does not. */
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
const certainty = (to?: Resolved) =>
  to ? 1 + Number(!to.candidates) + Number(to.known ?? 0) + Number(Boolean(to.prefix)) : 0;

export class Conversation {
  private readonly seen: Map<string, Seen>;
  private readonly members: Map<string, Omit<SetupServer, 'tools'>>;

  constructor(
    readonly notes: Notes,
    readonly setup: Setup,
    private readonly client: string | undefined,
    private readonly toolsOf: (catalog?: string) => Tool[] | undefined,
  ) {
    this.seen = new Map(notes.seen.map((seen) => [keyOf(seen.name), seen]));
    this.members = new Map(notes.members.map((member) => [member.name, member]));
    for (const { tools, ...member } of setup.servers) {
      const isNews = member.standing === 'given' || (member.standing && !this.members.has(member.name));
      if (tools && isNews) this.members.set(member.name, member);
    }
  }

  meet(name: RawToolName): Seen {
    const key = keyOf(name);
    let seen = this.seen.get(key);
    if (seen) return seen;
    seen = { name, to: this.setup.names.resolve(name) };
    if (this.seen.size < MAX_NAMES && key.length < MAX_NAME_LENGTH) this.seen.set(key, seen);
    return seen;
  }

  list(tools: ListedTool[], extent: ListCoverage): void {
    this.notes.closed ||= extent === 'servers' || extent === 'all';
    for (const { name, definition } of tools) {
      const seen = this.meet(name);
      seen.offered = true;
      seen.whole ||= extent === 'tools' || extent === 'all';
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
    const spelt = new Map<string, PartialServer & { tools: Tool[] }>();
    const settle = (seen: Seen, to: Resolved | undefined) => {
      if (certainty(to) >= certainty(seen.to) || to?.candidates?.length) seen.to = to;
    };
    for (const seen of this.seen.values()) {
      settle(seen, this.setup.names.resolve(seen.name));
      if (!seen.name.server || !isPlaced(seen)) continue;
      const { server: name, tool, prefix } = seen.to;
      const server = spelt.get(name) ?? { name, prefix, tools: [] };
      server.tools.push({ name: tool });
      spelt.set(name, server);
    }
    // Some records give a server's true name, which then explains its sanitised name in the others.
    const unexplained = [...this.seen.values()].filter(({ name, to }) => !name.server && !to?.known);
    if (!this.client || spelt.size === 0 || unexplained.length === 0) return;
    const names = new NameResolver([...spelt.values()], this.client);
    for (const seen of unexplained) {
      const to = names.resolve(seen.name);
      if (to?.known && !seen.to?.candidates?.length) seen.to = { ...to, known: undefined };
    }
  }

  private byServer(): Map<string, Placed[]> {
    return groupBy([...this.seen.values()].filter(isPlaced), ({ to }) => to.server);
  }

  serverNames(): string[] {
    return [...this.byServer().keys(), ...this.members.keys(), ...this.setup.servers.map(({ name }) => name)];
  }

  /** The servers that the client refused a call to, and that nothing shows to have been there. */
  absentServers(): Set<string> {
    const isAbsent = ([server, seen]: [string, Placed[]]) => {
      const refused = seen.filter((one) => one.refused);
      const member = this.members.get(server);
      if (refused.length === 0 || member?.standing === 'given') return false;
      if (seen.some(({ offered, addressed }) => offered || addressed)) return false;
      // A server of the user's own may have been there, and the model may have made the tool up.
      const tools = this.toolsOf(member?.catalog);
      const hasTool = refused.some(({ to }) => tools?.some(({ name }) => name === to.tool));
      return this.notes.closed || hasTool || !refused.some(({ to }) => to.known);
    };
    return new Set([...this.byServer()].filter(isAbsent).map(([server]) => server));
  }

  offers(): Offer[] {
    const [groups, absent] = [this.byServer(), this.absentServers()];
    return [...new Set([...groups.keys(), ...this.members.keys()])].flatMap((server) => {
      const seen = groups.get(server) ?? [];
      const shown = seen.filter(({ offered, to }) => offered && to.tool !== NO_TOOL);
      const member = this.members.get(server);
      const assumed = member?.standing === 'given' || (member && !this.notes.closed);
      if (absent.has(server) || !(assumed || seen.some(({ offered, addressed }) => offered || addressed)))
        return [];
      const catalog = this.toolsOf(member?.catalog);
      const whole = shown.some((one) => one.whole) && member?.standing !== 'given';
      const prefix = shown.length > 0 ? shown.find(({ to }) => to.prefix)?.to.prefix : member?.prefix;
      const tools = merged(catalog ?? [], shown, whole);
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

  toNotes(): Notes {
    // A catalog's definitions are in the store already.
    const seen = [...this.seen.values()].map((one) => ({
      ...one,
      to: one.to && { ...one.to, definition: undefined },
    }));
    return { ...this.notes, seen, members: [...this.members.values()] };
  }
}

/** A catalog has the better schemas, and the conversation's own whole list has the better names. */
function merged(catalog: Tool[], shown: Placed[], whole: boolean): Tool[] {
  const known = new Map(catalog.map((tool) => [tool.name, tool]));
  const tools = new Map(whole ? [] : known);
  const spelt = new Set(shown.filter(({ name }) => name.tool).map(({ to }) => to.tool));
  const keys = new Map([...spelt].map((tool) => [rivalKey(tool), tool]));
  for (const { to, definition } of shown) {
    // A client's sanitised spelling of a tool is no second tool.
    const name =
      known.has(to.tool) || spelt.has(to.tool) ? to.tool : (keys.get(rivalKey(to.tool)) ?? to.tool);
    tools.set(name, known.get(name) ?? { ...tools.get(name), ...definition, name });
  }
  return [...tools.values()];
}
