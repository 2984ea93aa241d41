import { sqlIn } from '../collisions/writes.ts';
import { isIntact } from '../record/intact.ts';
import type { JsonObject } from '../record/json.ts';
import { remembered } from '../record/remember.ts';

const MAX_RESOURCES = 8;

const CONTAINER =
  /^(repo|project|bucket|team|channel|workspace|org|board)(?:sitory|ani[sz]ation)?_?(?:name|id|key|slug|path)?$/i;
const MEMBER =
  /^(?:(table|collection)_?(?:name)?|(?:(?:file|dir|folder)_?)?path|file(?:_?name)?|dir(?:ectory)?|folder)$/i;
const TABLE =
  /\b(?:from|join|into|update|table)\s+(?:(?:if not exists|if exists|only) )?([\w."`]+)(?![\w."`]*[…([])/gi;
const FOLDER_OF_FILE = /^(path .+)[\\/][^\\/.]+\.\w+$/;

/** Which kind of resource an argument of this name holds, if any. */
const kindOf = remembered((key) => {
  const container = CONTAINER.exec(key)?.[1]?.toLowerCase();
  const member = MEMBER.exec(key);
  return container ?? (member && (member[1] ? 'table' : 'path'));
});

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
    const kind = kindOf(key);
    if (!kind || !isWhole(args[key])) continue;
    const owner = kind === 'repo' && isWhole(args.owner) ? `${args.owner}/` : '';
    const resource = `${kind} ${owner}${args[key]}`;
    if (kind === 'path') members.push(resource);
    else (kind === 'table' ? members : containers).push(resource.toLowerCase());
  }
  // Every repo has a README.md, so inside a container only the container tells servers apart.
  const named = containers.length > 0 ? containers : members.concat(tablesIn(sqlIn(args) ?? ''));
  return named.slice(0, MAX_RESOURCES);
}

/** What a call names, and the folders of its files: all that its success shows a server to hold. */
export function resourcesIn(args: JsonObject): string[] {
  const named = namedIn(args);
  const folders = named.map((resource) => FOLDER_OF_FILE.exec(resource)?.[1]);
  return named.concat(folders.filter((folder) => folder !== undefined));
}
