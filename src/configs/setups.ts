// Sorts servers into the sets that one client sees together, after it has merged its scopes.
import type { Client } from '../clients/client.ts';
import { flat } from '../clients/frameworks.ts';
import { findClient } from '../clients/index.ts';
import { distinct } from '../collisions/findings/finding.ts';
import { type Group, groupBy } from '../collisions/group-by.ts';
import { projectFolders } from './discover.ts';
import type { Selection } from './selection.ts';
import { canRun, type Server } from './server.ts';

export interface Setup {
  client: Client;
  /** Those that the client runs. */
  servers: Server[];
  /** Entries of one key in several places, with the one that runs first if that is known. */
  repeated: Group<Server>[];
}

/** A user's entry for one project overrides the project's own, which overrides the user's general one. */
export const scopeRank = ({ project, config }: Server) =>
  project === undefined ? 2 : Number(config.project !== undefined);

function setupOf(client: Client, members: Server[]): Setup {
  const sorted = members
    .filter((server) => canRun(server) || server.disabled)
    .sort((a, b) => scopeRank(a) - scopeRank(b));
  const byKey = [...groupBy(sorted, ({ name }) => name).values()];
  const winners = new Set(
    byKey.flatMap((group) => group.filter((server) => scopeRank(server) === scopeRank(group[0]))),
  );
  return {
    client,
    servers: members.filter((server) => winners.has(server) && !server.disabled),
    repeated: byKey.filter(
      (group) =>
        !group[0].disabled &&
        distinct(group.map(({ source, project }) => `${source}\n${project}`)).length > 1,
    ),
  };
}

/** With `everywhere` there is a setup for each project that a user's file speaks of, not only for this one. */
export function setupsOf({ servers, client: chosen, named, cwd }: Selection, everywhere = named): Setup[] {
  const readersOf = ({ config, client }: Server) =>
    chosen ? [chosen] : config.clients.length > 0 ? config.clients : [findClient(client) ?? flat];
  // The second reader of a shared file counts only if the user has a config of that client too.
  return distinct(servers.flatMap((server) => readersOf(server).slice(0, 1))).flatMap((client) => {
    const own = servers.filter((server) => readersOf(server).includes(client));
    const here = named ? [cwd] : projectFolders(cwd);
    const placeOf = ({ project }: Server) =>
      project !== undefined && here.includes(project) ? cwd : project;
    const places = distinct(own.flatMap((server) => placeOf(server) ?? []));
    return (everywhere && places.length > 0 ? places : [cwd]).map((place) =>
      setupOf(
        client,
        own.filter((server) => (placeOf(server) ?? place) === place),
      ),
    );
  });
}
