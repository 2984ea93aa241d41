// Whether a call changes something: by its SQL where it has some, and else by its tool.

import { memoizeByName } from '../base/cache.ts';
import type { JsonObject } from '../base/json.ts';
import { wordSet, wordsOf } from '../base/words.ts';
import type { CallRecord } from './call.ts';
import type { Tool } from './catalog.ts';

const UNDOING_VERBS = wordSet('delete remove drop close cancel archive revert undo trash unlink');
const WRITING_VERBS = wordSet(`
  create update write edit set add insert put post send push merge move rename upload save run execute exec
  apply publish deploy patch append fork reply assign kill stop start restart transfer pay modify replace
  submit commit approve invite open copy truncate upsert mark clear purge reset flush destroy wipe enable disable
  grant revoke scale rollback restore terminate refund transition share forward import install uninstall
  rebuild refresh sync rotate drain attach detach subscribe unsubscribe rerun trigger duplicate`);
const READING_VERBS = wordSet(
  'get list read search find fetch query describe show view check count lookup retrieve inspect',
);

const SQL_ARGUMENT = /^(?:sql|query|statement|sql_?query|stmt)$/i;
const SQL_NOISE = /'[^']*'?|"[^"]*"?|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const SQL_WRITE =
  /(?:^|[;()])\s*(?:insert\s+(?:\w+\s+){0,2}into|update\s+(?:\S+\s+){0,3}set|delete\s+from|(?:merge|replace)\s+into|(?:create|drop|alter)\s+(?:\w+\s+){0,3}(?:table|index|view|schema|database|user|role|function|trigger|extension|sequence|type)|truncate|grant|revoke)\b/i;
const SQL_READ = /^\s*\(?(?:select|with|show|explain|describe|pragma)\b/i;

export const isReadingVerb = (word: string) => READING_VERBS.has(word);
export const isWritingVerb = (word: string) => WRITING_VERBS.has(word) || UNDOING_VERBS.has(word);

const startsWithWrite = memoizeByName((name) => {
  const verb = wordsOf(name).find((word) => isReadingVerb(word) || isWritingVerb(word));
  return verb !== undefined && isWritingVerb(verb);
});
export const isSqlArgument = memoizeByName((name) => SQL_ARGUMENT.test(name));

/** Whether a tool changes something, by its annotations or else by the first verb in its name. */
export function isWriteTool({ name, annotations }: Tool): boolean {
  if (typeof annotations?.readOnlyHint === 'boolean') return !annotations.readOnlyHint;
  if (annotations?.destructiveHint) return true;
  return startsWithWrite(name);
}

export const isUndoingTool = memoizeByName((name) => wordsOf(name).some((word) => UNDOING_VERBS.has(word)));

export function sqlIn(args: JsonObject): string | undefined {
  const key = Object.keys(args).find((name) => isSqlArgument(name) && typeof args[name] === 'string');
  return key && (args[key] as string);
}

/** One tool often takes any SQL, so there the statement decides. Undefined where the arguments do not say. */
export function argumentsWrite(args: JsonObject): boolean | undefined {
  const sql = (sqlIn(args) ?? '').replace(SQL_NOISE, ' ').replace(/\s+/g, ' ');
  return SQL_WRITE.test(sql) || (SQL_READ.test(sql) ? false : undefined);
}

/** A line without `writes`, such as one written by hand, is judged by its summary and then by its tool. */
export const isWriteCall = (tool: Tool, call: Pick<CallRecord, 'writes' | 'args_summary'>): boolean =>
  call.writes ?? isWriteWith(tool, call.args_summary);

/** For a call whose arguments are at hand, as they are before it is logged. */
export const isWriteWith = (tool: Tool, args: JsonObject): boolean =>
  argumentsWrite(args) ?? isWriteTool(tool);
