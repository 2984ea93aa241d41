// What is known about a conversation's servers apart from its transcript: configs, catalogs and `--catalog`.
import { homedir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { findClient, projectOfSource } from '../clients/index.ts';
import { type ConfiguredServer, configuredServers } from '../configs/configured.ts';
import { discoverConfigs } from '../configs/discover.ts';
import { loadCatalog } from '../log/catalogs.ts';
import { keyedHash } from '../log/hash-key.ts';
import { type KnownServer, knownServers } from '../log/known-servers.ts';
import type { Privacy } from '../record/args.ts';
import type { Tool } from '../record/catalog.ts';
import type { Setting } from './format.ts';
import { Names, type Server } from './names.ts';
import type { Source } from './sources.ts';

const MAX_REMEMBERED = 200;

export interface Member extends Server {
  catalog?: string;
  /** `given` by `--catalog`, or `usual` for this client in this project. Otherwise only its name is of use. */
  standing?: 'given' | 'usual';
}

export interface Setup {
  servers: Member[];
  names: Names;
  /** For a call to any of these servers. */
  privacyOf(servers: string[]): Privacy;
}

const isWithin = (folder: string | undefined, project: string | undefined) =>
  project === undefined || folder === project || (folder?.startsWith(project + sep) ?? false);

function remembering<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (cache.has(key)) return cache.get(key) as T;
  if (cache.size >= MAX_REMEMBERED) cache.clear();
  const made = make();
  cache.set(key, made);
  return made;
}

export class Setups {
  private readonly known: KnownServer[];
  private readonly hash: Privacy['hash'];
  private readonly setups = new Map<string, Setup>();
  private readonly configs = new Map<string, ConfiguredServer[]>();
  private readonly catalogs = new Map<string, Tool[] | undefined>();

  constructor(private readonly store: string) {
    this.known = knownServers(store).sort((a, b) => Number(a.ts < b.ts) - Number(a.ts > b.ts));
    this.hash = keyedHash(store);
  }

  toolsOf(catalog = ''): Tool[] | undefined {
    return remembering(this.catalogs, catalog, () => loadCatalog(this.store, catalog));
  }

  of({ client, project }: Setting, source: Source): Setup {
    const key = JSON.stringify([client, project, source.path]);
    return remembering(this.setups, key, () => this.make(client, project, source));
  }

  private make(client: string | undefined, project: string | undefined, source: Source): Setup {
    const cwd = project && isAbsolute(project) ? project : source.cwd;
    const profile = findClient(client);
    const files = discoverConfigs(cwd, profile?.layout && [profile]);
    const entries = remembering(this.configs, JSON.stringify([cwd, files]), () =>
      configuredServers({ files, cwd }),
    );
    // The host of an agent that is configured in code is taken to run where `import` ran.
    const folder = project ?? (profile?.layout?.projectFiles ? undefined : cwd);
    const servers = new Map<string, Member>();
    const add = (server: Member) => {
      if (!servers.has(server.name))
        servers.set(server.name, { ...server, tools: this.toolsOf(server.catalog) });
    };

    const inReach = entries.filter((entry) => isWithin(cwd, entry.project));
    const byScope = inReach.toSorted((a, b) => Number(!a.project) - Number(!b.project));
    const prefixOf = (name: string) => byScope.find((entry) => entry.name === name)?.prefix;
    for (const [name, catalog] of source.catalogs ?? [])
      add({ name, catalog, prefix: prefixOf(name), standing: 'given' });
    const unlisted = this.known.filter((known) => this.isUnlisted(known, client, folder, files));
    const addUnlisted = () => {
      for (const { server_name: name, catalog_hash: catalog, prefix } of unlisted)
        add({ name, catalog, prefix, standing: 'usual' });
    };
    if (!profile?.layout) addUnlisted();
    for (const entry of byScope) {
      const isOurs = profile?.layout !== undefined && isWithin(folder, entry.project);
      const known = isOurs ? this.lastListing(entry, folder, entries) : undefined;
      const standing = isOurs && !entry.disabled ? 'usual' : undefined;
      add({
        name: entry.name,
        prefix: entry.prefix ?? known?.prefix,
        catalog: known?.catalog_hash,
        standing,
      });
    }
    addUnlisted();

    const members = [...servers.values()];
    return {
      servers: members,
      names: new Names(members, profile?.layout && client),
      privacyOf: (names) => {
        const named = entries.filter(({ name }) => names.includes(name));
        const args = named.some((entry) => 'args' in entry && entry.args === 'keys') ? 'keys' : 'summary';
        return { hash: this.hash, secrets: named.flatMap(({ secrets }) => secrets), args };
      },
    };
  }

  private lastListing(entry: ConfiguredServer, folder: string | undefined, entries: ConfiguredServer[]) {
    const listings = this.known.filter(
      ({ server_name, source }) => server_name === entry.name && source === entry.source,
    );
    // One file can hold a key once for each project, and then only a listing from this project will do.
    const isOnlyOne =
      entries.filter(({ name, source }) => name === entry.name && source === entry.source).length === 1;
    return listings.find(({ project }) => isWithin(folder, project)) ?? (isOnlyOne ? listings[0] : undefined);
  }

  /** A server that this client ran in this project, from none of the configs that are found by themselves. */
  private isUnlisted(
    known: KnownServer,
    client: string | undefined,
    folder: string | undefined,
    files: string[],
  ) {
    if (known.source && files.includes(known.source)) return false;
    const itsClient = findClient(known.client);
    if (client ? itsClient?.id !== client : itsClient?.layout) return false;
    if (itsClient?.layout && !itsClient.layout.projectFiles) return true;
    return isWithin(folder, (known.source && projectOfSource(known.source, homedir())) ?? known.project);
  }
}
