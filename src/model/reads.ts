// Whether a call can be shown to change nothing. A protected server takes every other call for a write, so where
// writes.ts makes its best guess, this says no.
import type { JsonObject } from '../base/json.ts';
import { wordSet, wordsOf } from '../base/words.ts';
import type { Tool } from './catalog.ts';
import { argumentsWrite, isReadingVerb, isSqlArgument, isWriteTool, isWritingVerb } from './writes.ts';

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
  /(?<![\w.])(?:update|delete|merge|into|create|drop|alter|grant|revoke|call|exec|execute|(?:insert|truncate)(?!\s*\())\b/;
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
  start sync archive trash duplicate pay`);
const CHECKS_IN_OR_OUT = /\bcheck (?:in|out|off|todo|task|item|box)\b/;
/** A name without any verb that ends in one of these, such as `git_status`, reads. */
const READINGS = wordSet('status diff history logs stats info');

export function isProvenRead({ name, annotations }: Tool, args: JsonObject): boolean {
  if (argumentsWrite(name, args)) return false;
  if (annotations?.readOnlyHint === true) return true;

  const words = wordsOf(name);
  const verbs = words.filter((word) => isReadingVerb(word) || isWritingVerb(word));
  const statements = Object.keys(args).filter(isSqlArgument);
  const runsStatement =
    words.some((word) => RUNNING_WORDS.has(word)) || statements.some((key) => key !== 'query');
  if (statements.length > 0 && (runsStatement || verbs.length === 0)) {
    const onlyRuns = verbs.every((verb) => RUNNING_WORDS.has(verb) || isReadingVerb(verb));
    return onlyRuns && statements.every((key) => typeof args[key] === 'string' && isReadingSql(args[key]));
  }
  if (annotations?.readOnlyHint === false || annotations?.destructiveHint) return false;
  // `get_commit` reads, but `get_or_create_user` does not. A bare `query` may be given anything to run.
  const doesMore = words.some((word, at) => JOINING_WORDS.has(word) && !isReadingVerb(words[at + 1] ?? ''));
  const [verb = '', ...later] = verbs;
  const actsLater =
    verb !== 'get' &&
    verb !== 'describe' &&
    later.some((word) => isWritingVerb(word) && !ALSO_NOUNS.has(word));
  if (doesMore || actsLater || CHECKS_IN_OR_OUT.test(words.join(' '))) return false;
  const noun = words.at(-1) ?? '';
  if (verb === '') return READINGS.has(noun) && !(noun in args) && !isWriteTool({ name });
  return isReadingVerb(verb) && verb !== 'query';
}
