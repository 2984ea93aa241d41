// Whether a call can be shown to change nothing. A protected server takes every other call for a write, so where
// writes.ts makes its best guess, this says no.
import type { JsonObject } from '../base/json.ts';
import { wordSet, wordsOf } from '../base/words.ts';
import type { Tool } from './catalog.ts';
import {
  actionIn,
  argumentsWrite,
  isReadingVerb,
  isSqlArgument,
  isWeakVerb,
  isWriteTool,
  isWritingVerb,
} from './writes.ts';

// A call waits while its SQL is read, so a longer statement counts as a write.
const MAX_SQL_LENGTH = 1 << 20;

/**
 * Literals, quoted names and comments, as standard SQL, PostgreSQL and MySQL cut them. A statement must be a read
 * in all three, since what is a literal to one may be a second statement to another.
 */
const DIALECTS = [
  /'[^']*'|"[^"]*"|`[^`]*`|\[[^[\]]*\]|--[^\n\r]*|\/\*[\s\S]*?(?:\*\/|$)/g,
  /\be'(?:[^'\\]|\\[\s\S])*'|'[^']*'|"[^"]*"|\$(\w*)\$[\s\S]*?(?:\$\1\$|$)|--[^\n\r]*|\/\*[\s\S]*?(?:\*\/|$)/gi,
  /'(?:[^'\\]|\\[\s\S])*(?:'|\\?$)|"(?:[^"\\]|\\[\s\S])*(?:"|\\?$)|`[^`]*`|--[^\n]*|\/\*(?!!)[\s\S]*?(?:\*\/|$)/g,
];

