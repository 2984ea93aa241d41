import type { CallRecord } from '../../model/call.ts';
import { findAllResources, namedIn } from '../../model/resources.ts';
import {
  appliesAmong,
  coversCall,
  coversTool,
  describeRule,
  matchesSummary,
  type Rule,
} from '../../model/rule.ts';
import { isWriteCall } from '../../model/writes.ts';
import type { Signal } from '../case.ts';

/** The first rule that holds for a call, given the servers that offered its tool. */
export function ruleFor(
  record: CallRecord,
  rules: Rule[],
  servers: string[],
  isWrite = isWriteCall({ name: record.tool_name }, record),
): Rule | undefined {
  const call = {
    project: record.project,
    isWrite: () => isWrite,
    resources: () => [...namedIn(record), ...findAllResources(record.args_summary)],
  };
  const mightClaim: string[] = [];
  for (const rule of rules) {
    const applies = rule.server === record.rule_server || appliesAmong(rule, servers);
    if (rule.protects || !applies || !coversTool(rule, record.tool_name)) continue;
    if (record.rules?.includes(rule.id)) return rule;
    if (!coversCall(rule, call)) continue;
    const matches = matchesSummary(rule, record.args_summary);
    // An earlier rule may have matched a value that was not logged. Then this one holds only if the two agree.
    if (matches) return mightClaim.every((server) => server === rule.server) ? rule : undefined;
    if (matches === undefined) mightClaim.push(rule.server);
  }
  return undefined;
}

export const rule: Signal = ({ record, rules, rivals, isWrite }) => {
  const found = ruleFor(record, rules, [record.server_name, ...rivals.map(({ name }) => name)], isWrite);
  if (!found) return undefined;
  const message = `Your rule says that ${describeRule(found)}.`;
  return found.server === record.server_name
    ? { kind: 'rule', verdict: 'right', message }
    : { kind: 'rule', verdict: 'wrong', meant_server: found.server, message };
};
