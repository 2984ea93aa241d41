import { distinct } from '../../base/collections.ts';
import type { RecentServer } from '../../model/habit.ts';
import { isWithin } from '../../model/project.ts';
import { isSameTool } from '../../model/same-tool.ts';

interface Target {
  server: string;
  tool: string;
  /** The id of the client's profile. */
  client?: string;
  project?: string;
}

/** The servers that a client has in a project, going by the habits file. */
export const findRecentServers = (
  servers: RecentServer[],
  { client, project }: Omit<Target, 'server' | 'tool'>,
) =>
  servers.filter(
    (one) => (!client || !one.client || one.client === client) && isWithin(project, one.project),
  );

/** The names of a call's rivals, for a guard that cannot ask the index. */
export function findRecentRivals(servers: RecentServer[], call: Target): string[] {
  const offersTool = ({ name, tools }: RecentServer) =>
    name !== call.server && tools.some((tool) => isSameTool(call, { server: name, tool }));
  return distinct(
    findRecentServers(servers, call)
      .filter(offersTool)
      .map(({ name }) => name),
  );
}
