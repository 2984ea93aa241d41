// What is known about a conversation's servers apart from its transcript: configs, catalogs and `--catalog`.

import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { Cache } from '../../base/cache.ts';
import { groupBy } from '../../base/collections.ts';
import { type LoadedConfigs, loadConfigs } from '../../configs/configured.ts';
import { discoverConfigs } from '../../configs/discover.ts';
import { readPluginServers } from '../../configs/plugins/index.ts';
import { type ConfiguredServer, finalServer, originOf } from '../../configs/server.ts';
import { setupsOf } from '../../configs/setups.ts';
import type { Privacy } from '../../model/args.ts';
import type { Tool } from '../../model/catalog.ts';
import type { Client } from '../../model/clients/client.ts';
import { findClient, projectOfSource } from '../../model/clients/index.ts';
import { safe } from '../../model/clients/naming.ts';
import { knownSecrets } from '../../model/privacy/known-secrets.ts';
import { isWithin } from '../../model/project.ts';
import { loadCatalog } from '../../store/catalogs.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { readServerNames } from '../../store/hooks.ts';
import { findKnownServer, type KnownServer, knownServers } from '../../store/known-servers.ts';
import { type LastScanned, readLastScan } from '../../store/last-scan.ts';
import { keepsKeysOnly, readArgsSetting } from '../../store/settings.ts';
import type { ConversationInfo } from './format.ts';
import { NameResolver, type PartialServer } from './names.ts';
import type { Source } from './sources.ts';

const MAX_REMEMBERED = 200;

export interface SetupServer extends PartialServer {
  catalog?: string;
  /**
   * Why the client is taken to have had it: it was `given` with `--catalog`, or is `usual` for this client in this
   * project. Without either, it only helps to resolve tools' names.
   */
  standing?: 'given' | 'usual';
}

export interface Setup {
  servers: SetupServer[];
  names: NameResolver;
  /** The config entries of these servers. */
  entriesOf(servers: string[]): ConfiguredServer[];
  /** How to mask a call that went to any of these servers. */
  privacyOf(servers: string[]): Privacy;
}

interface ScannedConversation extends ConversationInfo {
  /** The servers that the last `scan` saw for its client. */
  scanned?: LastScanned[];
}

export class Setups {
  private readonly lastScan: LastScanned[];
  private readonly known: KnownServer[];
  private hash?: Privacy['hash'];
  private readonly argsSetting: ReturnType<typeof readArgsSetting>;
  /** A server inherits these from the user's shell, without a word of them in its entry. */
  private readonly environmentSecrets = knownSecrets(process.env, []);
  private readonly setups = new Cache<Setup>(MAX_REMEMBERED);
  private readonly configs = new Cache<LoadedConfigs>(MAX_REMEMBERED);
  private readonly catalogs = new Cache<Tool[] | undefined>(MAX_REMEMBERED);

  constructor(private readonly store: string) {
    this.known = knownServers(store);
    this.lastScan = readLastScan(store);
    this.argsSetting = readArgsSetting(store);
  }

  toolsOf(catalog = ''): Tool[] | undefined {
    return this.catalogs.get(catalog, () => loadCatalog(this.store, catalog));
  }

  of(info: ScannedConversation, source: Source): Setup {
    const key = JSON.stringify([info.client, info.project, source.path, info.scanned?.length]);
    return this.setups.get(key, () => this.make(info, source));
  }

  /**
   * A plain log names no rivals, and often no client. It is taken to come from the client that has the most of
   * its servers, by the last `scan` or else by what was listed earlier, and gets that client's other servers.
   */
  withLikeliestClient(info: ConversationInfo, called: string[]): ScannedConversation {
    const clientOf = ({ client }: LastScanned) => findClient(client)?.id;
    const fits = (server: LastScanned) =>
      called.includes(server.server_name) && (!info.client || clientOf(server) === info.client);
    const listings = (this.lastScan.some(fits) ? this.lastScan : this.known).filter(fits);
    const coverOf = (group: LastScanned[]) => new Set(group.map(({ server_name }) => server_name)).size;
    // The sort is stable, so of equals the latest comes first.
    const groups = [...groupBy(listings, (server) => clientOf(server) ?? '').values()];
    const best = groups.sort((a, b) => coverOf(b) - coverOf(a))[0]?.[0];
    if (!best) return info;
    const client = clientOf(best);
    const scanned = this.lastScan.includes(best)
      ? this.lastScan.filter((one) => clientOf(one) === client)
      : [];
    return { ...info, client, project: info.project ?? best.project, scanned };
  }

  /** The key is read only when it is needed, since a hook asks for a setup even in a store that it cannot write. */
  private hashText(text: string): string {
    this.hash ??= keyedHash(this.store);
    return this.hash(text);
  }

  private load(cwd: string, client?: Client, files?: string[]): LoadedConfigs {
    return this.configs.get(JSON.stringify([cwd, client?.id, files]), () =>
      loadConfigs({ cwd, client, files }),
    );
  }

