// A rule that names a server which does not exist calls every call that it matches wrong.
import { distinct } from '../../base/collections.ts';
import { listOf } from '../../base/wording.ts';
import { configuredServers } from '../../configs/configured.ts';
import type { ConfigSelection } from '../../configs/selection.ts';
import { describeRule, type Rule } from '../../model/rule.ts';
import { knownServers } from '../../store/known-servers.ts';
import { readRules, rulesFile } from '../../store/rules-file.ts';
import { readSessionFacts } from '../listing/stored.ts';
import type { Check } from './check.ts';

/** The servers in the configs, and those that the store has seen elsewhere: in code, in a transcript or in another file. */
function readServerNames({ servers, pluginServers, configs, cwd }: ConfigSelection, store: string): string[] {
  const read = new Set(configs.map(({ path }) => path));
  const names = new Set(
    [...servers, ...pluginServers, ...configuredServers({ cwd })].map(({ name }) => name),
  );
  for (const seen of [knownServers(store), readSessionFacts(store)]) {
    for (const fact of seen) {
      const isRemoved = 'source' in fact && fact.source !== undefined && read.has(fact.source);
      if (!isRemoved) names.add(fact.server_name);
    }
  }
  return [...names];
}

export function ruleChecks(selection: ConfigSelection, store: string): Check[] {
  let rules: Rule[];
  let names: string[];
  try {
    rules = readRules(store);
    names = rules.length > 0 ? readServerNames(selection, store) : [];
  } catch {
    // The store's own checks say what is wrong with it.
    return [];
  }
  const choice = names.length > 0 ? `to one of ${listOf(names.sort(), 12)}` : "to a server's key";
  return distinct(rules.filter(({ server }) => !names.includes(server)).map(describeRule)).map((rule) => ({
    status: 'problem',
    place: store,
    subject: 'rules',
    message: `a rule says that ${rule}, but there is no such server. The calls that it matches are judged wrong`,
    fix: `In ${rulesFile(store)}, change its "server" ${choice}, or remove the rule.`,
  }));
}
