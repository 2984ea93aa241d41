// Finds secrets inside text. What is found here is left out of `args_hash`, so a change alters stored hashes.
// Every pattern starts at a literal or a word's edge and has no nested or overlapping repetition of unbounded
// length, so hostile text takes linear time.
import { once } from '../../base/cache.ts';
import { closingBracket, type Span } from '../../base/json-spans.ts';
import { isSecretName } from './secret-names.ts';
import { TOKEN_SHAPES } from './token-shapes.ts';

const INSERT = /\(([^()]{1,2000})\)\s{0,20}values\s{0,20}(?=\()/gi;
const SQL_TOKEN = /'(?:[^']|'')*'?|\d+|[(),;]/g;

/** The literals that an INSERT gives to columns with secret names, in every row. */
function insertedSecrets(sql: string): Span[] {
  const spans: Span[] = [];
  INSERT.lastIndex = 0;
  for (let insert = INSERT.exec(sql); insert; insert = INSERT.exec(sql)) {
    const secret = (insert[1] as string).split(',').map((column) => isSecretName(column.trim()));
    if (!secret.includes(true)) continue;
    let depth = 0;
    let column = 0;
    SQL_TOKEN.lastIndex = INSERT.lastIndex;
    for (let token = SQL_TOKEN.exec(sql); token && token[0] !== ';'; token = SQL_TOKEN.exec(sql)) {
      const { 0: text, index: start } = token;
      if (text === '(') column = ++depth === 1 ? 0 : column;
      else if (text === ')') depth--;
      else if (text === ',') column += Number(depth === 1);
      else if (depth > 0 && secret[column]) spans.push({ start, end: start + text.length });
      INSERT.lastIndex = SQL_TOKEN.lastIndex;
    }
  }
  return spans;
}

const VALUE = String.raw`("[^"]*|'[^']*|[^\s"']+)`;

/** The first group is the secret. */
const URL_PASSWORDS = [
  // A password in a URL may itself hold an @, so the last one before the path ends it.
  /:\/\/[^\s:/"']{0,200}:([^\s/"]{1,500})@(?!sha256:)/,
  /:\/\/[^\s:/@"']{0,200}:(?!\d+[/?#])([^\s@"]{1,100})@(?!sha256:)/,
  /:\/\/([\w-]{20,500})@/,
];
const SHAPES = [...Object.values(TOKEN_SHAPES), ...URL_PASSWORDS].map((shape) => shape.source);

const PHRASES = [
  String.raw`\b(?:identified(?: with \w{1,40})? by|password|passwd|secret) {1,9}(?:for \S{1,80} = )?("[^"]+|'(?:[^']|'')+)`,
  String.raw`\bidentified by +([^\s"';]+)`,
  String.raw`\b(?:password|passphrase|api key|token) is:? (?=[^\s\d]{0,40}\d)${VALUE}`,
  String.raw`\b(?:curl|wget)\b[^\n|;]{0,300}? (?:-u ?|--user[ =])["']?[^\s:"']{0,100}:([^\s"']+)`,
  String.raw`\b(?:sshpass|docker login|mongo(?:sh|dump)?)\b[^\n|;]{0,200}? -p ?(?! |\d+:\d)${VALUE}`,
  String.raw`\b(?:mysql(?:dump|admin)?|mariadb)\b[^\n|;]{0,200}? -p(?!\d+\b)${VALUE}`,
  String.raw`\bredis-cli\b[^\n|;]{0,200}? -a ${VALUE}`,
  String.raw`(?:_(?:password|secret|token|(?:api|access|secret)_key)|\.password) (?=[^\s\d]{0,40}\d)([^\s"'=:]{8,})`,
  String.raw`(?:token|secret|password|api_?key|signature)%3D([^\s"'&]+)`,
  String.raw`"(?:name|key)\\?": ?\\?"[\w-]{0,50}(?:token|secret|password|_key)\\?",\s{0,40}\\?"value\\?": ?\\?"((?:[^"\\]|\\.)+)`,
  String.raw`[?&]key=(?=[\w-]{16})([\w-]+)(?![\w./%-])`,
];

// Most texts hold no secret. These two searches show that, and so spare a hook the compiling of all the rest.
const ANY_SHAPE = new RegExp(SHAPES.join('|'));
/** Each of the `PHRASES` must hold one of these. */
const PHRASE_WORD =
  /identified|pass|secret|key|token|signature|curl|wget|docker login|mongo|mysql|mariadb|redis-cli/i;

const shapePatterns = once(() => SHAPES.map((source) => new RegExp(source, 'gd')));
const phrasePatterns = once(() => PHRASES.map((source) => new RegExp(source, 'gdi')));

