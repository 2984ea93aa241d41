// Checks the name of a server that the user typed against the configs and the log.
import { UserError } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import { warn } from '../base/warn.ts';
import { listOf } from '../base/wording.ts';
import { flagValue } from '../configs/launch.ts';
import { loadSelection } from '../configs/selection.ts';
import { queryServerNames } from '../index/store-rules.ts';
import { resolveStores } from '../index/stores.ts';
import { readServerNames } from '../setup/server-names.ts';
import { catchUpAndRead } from './catch-up.ts';

export const FORCE_HELP = 'accept a server that no config or log names';

/** A config that cannot be read would otherwise look like one without servers. */
export function warnOfBrokenConfigs(): void {
  try {
    for (const fault of loadSelection({}).faults) warn(fault);
  } catch {
    // The working directory may have been removed, and the command can do without the configs.
  }
}

/** The index is slow to bring up to date, so it is asked only about a server that no config or session names. */
export async function readKnownNames(wanted: string[], store: string, config?: string[]): Promise<string[]> {
  const names = readServerNames(loadSelection({ config }), store);
  if (wanted.every((name) => names.includes(name))) return names;
  const logged = await catchUpAndRead(resolveStores([store]), queryServerNames);
  return [...new Set([...names, ...logged])].sort();
}

export async function checkServer(server: string, store: string, config?: string[]): Promise<void> {
  const names = await readKnownNames([server], store, config);
  if (names.includes(server)) return;
  if (!config) warnOfBrokenConfigs();
  if (names.length === 0)
    return warn(`no config or log names any server, so "${server}" could not be checked.`);
  const hint = didYouMean(server, names) || ` The servers are ${listOf(names, 12)}.`;
  throw new UserError(`no server is called "${server}".${hint} If the name is right, add --force.`);
}

/** A wrapper that was written by hand may have a `--name` other than its key. Its calls are known by that name alone. */
export function readLoggedName(server: string, config?: string[]): string {
  const [name = server, ...others] = new Set(
    loadSelection({ config })
      .servers.filter(({ name }) => name === server)
      .map(({ wrapping }) => flagValue(wrapping, '--name') ?? server),
  );
  if (name === server || others.length > 0) return server;
  warn(`the wrapper of "${server}" calls it "${name}", so the rule uses that name.`);
  return name;
}
