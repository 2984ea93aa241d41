// The `install` commands that `scan` suggests. Each is first planned as `install` would plan it, and none is written.

import type { Installer, Scanned } from '../../analysis/scan/finding.ts';
import { Cache } from '../../base/cache.ts';
import { distinct } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { shellWord } from '../../base/printable.ts';
import { keysTwiceIn } from '../../configs/duplicate-keys.ts';
import { type ConfigSelection, commandFor, isPicked } from '../../configs/selection.ts';
import type { Server } from '../../configs/server.ts';
import type { Setup } from '../../configs/setups.ts';
import { FLAT } from '../../model/clients/naming.ts';
import { collisionsAmong } from '../../model/collision.ts';
import { readHindrance, reasonToLeave } from '../install/hindrance.ts';
import { hasStaticCredential, sharedWithTeam } from '../install/obstacles.ts';
import { checkOrphans } from '../install/orphans.ts';
import { type PrefixMode, planPrefixes } from '../install/prefixing.ts';
import type { Listing } from '../listing/list.ts';

/** With more servers than this in one collision, leaving each out in turn takes too long. */
const MOST_TRIED_APART = 4;

type Listings = Map<Server, Listing>;

/** Whether `install` can wrap it at all, once the user names it. */
export const canBeWrapped = (server: Server, selection: ConfigSelection) =>
  server.wrapped || (readHindrance(server, selection)?.isDoubt ?? true);

function wouldWrap(server: Server, selection: ConfigSelection, listings: Listings): boolean {
  if (!isPicked(selection.options, server.name) || sharedWithTeam(selection, server.config)) return false;
  if (server.wrapped || selection.options.server) return canBeWrapped(server, selection);
  const { error, needsSignIn } = listings.get(server) ?? {};
  const mayNeedSignIn = server.remote && !hasStaticCredential(server) && (needsSignIn || error);
  return !mayNeedSignIn && !reasonToLeave(server, selection);
}

/** The prefixes that `install` would leave in place, or the reason that it would give for changing nothing. */
function rehearse(
  selection: ConfigSelection,
  mode: PrefixMode,
  listings: Listings,
): Map<Server, string> | string {
  const targets = selection.servers.filter((server) => wouldWrap(server, selection, listings));
  const [twice] = distinct(targets.map(({ config }) => config)).flatMap(keysTwiceIn);
  const fault = selection.faults[0] ?? twice?.message;
  if (fault) return fault;
  try {
    const { prefixes } = planPrefixes(selection, targets, mode, (server) => listings.get(server));
    const renames = [...prefixes]
      .filter(([server, prefix]) => (server.prefix ?? '') !== prefix)
      .map(([server, prefix]) => ({ server, prefix, tools: listings.get(server)?.tools }));
    checkOrphans(renames, selection);
    return prefixes;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/** What `install` selects when it is given these servers and the files of their setup by name. */
function narrowed(selection: ConfigSelection, setup: Setup, servers: Server[]): ConfigSelection {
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
export function installersFor(scanned: ConfigSelection, listings: Listings) {
  const whole = { ...scanned, options: { ...scanned.options, server: undefined, skip: undefined } };
  const rehearsals = new Cache<ReturnType<typeof rehearse>>();
  const outcomeOf = (selection: ConfigSelection, mode: PrefixMode) =>
    rehearsals.get(installCommand(selection, mode), () => rehearse(selection, mode, listings));

  return (setup: Setup, entries: Map<Scanned, Server>): Installer => {
    const entriesOf = (servers: Scanned[]) =>
      servers.flatMap((server) => (server.unwrappable ? [] : (entries.get(server) ?? [])));
    const only = (servers: Server[]) => narrowed(whole, setup, servers);
    const naming = setup.client.naming.assumed ? FLAT : setup.client.naming;

    const separates = (servers: Scanned[], prefixes: Map<Server, string>) => {
      const planned = servers.map((server) => ({
        ...server,
        prefix: prefixes.get(entries.get(server) as Server) || server.prefix,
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
          own.length > 1 && own.length <= MOST_TRIED_APART
            ? own.map((kept) => own.filter((server) => server !== kept))
            : [];
        const tries = [...(mode === 'auto' ? [whole] : []), ...[own, ...allButOne].map(only)];
        const working = tries.find((selection) => {
          const outcome = outcomeOf(selection, mode);
          return typeof outcome !== 'string' && separates(servers, outcome);
        });
        return working && installCommand(working, `--prefix ${mode}`);
      },
      refusal(prefixes) {
        const renames = [...prefixes].flatMap(([scanned, prefix]) =>
          entriesOf([scanned]).map((server) => ({ server, prefix, tools: listings.get(server)?.tools })),
        );
        try {
          checkOrphans(renames, whole);
          return undefined;
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          // Its first and last lines are about the run of `install` that it would have stopped.
          return error.message.split('\n').slice(1, -1).join(' ');
        }
      },
    };
  };
}
