import { resolve } from 'node:path';
import { readConfig } from './config-file.ts';
import { discoverConfigs } from './discover.ts';
import { type ConfiguredServer, canRun, serversIn } from './server.ts';

export type { ConfiguredServer };

function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/**
 * The servers in `files`, or else in the user's configs and those of the project at `cwd`. It starts nothing
 * and skips what it cannot read. What is built into a client, with neither command nor URL, is left out.
 */
export function configuredServers(options: { files?: string[]; cwd?: string } = {}): ConfiguredServer[] {
  return orNothing(() => {
    const cwd = resolve(options.cwd ?? '.');
    const files = options.files?.map((file) => resolve(cwd, file)) ?? discoverConfigs(cwd);
    const configs = files.flatMap((file) => orNothing(() => [readConfig(file)]));
    return serversIn(configs, cwd)
      .filter(canRun)
      .map(
        ({
          config,
          entry,
          launch,
          wrapping,
          command,
          env,
          filter,
          expand,
          readers,
          merges,
          merged,
          ...server
        }) => server,
      );
  });
}
