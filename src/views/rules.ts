import { stringifyExact } from '../base/exact-json.ts';
import { printable } from '../base/printable.ts';
import { plural } from '../base/wording.ts';
import type { CallRecord } from '../model/call.ts';
import { cutText } from '../model/privacy/cut.ts';
import { describeRule, type Rule } from '../model/rule.ts';
import type { RuleSuggestion } from '../reports/rule-suggestions.ts';
import { paragraph } from './terminal.ts';

const CALLS_SHOWN = 5;
const SUMMARY_LENGTH = 70;

function describeAction({ protects, action }: Rule): string {
  if (action === 'block') return protects ? 'Writes are refused.' : 'Anywhere else it is refused.';
  if (action === 'ask') return protects ? 'Writes ask first.' : 'Anywhere else it asks first.';
  return 'It has no action.';
}

/** Two sentences: what the rule says, and what the guard does about it. */
export const explainRule = (rule: Rule) =>
  `${describeRule(rule).replace(/^a /, 'A ')}. ${describeAction(rule)}`;

export function ruleList(rules: Rule[]): string {
  const width = `${rules.length}. `.length;
  const item = (rule: Rule, index: number) =>
    paragraph(printable(explainRule(rule)), ' '.repeat(width), `${index + 1}.`.padEnd(width));
  return rules.map(item).join('\n');
}

export function suggestionText({ rule, habit, stopped }: RuleSuggestion): string {
  const labelled = habit.stated > 0 ? `, of which you labelled or approved ${habit.stated}` : '';
  const past =
    stopped.length > 0
      ? `It would have stopped ${plural(stopped.length, 'past write')}:`
      : 'It would have stopped no past call.';
  const callLines = ({ id, server_name, tool_name, args_summary }: CallRecord) => [
    `    ${printable(`${id}  ${server_name}  ${tool_name}`)}`,
    `      ${printable(cutText(stringifyExact(args_summary), SUMMARY_LENGTH))}`,
  ];
  return [
    paragraph(printable(explainRule(rule))),
    paragraph(`This rests on ${plural(habit.calls, 'call')}${labelled}. ${past}`, '  '),
    ...stopped.slice(0, CALLS_SHOWN).flatMap(callLines),
    stopped.length > CALLS_SHOWN && `    and ${stopped.length - CALLS_SHOWN} more`,
  ]
    .filter(Boolean)
    .join('\n');
}
