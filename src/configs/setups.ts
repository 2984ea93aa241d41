// Sorts servers into the sets that one client sees together, after it has merged its scopes.

import { distinct, type Group, groupBy } from '../base/collections.ts';
import type { Client } from '../model/clients/client.ts';
import { projectFolders } from './discover.ts';
import type { ProvidedServer } from './provided/index.ts';
import type { ConfigSelection } from './selection.ts';
import { canRun, finalServer, type Server } from './server.ts';

export interface Setup {
  client: Client;
  /** The configured servers that the client runs. */
  servers: Server[];
  /** Those that it also has from plugins, extensions and connectors. */
  provided: ProvidedServer[];
  /** Entries of one key of which the client uses only one, with that one first if it is known. */
  repeated: Group<Server>[];
}

/** A user's entry for one project overrides the project's own, which overrides the user's general one. */
export const scopeRank = ({ project, config }: Server) =>
  project === undefined ? 2 : Number(config.project !== undefined);

const areMerged = (group: Group<Server>) =>
  group.every(({ merges }) => merges.some((merge) => group[0].merges.includes(merge)));

function setupOf(client: Client, members: Server[], provided: ProvidedServer[]): Setup {
  const sorted = members
    .filter((server) => canRun(server) || server.disabled)
    .sort((a, b) => scopeRank(a) - scopeRank(b));
  const byKey = [...groupBy(sorted, ({ name }) => name).values()];
  const winners = new Set(
    byKey.flatMap((group) =>
      areMerged(group)
        ? (group.find(canRun) ?? [])
        : group.filter((server) => scopeRank(server) === scopeRank(group[0])),
    ),
  );
  return {
    client,
    servers: members.filter((server) => winners.has(server) && !finalServer(server).disabled),
    provided: provided.filter(({ readers, hiddenBy }) => readers.includes(client) && !hiddenBy),
    repeated: byKey.filter(
      (group) =>
        !group[0].disabled &&
        !areMerged(group) &&
        distinct(group.map(({ source, project }) => `${source}\n${project}`)).length > 1,
    ),
  };
}

/** A client loads one profile at a time. Where profiles are laid over a main file, that file alone is one more. */
function byProfile(client: Client, servers: Server[]): Server[][] {
  const named = distinct(servers.flatMap(({ config }) => config.profile ?? []));
  const profiles = client.layout?.merges || named.length === 0 ? [undefined, ...named] : named;
  return profiles.map((profile) => servers.filter(({ config }) => (config.profile ?? profile) === profile));
}

/** With `everywhere` there is a setup for each project that a user's file speaks of, not only for this one. */
export function setupsOf({ servers, provided, named, cwd }: ConfigSelection, everywhere = named): Setup[] {
  return distinct([...servers, ...provided].flatMap(({ readers }) => readers)).flatMap((client) => {
    const own = servers.filter(({ readers }) => readers.includes(client));
    const here = named ? [cwd] : projectFolders(cwd);
    const placeOf = ({ project }: Server) =>
      project !== undefined && here.includes(project) ? cwd : project;
    const places = distinct(own.flatMap((server) => placeOf(server) ?? []));
    return (everywhere && places.length > 0 ? places : [cwd])
      .flatMap((place) =>
        byProfile(
          client,
          own.filter((server) => (placeOf(server) ?? place) === place),
        ),
      )
      .map((members) => setupOf(client, members, provided));
  });
}