const READING_STATEMENT = /^[\s(]*(?:select|with|values|table|explain)\b/;
const DESCRIBING_STATEMENT =
  /^\s*(?:show\b|desc(?:ribe)?\s+(?:table\s+)?\S+\s*$|pragma\s+(?:\w+\.)?\w+_(?:x?info|list)\b[^=]*$)/;
const WRITING_KEYWORD =
  /(?<![\w.])(?:update|delete|merge|into|create|drop|alter|grant|revoke|call|exec|execute|kill|shutdown|dbcc|deny|reconfigure|(?:insert|truncate)(?!\s*\())\b/;
const CALLED_NAME = /(?<!\w)(\w+)\s*\(/g;
// `WITH totals(day, n) AS (` and `AS t(a, b)` name columns, and `::varchar(20)` names a type.
const NOT_A_CALL = /(?:\bas\s+|::\s*)\w+\s*\(|(?<!\w)\w+\s*\([\w\s,]*\)\s*as\s*\(/g;

/** Keywords that a bracket may follow, and built-in functions without effects. Any other function may write. */
const HARMLESS = wordSet(`
  select with values explain analyze from join on using where and or not in exists any all some as by over filter
  having union intersect except case when then else between like ilike is distinct lateral limit offset top group
  rollup cube sets row array interval materialized count countif sum avg min max median mode stddev variance corr
  coalesce nullif ifnull isnull nvl if iif greatest least cast convert extract round floor ceil ceiling trunc
  truncate abs mod power pow sqrt exp ln log sign random rand lower upper length len trim ltrim rtrim btrim substr
  substring left right lpad rpad concat replace position strpos instr split format printf initcap reverse md5 hex
  encode decode now date time datetime timestamp julianday strftime age year month week day hour minute datediff
  dateadd getdate curdate rank ntile lag lead unnest cardinality typeof version database total uniq varchar
  decimal numeric row_number dense_rank percent_rank first_value last_value group_concat listagg concat_ws
  split_part char_length generate_series row_to_json from_unixtime unix_timestamp format_type obj_description
  datepart datename datetrunc timestampdiff timestampadd try_cast safe_cast safe_divide timezone todate todatetime
  tostring toyyyymm tostartofday tostartofmonth today sumif avgif uniqexact quantile argmax argmin any_value nvl2`);
const HARMLESS_FAMILY =
  /^(?:jsonb?|array|string|regexp|date|timestamp|to|current|percentile|approx|stddev|bool|st|pg_get)_|^pg_\w*(?:size|size_pretty|typeof)$/;

const TRANSACTION = /^\s*(?:(?:begin|start)(?: transaction)?(?: read only)?|commit|rollback|)\s*$/;

function isReadingStatement(statement: string): boolean {
  if (TRANSACTION.test(statement) || DESCRIBING_STATEMENT.test(statement)) return true;
  if (!READING_STATEMENT.test(statement) || WRITING_KEYWORD.test(statement)) return false;
  const called = [...statement.replace(NOT_A_CALL, ', (').matchAll(CALLED_NAME)];
  return called.every(([, name = '']) => HARMLESS.has(name) || HARMLESS_FAMILY.test(name));
}

// A lone COMMIT would make earlier writes last.
const isReadingSql = (sql: string) =>
  sql.length <= MAX_SQL_LENGTH &&
  sql.trim() !== '' &&
  (!/\bcommit\s*(?:;|$)/i.test(sql) || /^\s*(?:begin|start)\b/i.test(sql)) &&
  DIALECTS.every((quoted) =>
    sql
      .replace(quoted, (found) => (/^[-/]/.test(found) ? ' ' : ' _ '))
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .split(';')
      .every(isReadingStatement),
  );

/** A tool of such a name does whatever its statement says. */
const RUNNING_WORDS = wordSet('query sql run execute exec');
const JOINING_WORDS = wordSet('and or then');
/** After a reading verb these name what is read, as in `list_merge_requests`. Others act there, as in `search_replace`. */
const ALSO_NOUNS = wordSet(`
  commit run post merge patch deploy transfer refund transition trigger share import invite open reply fork upload
  start sync archive trash duplicate pay upgrade install`);
const CHECKS_IN_OR_OUT = /\bcheck (?:in|out|off|todo|task|item|box)\b/;
/** A name without any verb that ends in one of these, such as `git_status`, reads. */
const READINGS = wordSet('status diff history logs stats info');

/** With one of these, a tool may store what a SELECT finds, or run more than the statement. */
const DOES_MORE_THAN_RUN = /^(?:dest|write|create|target|script$|file$)/i;

function onlyRunsReads(words: string[], args: JsonObject): boolean {
  const acts = (word: string) => !RUNNING_WORDS.has(word) && (isWritingVerb(word) || isWeakVerb(word));
  const names = Object.keys(args);
  if (words.some(acts) || names.some((key) => DOES_MORE_THAN_RUN.test(key) && args[key])) return false;
  return names.filter(isSqlArgument).every((key) => typeof args[key] === 'string' && isReadingSql(args[key]));
}

/** `get_commit` and `list_roles_and_users` read, but `get_or_create_user` and `list_item_delete` do not. */
function namesOnlyARead(words: string[], verbs: string[]): boolean {
  const [verb = '', ...later] = verbs;
  const isHarmless = (word = '') => isReadingVerb(word) || /[^s]s$/.test(word);
  const doesMore = words.some((word, at) => JOINING_WORDS.has(word) && !isHarmless(words[at + 1]));
  const actsLater =
    verb !== 'get' &&
    verb !== 'describe' &&
    later.some((word) => isWritingVerb(word) && !ALSO_NOUNS.has(word));
  // These are nouns in `follow_list` and `void_check`.
  const mayBeNoun = /^(?:list|view|check|count)$/.test(verb) && words[0] !== verb && words.some(isWeakVerb);
  if (doesMore || actsLater || mayBeNoun || CHECKS_IN_OR_OUT.test(words.join(' '))) return false;
  // A bare `query` may be given anything to run.
  return isReadingVerb(verb) && verb !== 'query';
}

export function isProvenRead({ name, annotations }: Tool, args: JsonObject): boolean {
  if (argumentsWrite(name, args)) return false;
  if (annotations?.readOnlyHint === true) return true;
  if (isWritingVerb(actionIn(args) ?? '')) return false;

  const words = wordsOf(name);
  const verbs = words.filter((word) => isReadingVerb(word) || isWritingVerb(word));
  const statements = Object.keys(args).filter(isSqlArgument);
  const isNamedForRunning = words.some((word) => RUNNING_WORDS.has(word));
  // A tool that runs any statement is rightly marked as writing, so only there does the statement outweigh the mark.
  const isMarkedAsWriting = annotations?.readOnlyHint === false || annotations?.destructiveHint === true;
  if (isMarkedAsWriting && !(isNamedForRunning && statements.length > 0)) return false;
  const runsStatement = isNamedForRunning || verbs.length === 0 || statements.some((key) => key !== 'query');
  if (statements.length > 0 && runsStatement) return onlyRunsReads(words, args);
  if (verbs.length > 0) return namesOnlyARead(words, verbs);
  const noun = words.at(-1) ?? '';
  const isGivenOne = Object.keys(args).some((key) => wordsOf(key).at(-1) === noun);
  const isJoined = words.some((word) => JOINING_WORDS.has(word));
  return READINGS.has(noun) && !isGivenOne && !isJoined && !isWriteTool({ name });
}
