// The way from a misrouted call to a rule that stops the next one.

import { homedir } from 'node:os';
import { UserError } from '../../base/errors.ts';
import { parseRule } from '../../model/parse-rules.ts';
import type { Explanation } from '../../reports/explain.ts';
import { proposeRules } from '../../reports/rule-proposals.ts';
import { saveRule } from '../../store/rules-editing.ts';
import { readRules } from '../../store/rules-file.ts';
import type { RuleChoices } from '../../views/html/rule-form.ts';

type Call = Explanation['call'];

/** Only the user's own store has rules that their guard reads, so a teammate's call gets no choices. */
export function readRuleChoices(call: Call, home: string): RuleChoices | undefined {
  const entries = call.store === home ? proposeRules(call) : [];
  if (entries.length === 0) return undefined;
  const saved = readRules(home);
  return entries.map((entry) => {
    const rule = parseRule(entry, 'the rule', homedir());
    const standing = saved.find(
      ({ id, server, protects }) => id === rule.id && server === rule.server && protects === rule.protects,
    );
    return { key: JSON.stringify(entry), rule, standing };
  });
}

/** Saves only a rule that the call's page offers, whatever the form holds. */
export async function saveChosenRule(call: Call, home: string, form: URLSearchParams): Promise<void> {
  const action = ['ask', 'block'].find((known) => known === form.get('action'));
  const chosen = readRuleChoices(call, home)?.find(({ key }) => key === form.get('rule'));
  if (!action || !chosen)
    throw new UserError('choose one of the rules that this page offers, and what it should do.');
  await saveRule(home, { ...JSON.parse(chosen.key), action });
}
