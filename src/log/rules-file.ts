import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseRules } from '../rules/parse.ts';
import type { Rule } from '../rules/rule.ts';
import { UserError } from '../user-error.ts';

const MAX_BYTES = 1 << 20;

export const rulesFile = (store: string) => join(store, 'rules.json');

export function readRules(store: string): Rule[] {
  const file = rulesFile(store);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return [];
  if (stat.size > MAX_BYTES)
    throw new UserError(`Cannot use ${file}: it is over 1 MiB. Use fewer rules, with wildcards.`);
  return parseRules(new TextDecoder().decode(readFileSync(file)), file);
}
