// Reading a client's configs takes longer than a hook may, so what they say is kept until one of them changes.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { replaceFile, tryReadJson } from '../../base/files.ts';
import { version } from '../../base/package.ts';
import { shortKey } from '../../base/short-key.ts';
import { discoverConfigs } from '../../configs/discover.ts';
import { findClient } from '../../model/clients/index.ts';
import { hookFile, serverNamesFile } from '../../store/hooks.ts';
import { readSecrets } from './secrets.ts';
import type { HookedServer, Scope } from './server.ts';

/** A plugin can be installed without a change to any file that is watched. */
const MAX_AGE_MS = 600_000;

interface Remembered {
  servers: HookedServer[];
  files: string[];
  stamp: string;
  at: number;
}

// The readers of configs have a bundle of their own, since most runs need none of them.
const loadConfigReader = () => require('./read-configs.ts') as typeof import('./read-configs.ts');

/** Changes when the servers may have, or when a variable that holds a secret may have been set. */
function readStamp({ store, client, project }: Scope, files: string[]): string {
  const configs = discoverConfigs(project, [findClient(client) ?? []].flat());
  const watched = distinct([...configs, ...files, join(store, 'servers'), serverNamesFile(store, client)]);
  const changes = watched.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs);
  return shortKey(version, watched, changes, Object.keys(process.env).sort());
}

export function readServers(scope: Scope): HookedServer[] {
  const file = hookFile(scope.store, 'servers', `${shortKey(scope.client, scope.project)}.json`);
  const old = tryReadJson(file) as Partial<Remembered> | undefined;
  const isRecent = Math.abs(Date.now() - Number(old?.at)) < MAX_AGE_MS;
  if (isRecent && old?.servers && old.stamp === readStamp(scope, old.files ?? [])) return old.servers;

  const at = Date.now();
  const { servers, files } = loadConfigReader().readConfiguredServers(scope);
  try {
    // A file that changed while it was read may hold its secrets in other places by now.
    if (files.every((source) => statSync(source).ctimeMs < at)) {
      const remembered: Remembered = { servers, files, stamp: readStamp(scope, files), at };
      replaceFile(file, JSON.stringify(remembered));
    }
  } catch {
    // The user's rules must hold in a store that cannot be written.
  }
  return servers;
}

export const readServerSecrets = (scope: Scope, { name, secrets }: HookedServer): string[] =>
  secrets ? readSecrets(secrets) : loadConfigReader().readConfiguredSecrets(scope, name);