// `name=`, `name: `, `"name": `, `\"name\":`, `name => `, `--name ` and `<name>`.
const ASSIGNMENT =
  /(?<![\w-])(?:([\w-]{1,100})\\{0,7}["'`]?\]?[ \t]{0,20}(?::=|=>|[=:])[ \t]{0,20}|(--[\w-]{1,100})[ \t]{1,20}(?!-))|<([\w-]{1,100})>/g;
const ASSIGNED =
  /(\\{1,7}["'])(.*?)(?:\1|$)|"((?:[^"\\]|\\.)*)|'((?:[^']|'')*)|`([^`]*)|\w{1,40}\(['"]([^'"]*)/dsy;
const REST_OF = {
  word: /[^\s"'`]+/y,
  queryValue: /[^\s"'&#]+/y,
  jsonValue: /[^\s"',{}\]]+/y,
  header: /(?:[^\r\n"']|(?<==)"[^"\r\n]*")+/y,
  line: /[^\r\n]+/y,
  element: /[^<]+/y,
};

/** How far an unquoted value reaches depends on what kind of text it stands in. */
function unquotedValuePattern(text: string, match: RegExpExecArray): RegExp {
  const before = text[match.index - 1] ?? '\n';
  if (match[3]) return REST_OF.element;
  if (before === '?' || before === '&') return REST_OF.queryValue;
  if (/["']\s*:/.test(match[0])) return REST_OF.jsonValue;
  if (/(?:authorization|cookie)\s*:/i.test(match[0])) return REST_OF.header;
  const startsLine = /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(0, match.index - 20), match.index));
  // A dotenv or YAML value may hold spaces. A text of one line is more likely `NAME=value command`.
  return startsLine && (match[0].includes(':') || text.includes('\n')) ? REST_OF.line : REST_OF.word;
}

function assignedValue(text: string, match: RegExpExecArray): Span | undefined {
  const start = match.index + match[0].length;
  // What follows a value that is masked already is not part of it.
  if (/^["']?\[masked\]|^…\[\+/.test(text.slice(start, start + 9))) return undefined;
  if (text[start] === '{' || text[start] === '[')
    return { start, end: Math.min(text.length, closingBracket(text, start + 1) + 1) };
  ASSIGNED.lastIndex = start;
  const quoted = ASSIGNED.exec(text)?.indices?.slice(2).find(Boolean);
  if (quoted) return { start: quoted[0], end: quoted[1] };
  const reach = unquotedValuePattern(text, match);
  reach.lastIndex = start;
  const value = reach.exec(text)?.[0];
  if (!value || /^(?:true|false|null)$/.test(value)) return undefined;
  return { start, end: start + value.length };
}

// "auth: fix the redirect" and "pwd: show the folder" are titles, and an ARN's `:secret:` is followed by a name.
const EVERYDAY_NAME = /^(?:auth|authentication|authorization|pwd|cookies?|signature|pin|credentials|token)$/i;
const SENTENCE = /^(?!bearer|basic|token|digest)(?:[a-z]{2,15}|[45]\d\d) [a-z]{2,15}(?![^\s.,])/i;

function isSecretAssignment(text: string, match: RegExpExecArray): boolean {
  const name = match[1] ?? match[2] ?? match[3] ?? '';
  if (!isSecretName(name)) return false;
  const end = match.index + match[0].length;
  const isTitle =
    match[0] === `${name}: ` && EVERYDAY_NAME.test(name) && SENTENCE.test(text.slice(end, end + 40));
  return !isTitle && !/arn:\S*:$/.test(text.slice(Math.max(0, match.index - 80), match.index));
}

function assignedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const value = isSecretAssignment(text, match) && assignedValue(text, match);
    if (!value || value.end === value.start) continue;
    spans.push(value);
    ASSIGNMENT.lastIndex = value.end;
  }
  return spans;
}

/** Where the secrets are, in no order and possibly overlapping. */
export function findSecrets(text: string): Span[] {
  const spans = [...assignedSecrets(text), ...insertedSecrets(text)];
  const shapes = ANY_SHAPE.test(text) ? shapePatterns() : [];
  for (const pattern of PHRASE_WORD.test(text) ? [...shapes, ...phrasePatterns()] : shapes) {
    for (const match of text.matchAll(pattern)) {
      const [start = 0, end = 0] = match.indices?.[1] ?? match.indices?.[0] ?? [];
      spans.push({ start: /["']/.test(text.charAt(start)) ? start + 1 : start, end });
    }
  }
  return spans;
}
