// Reads the config files that count in a folder. Every command that needs the user's servers starts here.
import { resolve } from 'node:path';
import { errorMessage } from '../base/errors.ts';
import type { Client } from '../model/clients/client.ts';
import { unknownClient } from '../model/clients/frameworks.ts';
import { type ConfigFile, readConfig } from './config-file.ts';
import { discoverConfigs, distinctFiles } from './discover.ts';
import { linkMerges } from './merges.ts';
import { type ConfiguredServer, canRun, loadServers } from './server.ts';

export interface ConfigRequest {
  /** Absent for the user's configs and those of the project at `cwd`. */
  files?: string[];
  cwd?: string;
  /** Absent for every client. */
  client?: Client;
  /** Also work out how entries are merged in the client's other projects, which reads their files. */
  everywhere?: boolean;
}

export interface LoadedConfigs {
  cwd: string;
  /** The files were given by name, and not searched for. */
  named: boolean;
  configs: ConfigFile[];
  /** Why each of the other files could not be read. */
  faults: string[];
  /** Every entry of `configs`, also one that is turned off, overridden or for another project. */
  servers: ConfiguredServer[];
}

/** It starts no server, and a file that cannot be read becomes a fault instead of an exception. */
export function loadConfigs({
  files,
  cwd: folder = '.',
  client,
  everywhere = false,
}: ConfigRequest = {}): LoadedConfigs {
  const cwd = resolve(folder);
  const paths = files
    ? distinctFiles(files.map((file) => resolve(cwd, file)))
    : discoverConfigs(cwd, client && [client]);
  const faults: string[] = [];
  const configs = paths.flatMap((path) => {
    try {
      return readConfig(path, client === unknownClient ? undefined : client);
    } catch (error) {
      faults.push(errorMessage(error));
      return [];
    }
  });
  const servers = loadServers(configs, cwd, client);
  linkMerges(servers, cwd, everywhere);
  return { cwd, named: files !== undefined, configs, faults, servers };
}

/** The entries that have a command or a URL, for callers that work without them if no config can be read. */
export function configuredServers(request?: ConfigRequest): ConfiguredServer[] {
  try {
    return loadConfigs(request).servers.filter(canRun);
  } catch {
    // The working directory may have been removed.
    return [];
  }
}
