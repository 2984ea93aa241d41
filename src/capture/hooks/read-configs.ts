// Reads a client's servers from its configs and plugins, as an import does.
import { distinct } from '../../base/collections.ts';
import { flagValue } from '../../configs/launch.ts';
import { type ConfiguredServer, finalServer } from '../../configs/server.ts';
import { type SetupServer, Setups } from '../transcripts/setup.ts';
import { locateSecrets } from './secrets.ts';
import { type HookedServer, launchKey, type Scope } from './server.ts';

const readSetup = ({ store, client, project }: Scope) =>
  new Setups(store).of({ client, project }, { path: '', cwd: project });

const filesOf = (entries: ConfiguredServer[]) => distinct(entries.map(({ source }) => source));
const secretsOf = (entries: ConfiguredServer[]) => entries.flatMap(({ secrets }) => secrets);

function readServer({ tools, ...server }: SetupServer, entries: ConfiguredServer[]): HookedServer {
  const entry = entries[0] && finalServer(entries[0]);
  return {
    ...server,
    wrappedAs: flagValue(entry?.wrapping, '--name'),
    args: entries.find(({ args }) => args === 'keys')?.args,
    launch: entry && launchKey(entry.url ? [entry.url] : entry.command),
    secrets: locateSecrets(secretsOf(entries), filesOf(entries)),
  };
}

/** `files` are those that hold the servers' entries. */
export function readConfiguredServers(scope: Scope): { servers: HookedServer[]; files: string[] } {
  const { servers, entriesOf } = readSetup(scope);
  return {
    servers: servers.map((server) => readServer(server, entriesOf([server.name]))),
    files: filesOf(entriesOf(servers.map(({ name }) => name))),
  };
}

export const readConfiguredSecrets = (scope: Scope, server: string) =>
  secretsOf(readSetup(scope).entriesOf([server]));
