// Turns habits into rules. A habit rests on calls that succeeded and on the user's labels.
import { ruleFor } from '../analysis/evidence/rule.ts';
import type { JsonObject } from '../base/json.ts';
import { parseRecord } from '../index/calls/records.ts';
import type { Index } from '../index/connection.ts';
import type { CallRecord } from '../model/call.ts';
import { parseRule } from '../model/parse-rules.ts';
import { canBeRuleFolder, type Rule } from '../model/rule.ts';
import { type Habit, queryHabits } from './habits.ts';

const MAX_SUGGESTIONS = 5;
// Each habit is tried on each call, so both are bounded.
const MAX_HABITS = 100;
const MAX_CALLS = 10_000;

export interface RuleSuggestion {
  /** As it would be written in `rules.json`. */
  entry: JsonObject;
  rule: Rule;
  habit: Habit;
  /** The past writes that went to another server, newest first. */
  stopped: CallRecord[];
}

interface PastCall {
  record: CallRecord;
  /** Its own server and its rivals. */
  servers: string[];
  isWrite: boolean;
  verdict: string;
}

const CONTESTED = `
  SELECT line, rivals, is_write, verdict
  FROM verdicts CROSS JOIN call_rows c USING (seq) CROSS JOIN call_targets USING (target)
  CROSS JOIN (SELECT seq, line FROM observations) USING (seq)
  WHERE store = ? AND NOT c.pruned ORDER BY c.ts DESC LIMIT ${MAX_CALLS}`;

const queryPastCalls = (index: Index, store: string): PastCall[] =>
  index
    .all<{ line: string; rivals: string; is_write: number; verdict: string }>(CONTESTED, store)
    .map((row) => {
      const record = parseRecord(row.line);
      const servers = [record.server_name, ...JSON.parse(row.rivals)];
      return { record, servers, isWrite: row.is_write === 1, verdict: row.verdict };
    });

function tryOn(calls: PastCall[], habit: Habit) {
  const condition: JsonObject = habit.kind === 'cwd' ? { project: habit.value } : { about: habit.subject };
  const entry = { ...condition, writes: true, server: habit.server, action: 'ask' };
  const rule = parseRule(entry, 'the rule', '~');
  // Reads show how general the rule is, although it will leave them alone.
  const covered = calls.filter(({ record, servers }) => ruleFor(record, [rule], servers, true));
  const stopped = covered.filter(({ record, isWrite }) => isWrite && record.server_name !== habit.server);
  return { entry, rule, habit, covered, stopped };
}

/** The most useful first. A habit that a rule or an earlier suggestion already covers gives none. */
export function queryRuleSuggestions(index: Index, store: string, rules: Rule[]): RuleSuggestion[] {
  const calls = queryPastCalls(index, store);
  const covered = new Set(calls.filter(({ record, servers }) => ruleFor(record, rules, servers, true)));
  const isFolder = ({ habit }: { habit: Habit }) => Number(habit.kind === 'cwd');
  const candidates = queryHabits(index, store)
    .filter(({ kind, value }) => !value.includes('*') && (kind !== 'cwd' || canBeRuleFolder(value)))
    .sort((a, b) => b.stated - a.stated)
    .slice(0, MAX_HABITS)
    .map((habit) => tryOn(calls, habit))
    .filter(({ stopped }) => stopped.every(({ verdict }) => verdict !== 'right'))
    // A folder says less about a call than what the call names, and the first rule in the file decides.
    .sort(
      (a, b) =>
        isFolder(a) - isFolder(b) ||
        b.stopped.length - a.stopped.length ||
        b.covered.length - a.covered.length ||
        a.habit.value.length - b.habit.value.length,
    );
  const suggestions: RuleSuggestion[] = [];
  for (const { covered: own, stopped, ...candidate } of candidates) {
    if (own.every((call) => covered.has(call))) continue;
    for (const call of own) covered.add(call);
    suggestions.push({ ...candidate, stopped: stopped.map(({ record }) => record) });
  }
  return suggestions.slice(0, MAX_SUGGESTIONS);
}
