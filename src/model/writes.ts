// Whether a call changes something: by its arguments where they tell, as SQL does, and else by its tool.

import { memoizeByName } from '../base/cache.ts';
import { asObject, asString, type JsonObject } from '../base/json.ts';
import { wordSet, wordsOf } from '../base/words.ts';
import type { CallRecord } from './call.ts';
import type { Tool } from './catalog.ts';

const UNDOING_VERBS = wordSet('delete remove drop close cancel archive revert undo trash unlink');
const WRITING_VERBS = wordSet(`
  create update write edit set add insert put post send push merge move rename upload save run execute exec
  apply publish deploy patch append fork reply assign kill stop start restart transfer pay modify replace
  submit commit approve invite open copy truncate upsert mark clear purge reset flush destroy wipe enable disable
  grant revoke scale rollback restore terminate refund transition share forward import install uninstall
  rebuild refresh sync rotate drain attach detach subscribe unsubscribe rerun trigger duplicate alter manage finalize
  unpublish unarchive untrash unassign unban unlock unshare reopen reject activate deactivate suspend resume pause
  migrate upgrade reboot provision promote increment decrement reschedule reorder ingest erase evict taint cordon
  uncordon rollout pop empty prune toggle rewrite clone materialize`);
/** These are also nouns, or harmless at times, so they count only in a name that has no other verb. */
const WEAK_VERBS = wordSet(`
  draft charge ban kick mute block lock complete change schedule book buy sell withdraw store register respond
  react pin unpin follow unfollow void dismiss acknowledge snooze expire place link checkout checkin stash click turn`);
/** Redis's commands, such as `hset`, and `resolve_issue` as opposed to `resolve_library_id`. */
const OTHER_WRITES =
  /\b(?:[hlmrsxz](?:set|del|add|rem|push|pop)|del|incr|decr|resolve (?:\w+ )?(?:issue|ticket|thread|comment|incident|alert|conversation))\b/;
const READING_VERBS = wordSet(
  'get list read search find fetch query describe show view check count lookup retrieve inspect',
);

