import { errorMessage } from '../base/errors.ts';
import { warn } from '../base/warn.ts';
import type { Rule } from '../model/rule.ts';
import { knownServers } from '../store/known-servers.ts';
import { readAndKeepRules, readRules } from '../store/rules-file.ts';
import type { Index } from './connection.ts';
import type { Stores } from './stores.ts';

// The dashboard and `--watch` read the rules every second or so.
const warned = new Set<string>();

/** The reader cannot mend someone else's file, so a fault in it costs that store its rules and stops nothing. */
function tryReadOthersRules(store: string): Rule[] | undefined {
  try {
    return readRules(store);
  } catch (error) {
    const message = `${errorMessage(error)}\nUntil its owner mends that, the calls of ${store} are judged without rules.`;
    if (!warned.has(message)) warn(message);
    warned.add(message);
    return undefined;
  }
}

export const readRulesByStore = ({ dirs, home }: Stores) =>
  new Map(
    dirs.map((store) => [
      store,
      store === home ? readAndKeepRules(store) : (tryReadOthersRules(store) ?? []),
    ]),
  );

/** The other stores whose `rules.json` cannot be read, if there are any. */
export function findStoresWithoutRules({ dirs, home }: Stores): string[] | undefined {
  const found = dirs.filter((store) => store !== home && !tryReadOthersRules(store));
  return found.length > 0 ? found : undefined;
}

/** The servers that any call or connection in the index names. */
export const queryServerNames = (index: Index) =>
  index
    .all<{ server_name: string }>(
      'SELECT server_name FROM call_targets UNION SELECT server_name FROM connection_rows',
    )
    .map(({ server_name }) => server_name);

/**
 * The rules that can give a verdict. A protection gives none. Nor does a rule for a server that has never been
 * seen, whose name is probably misspelt: it would make every call that it matches wrong.
 */
export function keepJudgingRules(index: Index, byStore: Map<string, Rule[]>): Map<string, Rule[]> {
  const judging = (store: string, rules: Rule[]) => {
    if (rules.length === 0) return rules;
    const seen = new Set([
      ...queryServerNames(index),
      ...knownServers(store).map(({ server_name }) => server_name),
    ]);
    return rules.filter(({ protects, server }) => !protects && seen.has(server));
  };
  return new Map([...byStore].map(([store, rules]) => [store, judging(store, rules)]));
}
