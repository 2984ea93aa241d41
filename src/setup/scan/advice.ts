// The `install` commands that `scan` suggests. Each is first planned as `install` would plan it, and none is written.

import type { Installer, ScannedServer } from '../../analysis/scan/input.ts';
import { Cache } from '../../base/cache.ts';
import { distinct } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { shellWord } from '../../base/printable.ts';
import { type ConfigSelection, commandFor, isPicked } from '../../configs/selection.ts';
import type { ConfiguredServer } from '../../configs/server.ts';
import type { ClientSetup } from '../../configs/setups.ts';
import { FLAT } from '../../model/clients/naming.ts';
import { collisionsAmong } from '../../model/collision.ts';
import { findBlocker, reasonToLeave } from '../install/blockers.ts';
import { hasStaticCredential, readTrackedReason } from '../install/entry-checks.ts';
import { checkEntryEdits } from '../install/entry-edits.ts';
import { type PrefixMode, planPrefixes } from '../install/prefixes.ts';
import { readRenameRefusals } from '../install/renames/check.ts';
import type { ListResults } from '../listing/list.ts';

/** With more servers than this in one collision, leaving each out in turn takes too long. */
const MAX_LEFT_OUT_IN_TURN = 4;

/** Whether `install` can wrap it at all, once the user names it. */
export const canBeWrapped = (server: ConfiguredServer, selection: ConfigSelection) =>
  server.wrapped || (findBlocker(server, selection)?.canOverride ?? true);

function wouldWrap(server: ConfiguredServer, selection: ConfigSelection, listings: ListResults): boolean {
  if (!isPicked(selection.options, server.name) || readTrackedReason(selection, server.config)) return false;
  if (server.wrapped || selection.options.server) return canBeWrapped(server, selection);
  const { error, needsSignIn } = listings.get(server) ?? {};
  const mayNeedSignIn = server.remote && !hasStaticCredential(server) && (needsSignIn || error);
  return !mayNeedSignIn && !reasonToLeave(server, selection);
}

/** The prefixes that `install` would leave in place. Undefined if it would refuse to change anything. */
function simulateInstall(
  selection: ConfigSelection,
  mode: PrefixMode,
  listings: ListResults,
): Map<ConfiguredServer, string> | undefined {
  if (selection.faults.length > 0) return undefined;
  const targets = selection.servers.filter((server) => wouldWrap(server, selection, listings));
  try {
    const { prefixes } = planPrefixes(selection, targets, mode, (server) => listings.get(server));
    checkEntryEdits(
      [...prefixes].map(([server, prefix]) => ({ server, prefix, tools: listings.get(server)?.tools })),
      selection,
    );
    return prefixes;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** What `install` selects when it is given these servers and the files of their setup by name. */
function narrowed(
  selection: ConfigSelection,
  setup: ClientSetup,
  servers: ConfiguredServer[],
): ConfigSelection {
  const configs = selection.named ? selection.configs : distinct(setup.servers.map(({ config }) => config));
  const config = selection.options.config ?? configs.map(({ path }) => path);
  return {
    ...selection,
    options: { ...selection.options, config, server: distinct(servers.map(({ name }) => name)) },
    named: true,
    configs,
    faults: [],
    servers: selection.servers.filter((server) => configs.includes(server.config)),
  };
}

function installCommand({ options }: ConfigSelection, words: string): string {
  const named = (options.server ?? []).map((name) => `--server ${shellWord(name)}`);
  return commandFor(options, ['install', words, ...named].filter(Boolean).join(' '));
}

/** Gives each setup its installer. `entries` leads from a server as the findings have it back to its entry. */
export function installersFor(scanned: ConfigSelection, listings: ListResults) {
  const whole = { ...scanned, options: { ...scanned.options, server: undefined, skip: undefined } };
  const simulations = new Cache<ReturnType<typeof simulateInstall>>();
  const outcomeOf = (selection: ConfigSelection, mode: PrefixMode) =>
    simulations.get(installCommand(selection, mode), () => simulateInstall(selection, mode, listings));

  return (setup: ClientSetup, entries: Map<ScannedServer, ConfiguredServer>): Installer => {
    const entriesOf = (servers: ScannedServer[]) =>
      servers.flatMap((server) => (server.unwrappable ? [] : (entries.get(server) ?? [])));
    const only = (servers: ConfiguredServer[]) => narrowed(whole, setup, servers);
    const naming = setup.client.naming.assumed ? FLAT : setup.client.naming;

    const separates = (servers: ScannedServer[], prefixes: Map<ConfiguredServer, string>) => {
      const planned = servers.map((server) => ({
        ...server,
        prefix: prefixes.get(entries.get(server) as ConfiguredServer) || server.prefix,
      }));
      const changes = planned.some(({ prefix }, index) => prefix !== servers[index]?.prefix);
      return changes && collisionsAmong(planned, naming).length === 0;
    };

    return {
      command(servers) {
        const own = entriesOf(servers);
        const reachesAll =
          whole.faults.length === 0 && own.every((server) => wouldWrap(server, whole, listings));
        return installCommand(reachesAll ? whole : only(own), '');
      },
      prefixing(servers, mode) {
        const own = entriesOf(servers);
        if (own.length === 0) return undefined;
        // One server may keep its names, such as one whose tools a rule names.
        const allButOne =
          own.length > 1 && own.length <= MAX_LEFT_OUT_IN_TURN
            ? own.map((kept) => own.filter((server) => server !== kept))
            : [];
        const tries = [...(mode === 'auto' ? [whole] : []), ...[own, ...allButOne].map(only)];
        const working = tries.find((selection) => {
          const outcome = outcomeOf(selection, mode);
          return outcome && separates(servers, outcome);
        });
        return working && installCommand(working, `--prefix ${mode}`);
      },
      refusal(prefixes) {
        const renames = [...prefixes].flatMap(([scanned, prefix]) =>
          entriesOf([scanned]).map((server) => ({ server, prefix, tools: listings.get(server)?.tools })),
        );
        try {
          return readRenameRefusals(renames, whole).join(' ') || undefined;
        } catch (error) {
          // The search itself failed, and `install` will say why.
          if (error instanceof UserError) return undefined;
          throw error;
        }
      },
    };
  };
}
