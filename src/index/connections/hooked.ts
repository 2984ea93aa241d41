// No hook sees a server's list of tools. But a call shows that its server has that tool, and so makes the server
// a rival in the other conversations that the client has in that project around that time.

import type { ServerConnection } from '../../analysis/rivals.ts';
import { Cache, memoizeByName } from '../../base/cache.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { isSameJson } from '../../base/json.ts';
import { DAY_MS, MAX_TIME, MIN_TIME, shifted } from '../../base/times.ts';
import { rivalKey } from '../../model/collision.ts';
import type { CallTarget, Observation } from '../../model/observation.ts';
import { isSameTool, type ServerTool } from '../../model/same-tool.ts';
import type { Server, ServerKey } from '../../model/server.ts';
import type { Index } from '../connection.ts';
import { serverKeyIn } from './schema.ts';

const DAYS_BEFORE_FIRST_CALL = 1;
const DAYS_AFTER_LAST_CALL = 14;
const MAX_PROJECTS = 300;

export const HOOKED_TOOLS_SCHEMA = `
-- The tools that hooks have seen called. since and until are the first and last day on which each one counts.
CREATE TABLE hooked_tools (
  project TEXT, target INTEGER, since TEXT, until TEXT, PRIMARY KEY (project, target)
) WITHOUT ROWID;
CREATE INDEX hooks_by_conversation ON observations (session) WHERE source = 'hook';`;

const startOf = (day: string) => `${day}T00:00:00.000Z`;

const daysAround = memoizeByName((day) =>
  [-DAYS_BEFORE_FIRST_CALL, DAYS_AFTER_LAST_CALL].map((days) =>
    shifted(startOf(day), days * DAY_MS).slice(0, 10),
  ),
);

export function saveHookedTool(index: Index, target: number, project: string, ts: string): void {
  const [since = '', until = ''] = daysAround(ts.slice(0, 10));
  const known = index.get<{ since: string; until: string }>(
    'SELECT since, until FROM hooked_tools WHERE project = ? AND target = ?',
    [project, target],
  );
  if (known && known.since <= since && until <= known.until) return;
  index.run(
    `INSERT INTO hooked_tools VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET since = min(since, excluded.since), until = max(until, excluded.until)`,
    [project, target, since, until],
  );
  index.staleSince(startOf(known && known.since <= since ? known.until : since));
}

const IN_PROJECT = `
  SELECT target, since, until FROM hooked_tools CROSS JOIN call_targets USING (target)
  WHERE store = ? AND client_id = ? AND project = ? ORDER BY server_name, tool_name`;
const IN_ANY_PROJECT = `
  SELECT DISTINCT server_name AS server, tool_name AS tool FROM call_targets
  WHERE store = ? AND client_id = ? AND tool_name != ''`;

interface HookedTool {
  server_name: string;
  tool_name: string;
  since: string;
  until: string;
}

/** One server in one project. */
class HookedServer {
  /** The server without any tool, for a conversation that is not known to have had it. */
  readonly bare: Server;
  private day = '';
  private names: string[] = [];
  // A server stays one object for as long as it has the same tools, so that little about it is worked out again.
  private completed = new WeakMap<Server, Server>();

  constructor(
    readonly name: string,
    readonly key: ServerKey,
    private readonly tools: HookedTool[],
  ) {
    this.bare = { name, tools: [] };
  }

  /** Adds the tools that count on this day. Undefined if none does. */
  addTo(server: Server, day: string): Server | undefined {
    if (day !== this.day) this.moveTo(day);
    if (this.names.length === 0) return undefined;
    let completed = this.completed.get(server);
    if (!completed) {
      const listed = new Set(server.tools.map(({ name }) => rivalKey(name)));
      const added = this.names.filter((name) => !listed.has(rivalKey(name))).map((name) => ({ name }));
      completed = { ...server, tools: [...server.tools, ...added], sampled: true };
      this.completed.set(server, completed);
    }
    return completed;
  }

