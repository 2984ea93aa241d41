import { listOf } from '../../base/wording.ts';
import type { Tool } from '../../model/catalog.ts';

/** What differs between two catalogs of one server. */
export function describeChange(before: Tool[], after: Tool[]): string {
  const definitions = (tools: Tool[]) => new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]));
  const [old, now] = [definitions(before), definitions(after)];
  const changes = {
    added: [...now.keys()].filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
    changed: [...now.keys()].filter((name) => old.has(name) && old.get(name) !== now.get(name)),
  };
  return Object.entries(changes)
    .filter(([, names]) => names.length > 0)
    .map(([how, names]) => `${how} ${listOf(names, 3)}`)
    .join('; ');
}
