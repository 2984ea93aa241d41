// Which other servers could have taken a call. A rival is a server that the same client had at the time, and that
// offers a tool which a model could take for the one that was called.
import { memoizeByName } from '../base/cache.ts';
import type { Group } from '../base/collections.ts';
import type { Tool } from '../model/catalog.ts';
import type { Naming } from '../model/clients/client.ts';
import { namingOf } from '../model/clients/index.ts';
import { collisionsWith, finalName, rivalKey } from '../model/collision.ts';
import { isSameTool } from '../model/same-tool.ts';
import type { Server, ServerKey } from '../model/server.ts';
import { arePeers, type PeerFields } from '../model/session.ts';

/** Times compare as text, and `until` is exclusive. */
export interface Interval {
  since: string;
  until: string;
}

/** The time in which a client had one server: a wrapper's session, or one server of an imported conversation. */
export interface ServerConnection extends PeerFields, Interval {
  key: ServerKey;
  /** When its wrapper started, if it had one. */
  started?: string;
  client?: string;
  /** The server with each tool list that it gave, oldest first. The first also stands for any earlier time. */
  versions: Group<{ ts: string; server: Server }>;
}

export interface Rival {
  name: string;
  key: ServerKey;
  /** Its counterpart of the called tool. Absent when only a label, a rule or a transcript names the rival. */
  tool?: Tool;
  /** The client sees both tools under one name. */
  collides: boolean;
  /** Both servers have the same set of tools. */
  twin: boolean;
  /** They have the same tools as far as is known, which for a transcript may be only some. */
  alike?: boolean;
}

/** A call's server and its rivals, at the time of the call. */
export interface Contest extends Pick<ServerConnection, 'host' | 'started'> {
  serverKey: ServerKey;
  tool?: Tool;
  /** The server's whole catalog is known, and has no tool of this name. */
  unlisted: boolean;
  rivals: Rival[];
  /** How the client names tools is only assumed, and so is any collision. */
  assumed: boolean;
}

/** A log has few distinct servers and many calls, so each answer about a server is worked out once. */
function memoizeByObject<Key extends object, Answer>(answer: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new WeakMap<Key, Answer>();
  return (key) => {
    let known = answers.get(key);
    if (known === undefined) {
      known = answer(key);
      answers.set(key, known);
    }
    return known;
  };
}

function findTool(tools: Tool[], name: string): Tool | undefined {
  const key = rivalKey(name);
  return tools.find((tool) => tool.name === name) ?? tools.find((tool) => rivalKey(tool.name) === key);
}

const findCounterpart = (own: Server, peer: Server, name: string) =>
  findTool(peer.tools, name) ??
  peer.tools.find((tool) =>
    isSameTool({ server: own.name, tool: name }, { server: peer.name, tool: tool.name }),
  );

const allTools = ({ tools, hidden = [] }: Server) => [...tools, ...hidden];

const toolFinder = memoizeByObject((server: Server) =>
  memoizeByName((name) => findTool(allTools(server), name) ?? null),
);

const toolNames = memoizeByObject((server: Server) =>
  allTools(server)
    .map(({ name }) => name)
    .sort()
    .join('\n'),
);

const finalNames = memoizeByObject((naming: Naming) =>
  memoizeByObject(
    (server: Server) => new Set(server.tools.map(({ name }) => finalName(naming, server, name))),
  ),
);

// Many unrelated servers have both `search` and `fetch`, so two tools in common prove nothing.
const MIN_SAMPLED_TOOLS = 3;

const showsItsKind = ({ complete, sampled, tools }: Server) =>
  Boolean(complete || (sampled && tools.length >= MIN_SAMPLED_TOOLS));

/** How `peer` contests a call of the tool `name` on `own`, or null if it does not. */
function compare(naming: Naming, own: Server, peer: Server, name: string): Omit<Rival, 'key'> | null {
  // A name that the server is known not to show cannot be one that the client confused.
  const shown = own.complete ? own.tools.filter((tool) => tool.name === name) : [{ name }];
  const mayCollide = finalNames(naming)(peer).has(finalName(naming, own, name));
  const [collision] = mayCollide ? collisionsWith({ ...own, tools: shown }, [peer], naming) : [];
  const tool =
    collision?.claims.find(({ server }) => server === peer)?.tool ?? findCounterpart(own, peer, name);
  if (!tool) return null;
  const alike = toolNames(own) === toolNames(peer);
  const twin = alike && showsItsKind(own) && showsItsKind(peer);
  return { name: peer.name, tool, collides: collision !== undefined, twin, alike };
}

const comparer = memoizeByObject((naming: Naming) =>
  memoizeByObject((own: Server) =>
    memoizeByObject((peer: Server) => memoizeByName((name) => compare(naming, own, peer, name))),
  ),
);

export const serverAt = ({ versions }: ServerConnection, ts: string) =>
  (versions.findLast((version) => version.ts <= ts) ?? versions[0]).server;

/** Whether one model had both servers at some time. */
export const ranTogether = (a: ServerConnection, b: ServerConnection) =>
  arePeers(a, b) && a.since < b.until && b.since < a.until;

/** A call from before its own connection was made after the clock stepped back, so its time rules no peer out. */
export const isMistimed = (ts: string, own: ServerConnection) => ts < own.since;

/** `others` may hold any connections. Only those that `own` had beside it at the time of the call count. */
export function findContest(
  { ts, tool_name }: { ts: string; tool_name: string },
  own: ServerConnection,
  others: ServerConnection[],
): Contest {
  const server = serverAt(own, ts);
  const naming = namingOf(own.client);
  const comparerWith = comparer(naming)(server);
  const rivals: Rival[] = [];
  for (const peer of others) {
    const wasThere = isMistimed(ts, own) || (peer.since <= ts && ts < peer.until);
    if (!wasThere || !ranTogether(own, peer)) continue;
    const other = serverAt(peer, ts);
    // What hooks have seen of a server differs by project and day, so there are too many such pairs to remember.
    const rival = other.sampled ? compare(naming, server, other, tool_name) : comparerWith(other)(tool_name);
    if (rival && !rivals.some(({ name }) => name === rival.name)) rivals.push({ ...rival, key: peer.key });
  }
  const tool = toolFinder(server)(tool_name) ?? undefined;
  const unlisted = server.complete === true && !tool;
  return {
    host: own.host,
    started: own.started,
    serverKey: own.key,
    tool,
    unlisted,
    rivals,
    assumed: naming.assumed === true,
  };
}

/** A client that sends one name to two servers in one run can tell them apart, whatever was assumed of it. */
export function dropDisprovedCollisions({ rivals, assumed }: Contest, gotHits: () => string[]): Rival[] {
  if (!assumed || !rivals.some(({ collides }) => collides)) return rivals;
  return gotHits().length > 1 ? rivals.map((rival) => ({ ...rival, collides: false })) : rivals;
}

/**
 * The rivals of a call on `server`, with those that the client's own record of the call shows, and those that
 * the model, a label or a rule named.
 */
export function addRivals(
  server: string,
  rivals: Rival[],
  { clientSide = [], named = [] }: { clientSide?: Rival[]; named?: (string | undefined)[] },
): Rival[] {
  if (clientSide.length === 0 && !named.some(Boolean)) return rivals;
  const all = [
    ...rivals,
    // Only the wire knows under which names the client saw the tools.
    ...clientSide.map((rival) => ({ ...rival, collides: false })),
    ...named.flatMap((name) => (name ? { name, key: name, collides: false, twin: false } : [])),
  ];
  return all.filter(
    ({ name }, at) => name !== server && all.findIndex((rival) => rival.name === name) === at,
  );
}