  private moveTo(day: string): void {
    const counting = this.tools.filter(({ since, until }) => since <= day && day <= until);
    const names = distinct(counting.map(({ tool_name }) => tool_name));
    if (!isSameJson(names, this.names)) this.completed = new WeakMap();
    this.day = day;
    this.names = names;
  }
}

/** Tools that could be taken for each other end alike. */
const endingOf = (tool: string) => rivalKey(tool).slice(-2);

/** It remembers what it has read, so it must not outlive a change to the index. */
export class HookedTools {
  private readonly isEmpty: boolean;
  private readonly byProject = new Cache<Map<string, HookedServer>>(MAX_PROJECTS);
  private readonly byEnding = new Cache<Map<string, ServerTool[]>>();
  private readonly rivalNames = new WeakMap<CallTarget, string[]>();

  constructor(private readonly index: Index) {
    this.isEmpty = !index.value('SELECT 1 FROM hooked_tools');
  }

  /** The connections of a call's conversation, its own first, with the tools and the rivals that hooks have seen. */
  addTo(
    own: ServerConnection,
    others: ServerConnection[],
    target: CallTarget,
    { project, ts }: Pick<Observation, 'project' | 'ts'>,
  ): ServerConnection[] {
    const known = [own, ...others];
    if (this.isEmpty) return known;
    const servers = this.queryServers(target, project);
    const day = ts.slice(0, 10);
    const used = new Set<HookedServer | undefined>();
    const completed = known.map((connection): ServerConnection => {
      const { server_name: name, versions } = connection;
      // A hook may have had only the sanitised form of a name that the transcript gives in full.
      const hooked =
        servers.get(name) ?? [...servers.values()].find((one) => rivalKey(one.name) === rivalKey(name));
      used.add(hooked);
      const [{ ts, server: listed }] = versions;
      const server = listed.complete ? undefined : hooked?.addTo(listed, day);
      return server ? { ...connection, versions: [{ ts, server }] } : connection;
    });
    for (const name of this.queryRivalNames(target)) {
      const hooked = servers.get(name);
      const server = hooked && !used.has(hooked) && hooked.addTo(hooked.bare, day);
      if (!server) continue;
      const versions: ServerConnection['versions'] = [{ ts: MIN_TIME, server }];
      completed.push({
        server_name: name,
        host: own.host,
        key: hooked.key,
        since: MIN_TIME,
        until: MAX_TIME,
        versions,
      });
    }
    return completed;
  }

  private queryServers({ store, client_id }: CallTarget, project: string | null): Map<string, HookedServer> {
    return this.byProject.get(`${store} ${client_id} ${project}`, () => {
      const rows = this.index.all<{ target: number; since: string; until: string }>(
        IN_PROJECT,
        store,
        client_id,
        project,
      );
      const tools = rows.map(({ target, since, until }): HookedTool => {
        const { server_name, tool_name } = this.index.target(target);
        return { server_name, tool_name, since, until };
      });
      const servers = [...groupBy(tools, ({ server_name }) => server_name)].map(
        ([name, own]) => new HookedServer(name, serverKeyIn(store, { server_name: name, project }), own),
      );
      return new Map(servers.map((server) => [server.name, server]));
    });
  }

  /** The servers on which this client has called a like tool, in any project. No other can be a rival. */
  private queryRivalNames(target: CallTarget): string[] {
    const { store, client_id, server_name: server, tool_name: tool } = target;
    let names = this.rivalNames.get(target);
    if (!names) {
      const byEnding = this.byEnding.get(`${store} ${client_id}`, () =>
        groupBy(this.index.all<ServerTool>(IN_ANY_PROJECT, store, client_id), (one) => endingOf(one.tool)),
      );
      const alike = (byEnding.get(endingOf(tool)) ?? []).filter((other) =>
        mayBeConfused({ server, tool }, other),
      );
      names = distinct(alike.map((other) => other.server)).sort();
      this.rivalNames.set(target, names);
    }
    return names;
  }
}

/** `team__save` on `kb` and `save` on `kb__team` are different tools, but a client may give them one name. */
const mayBeConfused = (a: ServerTool, b: ServerTool) =>
  isSameTool(a, b) || rivalKey(a.server + a.tool) === rivalKey(b.server + b.tool);
