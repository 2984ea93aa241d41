// Reads `rules.json`, and keeps a copy of its last valid text so that a slip in the file lifts no rule.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { memoizeByName } from '../base/cache.ts';
import { UserError } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';
import { parseRules } from '../model/parse-rules.ts';
import type { Rule } from '../model/rule.ts';
import { readTrueNames } from './hooks.ts';
import { privateFile } from './paths.ts';

const MAX_BYTES = 1 << 20;

export const rulesFile = memoizeByName((store) => join(store, 'rules.json'));
const lastGoodRulesFile = (store: string) => privateFile(store, 'last-good-rules.json');

/** A missing file reads as an empty one. */
export function readRulesText(file: string): string {
  if (!existsSync(file)) return '';
  if (statSync(file).size > MAX_BYTES)
    throw new UserError(`Cannot use ${file}: it is over 1 MiB. Use fewer rules, with wildcards.`);
  return new TextDecoder().decode(readFileSync(file));
}

/** A rule must not lapse when a hook learns the true name of its server. */
function readRulesIn(store: string, file: string, text = readRulesText(file)): Rule[] {
  const rules = parseRules(text, file, homedir());
  const trueNames = rules.length > 0 ? readTrueNames(store) : undefined;
  return rules.map((rule) => ({ ...rule, server: trueNames?.get(rule.server) ?? rule.server }));
}

export const readRules = (store: string) => readRulesIn(store, rulesFile(store));
export const readLastGoodRules = (store: string) => readRulesIn(store, lastGoodRulesFile(store));

/** As `readRules`, for the user's own store: valid rules are also copied to `lastGoodRulesFile`. */
export function readAndKeepRules(store: string): Rule[] {
  const [file, copy] = [rulesFile(store), lastGoodRulesFile(store)];
  const text = readRulesText(file);
  const rules = readRulesIn(store, file, text);
  try {
    // An editor empties or removes the file for a moment as it saves, which must not cost the copy.
    if (text !== '' && text !== readRulesText(copy)) replaceFile(copy, text);
  } catch {
    // The rules hold all the same on a disk that is full or read-only.
  }
  return rules;
}

/** Rules that the user has deleted must not come back with a slip in a new file, months later. */
export function forgetDeletedRules(store: string): void {
  const copy = lastGoodRulesFile(store);
  if (existsSync(copy) && !statSync(rulesFile(store), { throwIfNoEntry: false })?.size)
    rmSync(copy, { force: true });
}

/** This only decides what is advised, so a fault in the file is left for others to report. */
export function readProtectedServers(store: string): string[] {
  try {
    return readRules(store).flatMap(({ protects, server }) => (protects ? server : []));
  } catch {
    return [];
  }
}
