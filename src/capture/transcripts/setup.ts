// What is known about a conversation's servers apart from its transcript: configs, catalogs and `--catalog`.
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { Cache } from '../../base/cache.ts';
import { groupBy } from '../../base/collections.ts';
import { type ConfiguredServer, configuredServers } from '../../configs/configured.ts';
import { discoverConfigs } from '../../configs/discover.ts';
import type { Privacy } from '../../model/args.ts';
import type { Tool } from '../../model/catalog.ts';
import { findClient, projectOfSource } from '../../model/clients/index.ts';
import { isWithin } from '../../model/project.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { type KnownServer, knownServers } from '../../store/known-servers.ts';
import { type LastScanned, readLastScan } from '../../store/last-scan.ts';
import { readArgsSetting } from '../../store/settings.ts';
import type { ConversationInfo } from './format.ts';
import { NameResolver, type PartialServer } from './names.ts';
import type { Source } from './sources.ts';

const MAX_REMEMBERED = 200;

export interface SetupServer extends PartialServer {
  catalog?: string;
  /** `given` by `--catalog`, or `usual` for this client in this project. Otherwise only its name is of use. */
  standing?: 'given' | 'usual';
}

export interface Setup {
  servers: SetupServer[];
  names: NameResolver;
  /** For a call to any of these servers. */
  privacyOf(servers: string[]): Privacy;
}

interface ScannedSetting extends ConversationInfo {
  /** The servers that the last `scan` saw for its client. */
  scanned?: LastScanned[];
}

export class Setups {
  private readonly lastScan: LastScanned[];
  private readonly known: KnownServer[];
  private readonly hash: Privacy['hash'];
  private readonly argsSetting: ReturnType<typeof readArgsSetting>;
  private readonly setups = new Cache<Setup>(MAX_REMEMBERED);
  private readonly configs = new Cache<ConfiguredServer[]>(MAX_REMEMBERED);
  private readonly catalogs = new Cache<Tool[] | undefined>(MAX_REMEMBERED);

  constructor(private readonly store: string) {
    this.known = knownServers(store).sort((a, b) => Number(a.ts < b.ts) - Number(a.ts > b.ts));
    this.lastScan = readLastScan(store);
    this.hash = keyedHash(store);
    this.argsSetting = readArgsSetting(store);
  }

  toolsOf(catalog = ''): Tool[] | undefined {
    return this.catalogs.get(catalog, () => loadCatalog(this.store, catalog));
  }

  of(setting: ScannedSetting, source: Source): Setup {
    const key = JSON.stringify([setting.client, setting.project, source.path, setting.scanned?.length]);
    return this.setups.get(key, () => this.make(setting, source));
  }

  /**
   * A plain log names no rivals, and often no client. It is taken to come from the client that has the most of
   * its servers, by the last `scan` or else by what was listed earlier, and gets that client's other servers.
   */
  withLikeliestClient(setting: ConversationInfo, called: string[]): ScannedSetting {
    const clientOf = ({ client }: LastScanned) => findClient(client)?.id;
    const fits = (server: LastScanned) =>
      called.includes(server.server_name) && (!setting.client || clientOf(server) === setting.client);
    const listings = (this.lastScan.some(fits) ? this.lastScan : this.known).filter(fits);
    const coverOf = (group: LastScanned[]) => new Set(group.map(({ server_name }) => server_name)).size;
    // The sort is stable, so of equals the latest comes first.
    const groups = [...groupBy(listings, (server) => clientOf(server) ?? '').values()];
    const best = groups.sort((a, b) => coverOf(b) - coverOf(a))[0]?.[0];
    if (!best) return setting;
    const client = clientOf(best);
    const scanned = this.lastScan.includes(best)
      ? this.lastScan.filter((one) => clientOf(one) === client)
      : [];
    return { ...setting, client, project: setting.project ?? best.project, scanned };
  }

  private entriesIn(files: string[], cwd: string): ConfiguredServer[] {
    return this.configs.get(JSON.stringify([cwd, files]), () => configuredServers({ files, cwd }));
  }

