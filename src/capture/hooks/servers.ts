// What a hook knows of its client's servers. Reading the configs takes longer than a hook may, so what they say
// is kept in the store until one of them changes.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { replaceFile, tryReadJson } from '../../base/files.ts';
import { version } from '../../base/package.ts';
import { shortKey } from '../../base/short-key.ts';
import { discoverConfigs } from '../../configs/discover.ts';
import { flagValue } from '../../configs/launch.ts';
import { type ConfiguredServer, finalServer } from '../../configs/server.ts';
import { findClient } from '../../model/clients/index.ts';
import { maskText } from '../../model/privacy/mask.ts';
import { hookFile, serverNamesFile } from '../../store/hooks.ts';
import { type SetupServer, Setups } from '../transcripts/setup.ts';
import { locateSecrets, readSecrets, type SecretPlace } from './secrets.ts';

/** A plugin can be installed without a change to any file that is watched. */
const MAX_AGE_MS = 600_000;

export interface HookedServer extends Omit<SetupServer, 'tools'> {
  /** The name that its wrapper logs, if it has one. */
  wrappedAs?: string;
  /** Its wrapper's `--args`. */
  args?: ConfiguredServer['args'];
  /** Gemini CLI runs its tools without asking, whatever a hook says. Absent where no config has it. */
  trusted?: boolean;
  /** The `launchKey` of its URL or command. */
  launch?: string;
  /** Absent where they can only be had by reading the configs. */
  secrets?: SecretPlace[];
}

export interface Scope {
  store: string;
  client: string;
  project: string;
}

interface Remembered {
  files: string[];
  stamp: string;
  at: number;
  servers: HookedServer[];
}

export const launchKey = (words: string[]) => shortKey(maskText(words.join(' ')));

const readSetup = ({ store, client, project }: Scope) =>
  new Setups(store).of({ client, project }, { path: '', cwd: project });

function readStamp({ store, client, project }: Scope, files: string[]): string {
  const configs = discoverConfigs(project, [findClient(client) ?? []].flat());
  const watched = distinct([...configs, ...files, join(store, 'servers'), serverNamesFile(store, client)]);
  const changes = watched.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs);
  return shortKey(version, watched, changes, Object.keys(process.env).sort());
}

function describeServer({ tools, ...server }: SetupServer, entries: ConfiguredServer[]): HookedServer {
  const entry = entries[0] && finalServer(entries[0]);
  const secrets = entries.flatMap(({ secrets }) => secrets);
  return {
    ...server,
    wrappedAs: flagValue(entry?.wrapping, '--name'),
    args: entries.find(({ args }) => args === 'keys')?.args,
    trusted: entry && entries.some(({ entry }) => entry.value.trust === true),
    launch: entry && launchKey(entry.url ? [entry.url] : entry.command),
    secrets: locateSecrets(secrets, distinct(entries.map(({ source }) => source))),
  };
}

export function readServers(scope: Scope): HookedServer[] {
  const file = hookFile(scope.store, 'servers', `${shortKey(scope.client, scope.project)}.json`);
  const old = tryReadJson(file) as Partial<Remembered> | undefined;
  const isFresh = Math.abs(Date.now() - Number(old?.at)) < MAX_AGE_MS;
  if (isFresh && old?.servers && old.stamp === readStamp(scope, old.files ?? [])) return old.servers;

  const setup = readSetup(scope);
  const servers = setup.servers.map((server) => describeServer(server, setup.entriesOf([server.name])));
  const files = distinct(setup.entriesOf(servers.map(({ name }) => name)).map(({ source }) => source));
  try {
    const remembered: Remembered = { files, stamp: readStamp(scope, files), at: Date.now(), servers };
    replaceFile(file, JSON.stringify(remembered));
  } catch {
    // The user's rules must hold in a store that cannot be written.
  }
  return servers;
}

export const readServerSecrets = (scope: Scope, { name, secrets }: HookedServer): readonly string[] =>
  secrets ? readSecrets(secrets) : readSetup(scope).privacyOf([name]).secrets;
