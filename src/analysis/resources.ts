import { sqlIn } from '../collisions/writes.ts';
import { isIntact } from '../record/intact.ts';
import type { JsonObject } from '../record/json.ts';

const MAX_RESOURCES = 8;

const CONTAINER =
  /^(repo|project|bucket|team|channel|workspace|org|board)(?:sitory|ani[sz]ation)?_?(?:name|id|key|slug|path)?$/i;
const MEMBER =
  /^(?:(table|collection)_?(?:name)?|(?:(?:file|dir|folder)_?)?path|file(?:_?name)?|dir(?:ectory)?|folder)$/i;
const TABLE =
  /\b(?:from|join|into|update|table)\s+(?:(?:if not exists|if exists|only) )?([\w."`]+)(?![\w."`]*[…([])/gi;
const FOLDER_OF_FILE = /^(path .+)[\\/][^\\/.]+\.\w+$/;

const isWhole = (value: unknown): value is string | number =>
  typeof value === 'number' || (typeof value === 'string' && value.length > 1 && isIntact(value));

function tablesIn(sql: string): string[] {
  if (!/^\s*(?:select|with|insert|update|delete|alter|drop|truncate)\b/i.test(sql)) return [];
  const statement = sql.replace(/'[^']*'?/g, "''").replace(/(into\s+[\w."`]+)\(/i, '$1 (');
  return [...statement.matchAll(TABLE)].map(
    ([, name = '']) => `table ${name.replace(/["`]/g, '').toLowerCase()}`,
  );
}

/** The repos, paths and tables that a call names, each as "kind value". */
export function namedIn(args: JsonObject): string[] {
  const containers: string[] = [];
  const members: string[] = [];
  for (const key in args) {
    const container = CONTAINER.exec(key)?.[1]?.toLowerCase();
    const member = container ? null : MEMBER.exec(key);
    const value = args[key];
    if ((!container && !member) || !isWhole(value)) continue;
    const owner = container === 'repo' && isWhole(args.owner) ? `${args.owner}/` : '';
    if (container) containers.push(`${container} ${owner}${value}`.toLowerCase());
    else members.push(member?.[1] ? `table ${value}`.toLowerCase() : `path ${value}`);
  }
  // Every repo has a README.md, so inside a container only the container tells servers apart.
  const named = containers.length > 0 ? containers : members.concat(tablesIn(sqlIn(args) ?? ''));
  return named.slice(0, MAX_RESOURCES);
}

/** What a call names, and the folders of its files: all that its success shows a server to hold. */
export function resourcesIn(args: JsonObject): string[] {
  const named = namedIn(args);
  return named.concat(named.flatMap((resource) => FOLDER_OF_FILE.exec(resource)?.[1] ?? []));
}