const SQL_ARGUMENT = /^(?:sql|query|statement|sql_?query|stmt)$/i;
const SQL_NOISE = /'[^']*'?|"[^"]*"?|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const SQL_WRITES = [
  String.raw`(?:insert|merge|replace|upsert) (?:\w+ ){0,2}into`,
  String.raw`update (?:\S+ ){0,30}?set`,
  String.raw`delete (?:\S+ ){0,4}?from|delete \S+ where|copy \S+ (?:\([^)]{0,500}\) )?from|match .{0,500}? detach delete`,
  String.raw`(?:create|drop|alter|rename|refresh) (?:\w+ ){0,3}(?:table|index|view|schema|database|user|role|function|procedure|policy|trigger|extension|sequence|type)`,
  String.raw`select (?:\S+ ){1,30}?into \S+ from`,
  String.raw`call [\w.]+(?= ?\()|exec(?:ute)? \w+[._]\w+|do(?= \$)|truncate|grant|revoke`,
];
const SQL_WRITE = new RegExp(String.raw`(?:^|[;()]) ?(?:${SQL_WRITES.join('|')})\b`, 'i');
const GRAPHQL_MUTATION = /^ ?mutation\b ?\w* ?[({]/;
const WRITING_METHOD = /^(?:post|put|patch|delete)$/i;
const HTTP_METHOD_ARGUMENT = /^(?:http_?)?method$/i;
const SEARCHING_VERBS = wordSet('search find list lookup count');
const SQL_READ = /^\s*\(?(?:select|with|show|explain|describe|pragma)\b/i;

export const isReadingVerb = (word: string) => READING_VERBS.has(word);
export const isWritingVerb = (word: string) => WRITING_VERBS.has(word) || UNDOING_VERBS.has(word);
export const isWeakVerb = (word: string) => WEAK_VERBS.has(word);

const firstVerbOf = (words: string[]) => words.find((word) => isReadingVerb(word) || isWritingVerb(word));

const namesAWrite = memoizeByName((name) => {
  const words = wordsOf(name);
  const verb = firstVerbOf(words);
  if (verb !== undefined) return isWritingVerb(verb);
  return words.slice(0, 2).some(WEAK_VERBS.has) || OTHER_WRITES.test(words.join(' '));
});

/** What such a tool is given is looked for, and not run, even if it reads like "create table". */
const isSearch = memoizeByName((name) => {
  const words = wordsOf(name);
  const searches =
    SEARCHING_VERBS.has(firstVerbOf(words) ?? '') || words.some((word) => /^(?:docs|ask)$/.test(word));
  return searches && !namesAWrite(name) && !words.some((word) => word.endsWith('sql'));
});

/** `execute_sql` does what its statement says, but `create_view` writes even when it is given a SELECT. */
const runsWhatItIsGiven = memoizeByName(
  (name) => !namesAWrite(name) || /^(?:run|exec(?:ute)?)$/.test(firstVerbOf(wordsOf(name)) ?? ''),
);

export const isSqlArgument = memoizeByName((name) => SQL_ARGUMENT.test(name));

/** Whether a tool changes something, by its annotations or else by the first verb in its name. */
export function isWriteTool({ name, annotations }: Tool): boolean {
  if (typeof annotations?.readOnlyHint === 'boolean') return !annotations.readOnlyHint;
  if (annotations?.destructiveHint) return true;
  return namesAWrite(name);
}

export const isUndoingTool = memoizeByName((name) => wordsOf(name).some((word) => UNDOING_VERBS.has(word)));

export function sqlIn(args: JsonObject): string | undefined {
  const key = Object.keys(args).find((name) => isSqlArgument(name) && typeof args[name] === 'string');
  return key && (args[key] as string);
}

/** The first verb in an argument such as `action`. */
export function actionIn(args: JsonObject): string | undefined {
  const action = asString(args.action ?? args.operation ?? args.subCommand);
  return firstVerbOf(wordsOf(action?.slice(0, 100) ?? ''));
}

const hasWritingMethod = (args: JsonObject) =>
  [args, asObject(args.options ?? args.init ?? args.request)].some((object) =>
    Object.keys(object).some(
      (key) => HTTP_METHOD_ARGUMENT.test(key) && WRITING_METHOD.test(asString(object[key]) ?? ''),
    ),
  );

/**
 * One tool often takes any SQL, GraphQL or HTTP request, or one of several actions, so there the arguments decide.
 * Undefined where they do not say.
 */
export function argumentsWrite(tool: string, args: JsonObject): boolean | undefined {
  if (isSearch(tool) && args.sql === undefined) return undefined;
  const sql = (sqlIn(args) ?? '').replace(SQL_NOISE, ' ').replace(/\s+/g, ' ');
  if (SQL_WRITE.test(sql) || GRAPHQL_MUTATION.test(sql)) return true;
  // `get_endpoint_schema` only describes the POST that it is given.
  if (hasWritingMethod(args) && firstVerbOf(wordsOf(tool)) !== 'get') return true;
  if (SQL_READ.test(sql) && runsWhatItIsGiven(tool)) return false;
  const action = actionIn(args);
  if (action === undefined) return undefined;
  const takesActions = ['manage', 'rollout', undefined].includes(firstVerbOf(wordsOf(tool)));
  return takesActions ? isWritingVerb(action) : undefined;
}

/** A line without `writes`, such as one written by hand, is judged by its summary and then by its tool. */
export const isWriteCall = (tool: Tool, call: Pick<CallRecord, 'writes' | 'args_summary'>): boolean =>
  call.writes ?? isWriteWith(tool, call.args_summary);

/** For a call whose arguments are at hand, as they are before it is logged. */
export const isWriteWith = (tool: Tool, args: JsonObject): boolean =>
  argumentsWrite(tool.name, args) ?? isWriteTool(tool);
