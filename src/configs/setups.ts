// Which servers a client has in a folder, once its scopes, profiles and merges are applied.

import { distinct, type Group, groupBy } from '../base/collections.ts';
import type { Client } from '../model/clients/client.ts';
import type { LoadedConfigs } from './configured.ts';
import { projectFolders } from './discover.ts';
import type { PluginServer } from './plugins/index.ts';
import { type ConfiguredServer, canRun, finalServer } from './server.ts';

/** The servers that one client sees together. */
export interface ClientSetup {
  client: Client;
  /** The configured servers that the client runs. */
  servers: ConfiguredServer[];
  /** The servers that it would run if they were not turned off. */
  disabled: ConfiguredServer[];
  /** The servers that it also has from plugins, extensions and connectors. */
  pluginServers: PluginServer[];
  /** Entries of one key of which the client uses only one, with that one first if it is known. */
  repeated: Group<ConfiguredServer>[];
}

/** A user's entry for one project overrides the project's own, which overrides the user's general one. */
export const scopeRank = ({ project, config }: ConfiguredServer) =>
  project === undefined ? 2 : Number(config.project !== undefined);

const areMerged = (group: Group<ConfiguredServer>) =>
  group.every(({ merges }) => merges.some((merge) => group[0].merges.includes(merge)));

function setupOf(client: Client, members: ConfiguredServer[], pluginServers: PluginServer[]): ClientSetup {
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
    disabled: members.filter(
      (server) => winners.has(server) && finalServer(server).disabled && canRun(server),
    ),
    pluginServers: pluginServers.filter(({ readers, hiddenBy }) => readers.includes(client) && !hiddenBy),
    repeated: byKey.filter(
      (group) =>
        !group[0].disabled &&
        !areMerged(group) &&
        distinct(group.map(({ source, project }) => `${source}\n${project}`)).length > 1,
    ),
  };
}

/** A client loads one profile at a time. One that merges a profile into its main file can also run with none. */
function byProfile(client: Client, servers: ConfiguredServer[]): ConfiguredServer[][] {
  const named = distinct(servers.flatMap(({ config }) => config.profile ?? []));
  const profiles = client.layout?.merges || named.length === 0 ? [undefined, ...named] : named;
  return profiles.map((profile) => servers.filter(({ config }) => (config.profile ?? profile) === profile));
}

/** One setup for each client and profile at `cwd`, or with `everywhere` in each project that the configs name. */
export function setupsOf(
  { servers, pluginServers = [], named, cwd }: LoadedConfigs & { pluginServers?: PluginServer[] },
  everywhere = named,
): ClientSetup[] {
  return distinct([...servers, ...pluginServers].flatMap(({ readers }) => readers)).flatMap((client) => {
    const own = servers.filter(({ readers }) => readers.includes(client));
    const here = named ? [cwd] : projectFolders(cwd);
    const placeOf = ({ project }: ConfiguredServer) =>
      project !== undefined && here.includes(project) ? cwd : project;
    const places = distinct(own.flatMap((server) => placeOf(server) ?? []));
    return (everywhere && places.length > 0 ? places : [cwd])
      .flatMap((place) =>
        byProfile(
          client,
          own.filter((server) => (placeOf(server) ?? place) === place),
        ),
      )
      .map((members) => setupOf(client, members, pluginServers));
  });
}