  private make({ client, project, scanned }: ScannedSetting, source: Source): Setup {
    const cwd = project && isAbsolute(project) ? project : source.cwd;
    const profile = findClient(client);
    const hasConfigs = profile?.layout !== undefined;
    const files = discoverConfigs(cwd, hasConfigs ? [profile] : undefined);
    const entries = this.entriesIn(files, cwd);
    // An agent that is configured in code is taken to have run where `import` ran.
    const folder = project ?? (hasConfigs ? undefined : cwd);

    const configured = entries
      .filter((entry) => isWithin(cwd, entry.project))
      .sort((a, b) => Number(!a.project) - Number(!b.project))
      .map((entry) =>
        memberOf(
          entry,
          hasConfigs && isWithin(folder, entry.project),
          this.lastListing(entry, folder, entries),
        ),
      );
    const listings = this.known.filter(({ source }) => !(hasConfigs && source && files.includes(source)));
    const ran = listings.flatMap((known) => memberFrom(known, client, folder) ?? []);
    const given = (source.catalogs ?? []).map((server): SetupServer => {
      const prefix = server.prefix ?? configured.find(({ name }) => name === server.name)?.prefix;
      return { ...server, prefix, standing: 'given' };
    });
    const fromScan = (scanned ?? []).map(
      ({ server_name: name, prefix, catalog_hash: catalog }): SetupServer => ({
        name,
        prefix,
        catalog,
        standing: 'usual',
      }),
    );
    const byStanding = [...configured, ...ran].sort((a, b) => rankOf(b) - rankOf(a));
    // Of several with one name, the first counts.
    const members = new Map(
      [...given, ...fromScan, ...(hasConfigs ? [...configured, ...ran] : byStanding)]
        .reverse()
        .map((member) => [member.name, member]),
    );
    const servers = [...members.values()].map((member) => ({
      ...member,
      tools: this.toolsOf(member.catalog),
    }));

    const elsewhere = new Set(
      listings.filter(({ server_name }) => members.has(server_name)).flatMap(({ source }) => source ?? []),
    );
    // A plain log's client may be a guess, and its secrets are masked whichever client's config has them.
    for (const file of scanned ? discoverConfigs(cwd) : []) elsewhere.add(file);
    const guarded = [...entries, ...this.entriesIn([...elsewhere], cwd)];
    return {
      servers,
      names: new NameResolver(servers, hasConfigs ? client : undefined),
      privacyOf: (names) => {
        const named = guarded.filter(({ name }) => names.includes(name));
        // Until the user has chosen for the store, one entry with `--args keys` speaks for all of this client's servers.
        const deciding = this.argsSetting === undefined ? guarded : named;
        const keysOnly =
          (this.argsSetting ?? 'summary') !== 'summary' || deciding.some((entry) => entry.args === 'keys');
        const args = keysOnly ? 'keys' : 'summary';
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
}

const rankOf = ({ standing, catalog }: SetupServer) =>
  Number(standing !== undefined) + Number(catalog !== undefined);

function memberOf(
  { name, prefix, disabled }: ConfiguredServer,
  isOurs: boolean,
  known?: KnownServer,
): SetupServer {
  if (!isOurs) return { name, prefix };
  return {
    name,
    prefix: prefix ?? known?.prefix,
    catalog: known?.catalog_hash,
    standing: disabled ? undefined : 'usual',
  };
}

/** What a server that listed its tools to a wrapper or to `scan` is to this conversation, if anything. */
function memberFrom(
  known: KnownServer,
  client: string | undefined,
  folder: string | undefined,
): SetupServer | undefined {
  const member = { name: known.server_name, catalog: known.catalog_hash, prefix: known.prefix };
  const its = findClient(known.client);
  const ownProject = known.source && projectOfSource(known.source, homedir());
  const isHere =
    (its?.layout && !its.layout.projectFiles && its.id === client) ||
    isWithin(folder, ownProject ?? known.project);
  if (client ? its?.id === client : !its?.layout) {
    if (isHere) return { ...member, standing: 'usual' };
    return client ? undefined : member;
  }
  // An unknown host may have borrowed a config that is in its folder or is written for bare names.
  return !client && isHere && (ownProject || its?.naming.flat) ? member : undefined;
}
