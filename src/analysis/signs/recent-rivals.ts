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

/** The names of a call's rivals by the habits file, for a guard that cannot ask the index. */
export function findRecentRivals(servers: RecentServer[], call: Target): string[] {
  const isRival = ({ name, client, project, tools }: RecentServer) =>
    name !== call.server &&
    (!client || !call.client || client === call.client) &&
    isWithin(call.project, project) &&
    tools.some((tool) => isSameTool(call, { server: name, tool }));
  return distinct(servers.filter(isRival).map(({ name }) => name));
}
