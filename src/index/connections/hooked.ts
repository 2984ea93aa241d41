// No hook sees a server's list of tools. But a call shows that its server has that tool, and so makes the server
// a rival in the other conversations that the client has in that project around that time.

import type { ServerConnection } from '../../analysis/rivals.ts';
import { Cache, memoizeByName } from '../../base/cache.ts';
import { groupBy } from '../../base/collections.ts';
import { DAY_MS, MAX_TIME, MIN_TIME, shifted } from '../../base/times.ts';
import { rivalKey } from '../../model/collision.ts';
import type { CallTarget, Observation } from '../../model/observation.ts';
import type { Server } from '../../model/server.ts';
import type { Index } from '../connection.ts';
import { serverKeyIn } from './schema.ts';

const DAYS_BEFORE_FIRST_CALL = 1;
const DAYS_AFTER_LAST_CALL = 14;
// Calls come in order of time, so only the conversations that are under way need to be remembered.
const MAX_AT_ONCE = 500;
const MAX_VARIANTS = 20;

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

const TOOLS = `
  SELECT DISTINCT server_name, tool_name FROM hooked_tools CROSS JOIN call_targets USING (target)
  WHERE project = :project AND store = :store AND client_id = :client_id AND :day BETWEEN since AND until
  ORDER BY server_name, tool_name`;

type HookedTool = Pick<CallTarget, 'server_name' | 'tool_name'>;

function withNamedTools(server: Server, names: string[]): Server {
  const listed = new Set(server.tools.map(({ name }) => rivalKey(name)));
  const added = names.filter((name) => !listed.has(rivalKey(name))).map((name) => ({ name }));
  return { ...server, tools: [...server.tools, ...added], sampled: true };
}

/** It remembers what it has read, so it must not outlive a change to the index. */
export class HookedTools {
  private readonly tools = new Cache<HookedTool[]>(MAX_AT_ONCE);
  private readonly completed = new Cache<ServerConnection[]>(MAX_AT_ONCE);

  // Equal servers are one object, so that they are compared once.
  private readonly bare = new Cache<Server>();
  private readonly sampled = new WeakMap<Server, Cache<Server>>();

  private readonly isEmpty: boolean;

  constructor(private readonly index: Index) {
    this.isEmpty = !index.value('SELECT 1 FROM hooked_tools');
  }

  /** The connections of a call's conversation, its own first, with the servers and tools that hooks have seen. */
  addTo(
    own: ServerConnection,
    others: ServerConnection[],
    { store, client_id }: CallTarget,
    { project, ts }: Pick<Observation, 'project' | 'ts'>,
  ): ServerConnection[] {
    if (this.isEmpty) return [own, ...others];
    const day = ts.slice(0, 10);
    const scope = `${day} ${store} ${client_id} ${project}`;
    const tools = this.tools.get(scope, () => this.index.all(TOOLS, { project, store, client_id, day }));
    if (tools.length === 0) return [own, ...others];
    return this.completed.get(`${scope} ${own.host} ${own.server_name}`, () => {
      const known = [own, ...others];
      const hooked = new Set(tools.map(({ server_name }) => server_name));
      // A hook may have had only the sanitised form of a name that the transcript gives in full.
      const trueName = (name: string) =>
        known.find(({ server_name }) => !hooked.has(server_name) && rivalKey(server_name) === rivalKey(name))
          ?.server_name ?? name;
      const byServer = groupBy(tools, ({ server_name }) => trueName(server_name));
      const added = [...byServer.keys()]
        .filter((name) => !known.some(({ server_name }) => server_name === name))
        .map(
          (name): ServerConnection => ({
            server_name: name,
            host: own.host,
            key: serverKeyIn(store, { server_name: name, project }),
            since: MIN_TIME,
            until: MAX_TIME,
            versions: [{ ts: MIN_TIME, server: this.bare.get(name, () => ({ name, tools: [] })) }],
          }),
        );
      return [...known, ...added].map((one) => this.withTools(one, byServer.get(one.server_name)));
    });
  }

  private withTools(connection: ServerConnection, called: HookedTool[] | undefined): ServerConnection {
    const [{ ts, server }] = connection.versions;
    if (!called || server.complete) return connection;
    const names = called.map(({ tool_name }) => tool_name);
    const known = this.sampled.get(server) ?? new Cache<Server>(MAX_VARIANTS);
    this.sampled.set(server, known);
    return {
      ...connection,
      versions: [{ ts, server: known.get(names.join('\n'), () => withNamedTools(server, names)) }],
    };
  }
}