  private make({ client, project, scanned }: ScannedConversation, source: Source): Setup {
    const cwd = project && isAbsolute(project) ? project : source.cwd;
    const profile = findClient(client);
    const hasConfigs = profile?.layout !== undefined;
    const loaded = this.load(cwd, hasConfigs ? profile : undefined);
    // An agent that is configured in code is taken to have run where `import` ran.
    const folder = project ?? (hasConfigs ? undefined : cwd);

    const listedHere = this.known.filter((known) => isWithin(folder, known.project));
    // A transcript does not say which profile was in use, so the servers of all of them count.
    const pluginServers = hasConfigs ? readPluginServers([profile], loaded) : [];
    const hooked = hasConfigs ? readServerNames(this.store, profile.id) : [];
    // Once a hook logs a plugin's server under its true name, transcripts must give it that name too.
    const nameOfPlugin = (name: string) =>
      hooked.includes(name) ? name : (profile?.loggedNames?.canonical?.(name) ?? name);
    const nameOf = (entry: ConfiguredServer) => ('provider' in entry ? nameOfPlugin(entry.name) : entry.name);
    const configured = setupsOf({ ...loaded, pluginServers })
      .flatMap(({ servers, disabled, pluginServers }) => [...servers, ...disabled, ...pluginServers])
      .map((entry): SetupServer => {
        const { prefix, disabled } = finalServer(entry);
        const name = nameOf(entry);
        if (!hasConfigs || !isWithin(folder, entry.project)) return { name, prefix };
        const known =
          findKnownServer(listedHere, originOf(entry)) ?? findKnownServer(this.known, originOf(entry));
        return {
          name,
          prefix: prefix ?? known?.prefix,
          catalog: known?.catalog_hash,
          standing: disabled ? undefined : 'usual',
        };
      });
    // The client's configs overrule what their entries listed at some earlier time.
    const listings = this.known.filter(
      ({ source }) => !(hasConfigs && loaded.configs.some(({ path }) => path === source)),
    );
    const local = [...configured, ...listings.flatMap((known) => fromListing(known, client, folder) ?? [])];
    if (!hasConfigs) local.sort((a, b) => rankOf(b) - rankOf(a));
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
    const isUnlisted = (name: string) => !local.some((server) => safe(server.name) === safe(name));
    const fromHooks = hooked.filter(isUnlisted).map((name): SetupServer => ({ name }));
    // Of several with one name, the first counts.
    const byName = new Map(
      [...given, ...fromScan, ...local, ...fromHooks].reverse().map((server) => [server.name, server]),
    );
    const servers = [...byName.values()].map((server) => ({
      ...server,
      tools: this.toolsOf(server.catalog),
    }));

    const elsewhere = new Set(
      listings.flatMap(({ server_name, source }) => (source && byName.has(server_name) ? source : [])),
    );
    // A plain log's client may be a guess, and its secrets are masked whichever client's config has them.
    for (const file of scanned ? discoverConfigs(cwd) : []) elsewhere.add(file);
    const entries = [
      ...loaded.servers,
      ...pluginServers,
      ...this.load(cwd, undefined, [...elsewhere]).servers,
    ];
    const entriesOf = (names: string[]) => entries.filter((entry) => names.includes(nameOf(entry)));
    return {
      servers,
      names: new NameResolver(servers, hasConfigs ? client : undefined),
      entriesOf,
      privacyOf: (names) => this.privacyOf(entriesOf(names), entries),
    };
  }

  private privacyOf(called: ConfiguredServer[], entries: ConfiguredServer[]): Privacy {
    return {
      hash: (text) => this.hashText(text),
      secrets: [...called.flatMap(({ secrets }) => secrets), ...this.environmentSecrets],
      args: keepsKeysOnly(this.argsSetting, called, entries) ? 'keys' : 'summary',
    };
  }
}

/** With no config to go by, the record of a server that says the most about it wins. */
const rankOf = ({ standing, catalog }: SetupServer) =>
  Number(standing !== undefined) + Number(catalog !== undefined);

/** A server that once listed its tools to a wrapper or to `scan`, if this conversation may have had it too. */
function fromListing(
  known: KnownServer,
  client: string | undefined,
  folder: string | undefined,
): SetupServer | undefined {
  const server = { name: known.server_name, catalog: known.catalog_hash, prefix: known.prefix };
  const owner = findClient(known.client);
  const ownProject = known.source && projectOfSource(known.source, homedir());
  const isHere =
    (owner?.layout && !owner.layout.projectFiles && owner.id === client) ||
    isWithin(folder, ownProject ?? known.project);
  if (client ? owner?.id === client : !owner?.layout) {
    if (isHere) return { ...server, standing: 'usual' };
    return client ? undefined : server;
  }
  // An unknown host may have borrowed a config that is in its folder or is written for bare names.
  return !client && isHere && (ownProject || owner?.naming.flat) ? server : undefined;
}
