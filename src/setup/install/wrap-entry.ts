// Puts the wrapper around one entry's command or URL.
import { relative } from 'node:path';
import type { JsonObject } from '../../base/json.ts';
import { otherThanDefault, storeDir } from '../../base/store-dir.ts';
import { flagValue, launchOf, setWords } from '../../configs/launch.ts';
import type { SelectionOptions } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import { referenceIn } from '../../configs/variables.ts';
import type { Flag } from '../../configs/wrap-flags.ts';
import type { ArgsMode } from '../../store/settings.ts';
import { keepNodeOptionsForServer } from './node-options.ts';
import type { PrefixMode } from './prefixes.ts';
import { toCommandEntry, urlFlag } from './remote-entry.ts';

export interface InstallOptions extends SelectionOptions {
  prefix?: PrefixMode;
  portable?: boolean;
  onCollision?: string;
  args?: ArgsMode;
  sqlite?: boolean;
  dryRun?: boolean;
  /** False for `--no-hooks` and `--no-wrap`. */
  hooks?: boolean;
  wrap?: boolean;
}

/** A team's file must hold no path of this machine. */
function portableSource({ config }: ConfiguredServer, cwd: string): string {
  const path = relative(config.project ?? cwd, config.path).replaceAll('\\', '/');
  return config.project && config.layout.variables?.includes('${workspaceFolder}')
    ? `\${workspaceFolder}/${path}`
    : path;
}

/** The user has said with `--client flat` what the client's profile only guesses, and that must not be undone. */
export const isStatedFlat = ({ wrapping, config }: ConfiguredServer) =>
  flagValue(wrapping, '--client') === 'flat' && config.clients.every(({ naming }) => naming.assumed);

/** The wrapper's flags. One that is `undefined` below is not decided by the options, and stays as the entry has it. */
export function flagsFor(
  server: ConfiguredServer,
  prefix: string,
  options: InstallOptions,
  cwd: string,
): Flag[] {
  const { name, config, filter, wrapping } = server;
  const store = otherThanDefault(storeDir(options.store));
  const written = flagValue(wrapping, '--prefix') ?? '';
  const keepsVariable = !prefix && options.prefix !== 'none' && referenceIn(written);
  const maybe = (value: string | undefined) => (value ? [value] : undefined);
  const client = isStatedFlat(server) && !options.client ? undefined : config.clients[0]?.id;
  const decided: Record<string, (string | undefined)[] | undefined> = {
    '--name': [name],
    // Where several clients read the file, the handshake tells which one is running.
    '--client': config.clients.length > 1 ? [] : maybe(client),
    '--source': [options.portable ? portableSource(server, cwd) : config.path],
    '--prefix': keepsVariable ? undefined : (maybe(prefix) ?? []),
    '--on-collision': maybe(options.onCollision),
    '--args': options.args === 'summary' ? [] : maybe(options.args),
    '--sqlite': options.sqlite ? [undefined] : undefined,
    '--store': options.portable ? [] : (maybe(store) ?? (options.store ? [] : undefined)),
    '--hide': filter.hide,
    '--only': filter.only,
  };
  const existing = wrapping?.flags ?? [];
  return [
    ...Object.entries(decided).flatMap(
      ([flag, values]) =>
        values?.map((value): Flag => [flag, value]) ?? existing.filter(([other]) => other === flag).slice(-1),
    ),
    ...existing.filter(([flag]) => !(flag in decided)),
  ];
}

/** `start` is the command that runs this product. The entry is changed in place. */
export function wrapEntry(
  entry: JsonObject,
  { config, wrapping, remote }: ConfiguredServer,
  start: string[],
  flags: Flag[],
): void {
  const launch = launchOf(entry, config.layout);
  const inner = wrapping?.inner ?? launch.words;
  if (!remote) keepNodeOptionsForServer(launch);
  const all = [
    ...flags.map(
      ([flag, value]): Flag => (flag === '--url' && value ? urlFlag(launch, value) : [flag, value]),
    ),
    ...(launch.url === undefined ? [] : toCommandEntry(launch, config.layout)),
  ];
  // The wrapper would take a separate value that starts with `--` for the next flag.
  const own = all.flatMap(([flag, value]) =>
    value?.startsWith('--') ? `${flag}=${value}` : [flag, value ?? []].flat(),
  );
  setWords(launch, config.layout, [...start, 'wrap', ...own, ...(inner.length > 0 ? ['--', ...inner] : [])]);
}
