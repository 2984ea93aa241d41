import { errorMessage } from '../base/errors.ts';
import { warn } from '../base/warn.ts';
import type { Rule } from '../model/rule.ts';
import { readAndKeepRules, readRules } from '../store/rules-file.ts';
import type { Stores } from './stores.ts';

// The dashboard and `--watch` read the rules every second or so.
const warned = new Set<string>();

/** The reader cannot mend someone else's file, so a fault in it costs that store its rules and stops nothing. */
function readOthersRules(store: string): Rule[] {
  try {
    return readRules(store);
  } catch (error) {
    const message = `${errorMessage(error)}\nUntil its owner mends that, the calls of ${store} are judged without rules.`;
    if (!warned.has(message)) warn(message);
    warned.add(message);
    return [];
  }
}

export const readRulesByStore = ({ dirs, home }: Stores) =>
  new Map(dirs.map((store) => [store, store === home ? readAndKeepRules(store) : readOthersRules(store)]));
