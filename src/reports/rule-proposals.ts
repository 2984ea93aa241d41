// The rules that would have stopped one misrouted call. rule-suggestions.ts goes by habits instead.
import { isProduction } from '../analysis/signs/vocabulary.ts';
import type { JsonObject } from '../base/json.ts';
import { namedIn, parentOf } from '../model/resources.ts';
import { canBeRuleFolder } from '../model/rule.ts';
import { isFlagged } from '../model/verdict.ts';
import type { Explanation } from './explain.ts';

const MAX_RESOURCES = 3;

/** Rules as `rules.json` spells them, the best first. Each would have stopped this call. */
export function proposeRules(call: Explanation['call']): JsonObject[] {
  const { verdict, meant_server: server, server_name, tool_name, project, collides_with, is_write } = call;
  if (!isFlagged(verdict)) return [];
  const protection = is_write ? [{ protect: server_name }] : [];
  if (!server) return protection;
  const resources = namedIn(call).flatMap((resource) => [resource, parentOf(resource) ?? []].flat());
  const conditions: JsonObject[] = [
    ...[...new Set(resources)].slice(0, MAX_RESOURCES).map((about) => ({ about })),
    ...(project && canBeRuleFolder(project) ? [{ project }] : []),
    // Where the model can choose the server, the tool alone says too little about which one is meant.
    ...(collides_with.includes(server) ? [{ tool: tool_name }] : []),
  ];
  const routes = conditions
    // In a rule a star stands for any text, so the rule would cover more than it says.
    .filter((condition) => !JSON.stringify(condition).includes('*'))
    .map((condition) => ({ ...condition, ...(is_write && { writes: true }), server }));
  // Production has the same tables and projects as its twin, so a rule about one of them would accuse right calls too.
  return isProduction(server_name) ? [...protection, ...routes] : [...routes, ...protection];
}
