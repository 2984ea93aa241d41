import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { UserError } from '../base/errors.ts';
import { replaceFile } from '../base/files.ts';
import type { JsonObject } from '../base/json.ts';
import { withLock } from '../base/lock.ts';
import { plural } from '../base/wording.ts';
import { appendRule, removeRule, replaceRule } from '../model/edit-rules.ts';
import { parseRule, parseRules } from '../model/parse-rules.ts';
import { describeRule, type Rule } from '../model/rule.ts';
import { privateFile } from './paths.ts';
import { readAndKeepRules, readRulesText, rulesFile } from './rules-file.ts';

const BYTE_ORDER_MARK = '\uFEFF';

/** A link to the file, as from a folder of dotfiles, stays a link. */
function writeRulesText(file: string, text: string): void {
  if (!existsSync(file)) replaceFile(file, text);
  else {
    const mark = readFileSync(file, 'utf8').startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    replaceFile(realpathSync(file), mark + text);
  }
}

/** `edit` gets the text and its rules, and returns the new text and a result. Both texts must be valid. */
function editRules<Result>(
  store: string,
  edit: (text: string, rules: Rule[]) => [string, Result],
): Promise<Result> {
  return withLock(privateFile(store, 'rules.lock'), () => {
    const file = rulesFile(store);
    const text = readRulesText(file);
    const [edited, result] = edit(text, parseRules(text, file, homedir()));
    parseRules(edited, file, homedir());
    if (edited !== text) writeRulesText(file, edited);
    readAndKeepRules(store);
    return result;
  });
}

export interface SavedRule {
  rule: Rule;
  /** Its place in the file, from 1. */
  number: number;
  change: 'added' | 'changed' | 'none';
}

const isSamePattern = (a: Rule, b: Rule) =>
  a.id === b.id && a.protects === b.protects && (!a.protects || a.server === b.server);

/** `entry` is the rule as the file spells it. One that differs from a rule there only by its action replaces that. */
export function saveRule(store: string, entry: JsonObject): Promise<SavedRule> {
  const rule = parseRule(entry, 'the rule', homedir());
  return editRules<SavedRule>(store, (text, rules) => {
    const at = rules.findIndex((old) => isSamePattern(old, rule));
    const old = rules[at];
    if (!old) return [appendRule(text, entry), { rule, number: rules.length + 1, change: 'added' }];
    if (old.server !== rule.server) {
      throw new UserError(
        `rule ${at + 1} already says that ${describeRule(old)}, and the first rule that matches decides. Remove that one first.`,
      );
    }
    return old.action === rule.action
      ? [text, { rule, number: at + 1, change: 'none' }]
      : [replaceRule(text, at, entry), { rule, number: at + 1, change: 'changed' }];
  });
}

/** `number` counts from 1. Returns the rule that was removed. */
export const deleteRule = (store: string, number: number) =>
  editRules(store, (text, rules) => {
    const rule = rules[number - 1];
    if (!rule)
      throw new UserError(`there is no rule ${number}. The file has ${plural(rules.length, 'rule')}.`);
    return [removeRule(text, number - 1), rule];
  });
