// The repos, projects, channels, recipients, paths and tables that a call names. They show which server holds what.

import { memoizeByName } from '../base/cache.ts';
import { distinct } from '../base/collections.ts';
import type { JsonObject } from '../base/json.ts';
import type { CallRecord } from './call.ts';
import { isIntact } from './privacy/mask.ts';
import { sqlIn } from './writes.ts';

const MAX_RESOURCES = 8;

const CONTAINER =
  /^(repo|project|bucket|team|channel|workspace|namespace|org|board)(?:sitory|ani[sz]ation)?_?(?:name|id|key|slug|path)?$/i;
const MEMBER =
  /^(?:(table|collection)_?(?:name)?|(?:(?:file|dir|folder)_?)?path|file(?:_?name)?|dir(?:ectory)?|folder)$/i;
const RECIPIENT = /^(?:to|recipients?)$/i;
const ISSUE = /^(?:issue|ticket)?_?(?:id|key|idOrKey)$/i;
/** The key of an issue, such as `ENG-123`, starts with that of its project. */
const ISSUE_KEY = /^([A-Z][A-Z\d]{1,9})-\d+$/;
const IN_NAME = String.raw`\w."\x60\u00c0-\u1fff\u3040-\ud7ff-`;
// A name before a bracket is a function, and one before an ellipsis was cut short.
const TABLE_NAME = `[${IN_NAME}]{1,200}(?![…([${IN_NAME}])`;
/** Here UPDATE and FROM are not followed by a table. */
const NO_TABLE =
  /\b(?:do|for|key)\s+update\b|\bdistinct\s+from\b|\b(?:extract|substring|trim)\s*\([^()]{0,80}?\bfrom\b/gi;
// Only some statements take a list of tables. After FROM, a comma may just as well lead to a column.
const TABLES = new RegExp(
  String.raw`\b(?:(?:from|join|into|update|delete(?=\s+\S{1,200}\s+where))\s+(?:only )?(${TABLE_NAME})|(?:truncate(?! table)|table)\s+(?:(?:if not exists|if exists|only) )?(${TABLE_NAME}(?:\s*,\s*${TABLE_NAME}){0,20}))`,
  'gi',
);
const STATEMENT =
  /(?:^|;)\s*(?:select|with|insert|update|delete|create|alter|drop|truncate|merge|replace)\b/i;
const LITERAL_OR_COMMENT = /'[^']*'?|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const OTHER_PATH =
  /^(?:(?:source|src|destination|dest|target|old|new|from|to)(?:_?path)?|(?:file_?)?paths|files)$/i;
const FOLDER_OF_FILE = /^(path .+)[\\/][^\\/.]+\.\w+$/;
const OWNER_OF_REPO = /^repo ([\w.-]+)\/[\w.-]+$/;

/** Which kind of resource an argument of this name holds, if any. */
const kindOf = memoizeByName((key) => {
  const container = CONTAINER.exec(key)?.[1]?.toLowerCase();
  const member = MEMBER.exec(key);
  if (RECIPIENT.test(key)) return 'recipient';
  if (ISSUE.test(key)) return 'issue';
  return container ?? (member && (member[1] ? 'table' : 'path'));
});

const isWhole = (value: unknown): value is string | number =>
  typeof value === 'number' || (typeof value === 'string' && value.length > 1 && isIntact(value));

function tablesIn(sql: string): string[] {
  const statements = sql
    .replace(LITERAL_OR_COMMENT, (found) => (found.startsWith("'") ? "''" : ' '))
    .replace(/\s+/g, ' ')
    .replace(NO_TABLE, ' ')
    .replace(/(?<=[ .,])\[(?!masked\])(\w{1,200})\]/g, '$1')
    .replace(/((?:into|table|not exists) [^\s(]{1,200})\(/gi, '$1 (');
  if (!STATEMENT.test(statements)) return [];
  return [...statements.matchAll(TABLES)]
    .flatMap(([, one, several = '']) => one ?? several.split(','))
    .map((name) => `table ${name.replace(/["`\s]/g, '').toLowerCase()}`);
}

function resourcesOf(kind: string, key: string, args: JsonObject): string[] {
  const value = args[key];
  if (kind === 'recipient') {
    const addresses = [value].flat().filter((one) => isWhole(one) && /^\S+@\S+$/.test(`${one}`));
    return addresses.map((address) => `recipient ${address}`.toLowerCase());
  }
  if (!isWhole(value)) return [];
  if (kind === 'path') return [`path ${value}`];
  if (kind === 'issue') {
    const project = ISSUE_KEY.exec(`${value}`)?.[1];
    return project ? [`project ${project.toLowerCase()}`] : [];
  }
  const owner = args.owner ?? args.repo_owner ?? args.repoOwner;
  return [`${kind} ${kind === 'repo' && isWhole(owner) ? `${owner}/` : ''}${value}`.toLowerCase()];
}

function findByKind(args: JsonObject, sql: string) {
  const containers: string[] = [];
  const members: string[] = [];
  for (const key in args) {
    const kind = kindOf(key);
    if (kind)
      (kind === 'path' || kind === 'table' ? members : containers).push(...resourcesOf(kind, key, args));
  }
  return { containers, members: members.concat(tablesIn(sql)) };
}

/** Each as "kind value". `sql` is the whole statement, where `args` may hold only its start. */
export function findResources(args: JsonObject, sql = sqlIn(args) ?? ''): string[] {
  const { containers, members } = findByKind(args, sql);
  // Every repo has a README.md, so inside a container only the container tells servers apart.
  return distinct(containers.length > 0 ? containers : members).slice(0, MAX_RESOURCES);
}

/** `/srv/app/../www` is `/srv/www`. */
function withoutDetours(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]+/)) {
    if (part === '..' && parts.length > 1) parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** All that a call names, in every spelling that a rule may have for it. A rule must not miss, where a habit may. */
export function findAllResources(args: JsonObject): string[] {
  const { containers, members } = findByKind(args, sqlIn(args) ?? '');
  const paths = Object.keys(args)
    .flatMap((key) => (OTHER_PATH.test(key) ? args[key] : []))
    .flatMap((path) => (typeof path === 'string' ? `path ${path}` : []));
  const owners = [args.owner, args.org, args.organization].filter(isWhole).map((owner) => `owner ${owner}`);
  return [...containers, ...members, ...paths, ...owners].flatMap((resource) => {
    if (resource.startsWith('table ')) return [resource, resource.replace(/ .*\./, ' ')];
    if (!resource.startsWith('path ')) return resource;
    return [resource, `path ${withoutDetours(resource.slice('path '.length))}`];
  });
}

/** For a line without `resources`, they are worked out from its summary. */
export const namedIn = ({ resources, args_summary }: CallRecord) => resources ?? findResources(args_summary);

/** What holds a resource: the folder of a file, or the owner of a repo. */
export function parentOf(resource: string): string | undefined {
  const owner = OWNER_OF_REPO.exec(resource)?.[1];
  return owner ? `owner ${owner}` : FOLDER_OF_FILE.exec(resource)?.[1];
}

/** What a call names, and the folders of its files: all that its success shows a server to hold. */
export function resourcesIn(record: CallRecord): string[] {
  const named = namedIn(record);
  return named.concat(named.flatMap((resource) => FOLDER_OF_FILE.exec(resource)?.[1] ?? []));
}
