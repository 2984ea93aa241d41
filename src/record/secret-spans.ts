// Finds secrets inside text. Every pattern starts at a literal or a word's edge and has no nested or
// overlapping repetition of unbounded length, so hostile text takes linear time.
import { closingBracket, type Span } from './json-spans.ts';
import { isSecretName } from './secret-names.ts';
import { insertedSecrets } from './sql-secrets.ts';

const VALUE = String.raw`("[^"]*|'[^']*|[^\s"']+)`;

/** The first group, or else the whole match, is the secret. */
const SHAPES = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/,
  /(?<![\w-])eyJ[\w-]{6,}\.[\w-]{6,}(?:\.[\w-]*)?/,
  /(?<![A-Za-z0-9])(?:gh[pousr]_|github_pat_|glpat-|gl[dr]t-|xox[a-z]-|xapp-|[sr]k_(?:live|test)_|whsec_)[\w-]{8,}/,
  /(?<![A-Za-z0-9])(?:lin_(?:api|oauth)_|shp(?:at|ss|ca)_|dop_v1_|pypi-Ag|GOCSPX-|sbp_|ATATT|AIza|tvly-)[\w-]{16,}/,
  /(?<![A-Za-z0-9])(?:npm_|hf_|ntn_|secret_|gsk_|xai-|pplx-|dapi)[A-Za-z0-9]{30,}/,
  /(?<![\w-])sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{12,}|[\w-]{0,20}[A-Za-z0-9]{20}[\w-]*)/,
  /(?<![A-Za-z0-9])(?:(?:AKIA|ASIA)[A-Z0-9]{16}|SG\.[\w-]{16,64}\.[\w-]{16,}|(?:ya29|hvs)\.[\w.-]{20,})/,
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/,
  /(?<!\d)\d{8,10}:(AA[\w-]{30,})/,
  // A password in a URL may itself hold an @, so the last one before the path ends it.
  /:\/\/[^\s:/"']{0,200}:([^\s/"]{1,500})@/,
  /:\/\/[^\s:/@"']{0,200}:(?!\d+[/?#])([^\s@"]{1,100})@/,
  /:\/\/([\w-]{20,500})@/,
  /\b[Bb]earer +(?![a-z]{1,15}(?![\w.~+/=-]*[\w=]))([\w.~+/=-]{6,})/,
  /\bBasic +(?=[A-Za-z]{0,40}[\d+/=])([A-Za-z0-9+/]{8,}=*)/,
].map((shape) => shape.source);

const PHRASES = [
  String.raw`\b(?:identified(?: with \w{1,40})? by|password|passwd|secret) {1,9}(?:for \S{1,80} = )?("[^"]+|'(?:[^']|'')+)`,
  String.raw`\bidentified by +([^\s"';]+)`,
  String.raw`\b(?:password|passphrase|api key|token) is:? (?=[^\s\d]{0,40}\d)${VALUE}`,
  String.raw`\b(?:curl|wget)\b[^\n|;]{0,300}? (?:-u ?|--user[ =])["']?[^\s:"']{0,100}:([^\s"']+)`,
  String.raw`\b(?:sshpass|docker login|mongo(?:sh|dump)?)\b[^\n|;]{0,200}? -p ?${VALUE}`,
  String.raw`\b(?:mysql(?:dump|admin)?|mariadb)\b[^\n|;]{0,200}? -p(?!\d+\b)${VALUE}`,
  String.raw`\bredis-cli\b[^\n|;]{0,200}? -a ${VALUE}`,
  String.raw`(?:_(?:password|secret|token|(?:api|access|secret)_key)|\.password) (?=[^\s\d]{0,40}\d)([^\s"'=:]{8,})`,
  String.raw`(?:token|secret|password|api_?key|signature)%3D([^\s"'&]+)`,
  String.raw`"(?:name|key)\\?": ?\\?"[\w-]{0,50}(?:token|secret|password|_key)\\?",\s{0,40}\\?"value\\?": ?\\?"((?:[^"\\]|\\.)+)`,
  String.raw`[?&]key=(?=[\w-]{16})([\w-]+)(?![\w./%-])`,
];

const patterns = [
  ...SHAPES.map((source) => new RegExp(source, 'gd')),
  ...PHRASES.map((source) => new RegExp(source, 'gdi')),
];
const anyPattern = new RegExp([...SHAPES, ...PHRASES].join('|'), 'i');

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
function reachOf(text: string, match: RegExpExecArray): RegExp {
  const before = text[match.index - 1] ?? '\n';
  if (match[3]) return REST_OF.element;
  if (before === '?' || before === '&') return REST_OF.queryValue;
  if (/["']\s*:/.test(match[0])) return REST_OF.jsonValue;
  if (/(?:authorization|cookie)\s*:/i.test(match[0])) return REST_OF.header;
  const startsLine = /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(0, match.index - 20), match.index));
  // A dotenv or YAML value may hold spaces. One line alone is likelier `NAME=value command`.
  return startsLine && (match[0].includes(':') || text.includes('\n')) ? REST_OF.line : REST_OF.word;
}

function assignedValue(text: string, match: RegExpExecArray): Span | undefined {
  const start = match.index + match[0].length;
  if (text[start] === '{' || text[start] === '[')
    return { start, end: Math.min(text.length, closingBracket(text, start + 1) + 1) };
  ASSIGNED.lastIndex = start;
  const quoted = ASSIGNED.exec(text)?.indices?.slice(2).find(Boolean);
  if (quoted) return { start: quoted[0], end: quoted[1] };
  const reach = reachOf(text, match);
  reach.lastIndex = start;
  const value = reach.exec(text)?.[0];
  if (!value || /^(?:true|false|null)$/.test(value)) return undefined;
  return { start, end: start + value.length };
}

function assignedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const value = isSecretName(match[1] ?? match[2] ?? match[3] ?? '') && assignedValue(text, match);
    if (!value || value.end === value.start) continue;
    spans.push(value);
    ASSIGNMENT.lastIndex = value.end;
  }
  return spans;
}

/**
 * No secret can be told in short words of letters, but for the words named here. Three searches are quicker
 * than one for all, and V8 skips ahead only over atoms that are spelt out.
 */
export const isOnlyWords = (text: string) =>
  !/[^a-z ,.?]/i.test(text) &&
  !/[^ ][^ ][^ ][^ ][^ ][^ ][^ ][^ ]{8}/.test(text) &&
  !/bearer |identified /i.test(text);

/** Where the secrets are, in no order and possibly overlapping. */
export function secretSpans(text: string): Span[] {
  if (isOnlyWords(text)) return [];
  // Most text has none of the punctuation that these two need, which is quick to see.
  const spans = /[=:<(]|--/.test(text) ? [...assignedSecrets(text), ...insertedSecrets(text)] : [];
  if (!anyPattern.test(text)) return spans;
  for (const pattern of patterns) {
    pattern.lastIndex = 0;
    // `matchAll` would copy each pattern first, which takes longer than the search.
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start = 0, end = 0] = match.indices?.[1] ?? match.indices?.[0] ?? [];
      spans.push({ start: /["']/.test(text.charAt(start)) ? start + 1 : start, end });
    }
  }
  return spans;
}
