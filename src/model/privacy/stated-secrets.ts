// Finds a password or code by its place in a sentence. "Sunshine" looks like any other word, but not in
// "the password for the office wifi is sunshine".
import { once } from '../../base/cache.ts';
import type { Span } from '../../base/json-spans.ts';
import { MASK, maskSpans } from './mask.ts';
import { PASSWORD_WORDS } from './secret-names.ts';
import {
  CHANGE_PREPOSITIONS,
  CHANGE_VERBS,
  COPULAS,
  FILLERS,
  isEverydayWord,
  isFunctionWord,
  isKnownWord,
  isTopic,
  NEW_CLAUSE,
} from './vocabulary.ts';
import { isEmail, isRootedPath, UNSPACED_SCRIPTS } from './word-shapes.ts';

const wholeWord = (words: string) => `(?<![a-zà-ÿ])(?:${words})(?![a-zà-ÿ])`;

// The last part takes in an ending, as in "lösenordet" and "şifreniz".
const PASSWORD = `(?:${PASSWORD_WORDS}|${wholeWord('pwd?|p/w|mdp|psk|(?<=(?:temp|temporary|initial|default|admin|root) )pass')}|비번)(?!less)(?:(?<=[a-zа-я])[a-zа-яıäö]{1,5})?`;
// These have other meanings too, as in "pin lodash to 4", so only "is", a colon or quotes give their value.
const AMBIGUOUS = wholeWord(
  'pin|(?<!tests? |checks? )pass|secret|token|clave|(?:wi-?fi|door|gate|alarm|access|unlock)[ -]?code|code wi-?fi|(?:wi-?fi|wlan|wpa2?|network|api|licen[cs]e)[ -]?(?:key|schlüssel)|clé (?:wi-?fi|wpa)|(?:security|secret) (?:answer|question)',
);
const NAME = new RegExp(`(${PASSWORD})|${AMBIGUOUS}`, 'giu');

const wordPattern = once(() => {
  const quoted = /(?<![\p{sc=Latin}\d])["'`“„«「‘][^"`“”«»「」\n]{1,80}?["'`”“»」’](?![\p{sc=Latin}\d])/u;
  return new RegExp(`${quoted.source}|[^\\s${UNSPACED_SCRIPTS}]+`, 'gu');
});
const PUNCTUATED = /^((?!'s$)[("'`*“„«「‘:]{1,4}|)(.*?)([)"'`*”“»」’.,:;?]{0,5})$/s;
const endsInOtherScript = (text: string) => /(?!\p{sc=Latin})[\p{L}\p{M}]\s?$/u.test(text);

// How far after its name a password is looked for.
const REACH = 200;

interface Word extends Span {
  /** In lower case, and without the punctuation around it. */
  text: string;
  opening: string;
  closing: string;
}

function splitWords(text: string): Word[] {
  return [...text.matchAll(wordPattern())].map(({ 0: found, index }) => {
    const [, opening = '', word = '', closing = ''] = PUNCTUATED.exec(found) ?? [];
    const start = index + opening.length;
    return { start, end: start + word.length, text: word.toLowerCase().replace(/!+$/, ''), opening, closing };
  });
}

const couldBeSecret = (word: string) =>
  word.length >= 3 &&
  !word.includes(MASK.slice(1, -1)) &&
  !isEverydayWord(word) &&
  !isEmail(word) &&
  !isRootedPath(word) &&
  !/:\/\/|^#\d+$/.test(word);

/** The text that follows one name for a password, as far as `REACH`. */
interface Statement {
  text: string;
  words: Word[];
  /** The name can mean nothing but a password. */
  isCertain: boolean;
  /** The name is introduced as something to use, as in "log in with password". */
  isOffered: boolean;
  /** "To" can give the value: the sentence says that something was changed, or is in Polish, where "to" is "is". */
  takesTo: boolean;
}

/** As in "is X", "is now X", "for staging: X" and "はX". */
function followsCopula({ text, words }: Statement, at: number): boolean {
  const before = words.slice(0, at).findLast((word) => !FILLERS.has(word.text));
  if (/(?:[:：是为為は는은]|改成了?) ?["'`「*]{0,2}$/.test(text.slice(0, words[at]?.start))) return true;
  if (before?.text === 'be') return words[at - 2]?.text === 'will';
  // The Finnish "on" is also an English preposition, so it counts only right after the name.
  return before !== undefined && COPULAS.has(before.text) && (before.text !== 'on' || at === 1);
}

function endsClause({ words }: Statement, at: number): boolean {
  const next = words[at + 1];
  if (!next || words[at]?.closing || next.opening) return true;
  return isFunctionWord(next.text) && !/^(?:is|are|was)$/.test(next.text);
}

/** A word that only ends like an everyday one is the password if it is all that the sentence says it is. */
function isWholeAnswer(statement: Statement, at: number): boolean {
  const { words, isCertain } = statement;
  const { text, closing } = words[at] as Word;
  const isLast = at === words.length - 1 || /[.,;]/.test(closing);
  const isAboutATopic = at > 0 && isTopic(words[0]?.text ?? '');
  const isOnlyLikely = isEverydayWord(text) && !isKnownWord(text);
  return isCertain && isOnlyLikely && isLast && !isAboutATopic && at <= 2 && followsCopula(statement, at);
}

/** Whether a word stands where a sentence would give the password. */
function isInPlaceOfValue(statement: Statement, at: number): boolean {
  const { text, words, isCertain, isOffered, takesTo } = statement;
  const word = words[at] as Word;
  const before = words.slice(0, at).map((earlier) => earlier.text);
  const leadIn = before.slice(-3).join(' ');
  // "It is" refers back to the password even from the next sentence.
  if (/\b(?:it's|(?:it|one) is|new one|c'est)(?: now| still)?$|^(?:(?:field|box|input) )?with$/.test(leadIn))
    return true;
  // "Reset" is a topic in "password reset email", but a verb in "password reset to sunshine".
  const isNewValue = takesTo && CHANGE_PREPOSITIONS.has(before.at(-1) ?? '') && endsClause(statement, at);
  if (isCertain && isNewValue && (!isTopic(before[0] ?? '') || /^reset\b/.test(before[0] ?? ''))) return true;

  const hasMovedOn = words
    .slice(0, at)
    .some((earlier) => NEW_CLAUSE.has(earlier.text) || /[.?]/.test(earlier.closing));
  if (hasMovedOn || isTopic(before[0] ?? '')) return false;
  if (followsCopula(statement, at)) return true;
  if (/["'`*“„«「‘]/.test(word.opening)) return !/\b(?:for|of|user|account|in)$/.test(leadIn);
  if (!isCertain) return false;
  const written = text.slice(word.start, word.end);
  const isLatinAmidOtherScript =
    endsInOtherScript(text.slice(0, word.start)) &&
    /^[!-~]{5}/.test(written) &&
    (/^[a-z]/.test(written) || /[,.]/.test(word.closing));
  const isRunTogether = /^[a-z]{11,}$/.test(written) && !written.endsWith('ing');
  const isNextToName =
    at === 0 && /^\s*$/.test(text.slice(0, word.start)) && (isOffered || endsClause(statement, at));
  return isLatinAmidOtherScript || isRunTogether || isNextToName;
}

/** A password may be several words, so it runs on to the next punctuation or function word. */
function valueFrom({ text, words }: Statement, first: number): Span {
  let last = words[first] as Word;
  for (const next of words.slice(first + 1)) {
    const isJoined = text.slice(last.end, next.start) === ' ' && text[last.end - 1] !== '!';
    if (!isJoined || isFunctionWord(next.text) || next.text.includes(MASK)) break;
    last = next;
  }
  return { start: (words[first] as Word).start, end: last.end };
}

function findAfterNames(line: string): Span[] {
  return [...line.matchAll(NAME)].flatMap(({ 0: name, 1: password, index }) => {
    const from = index + name.length;
    const text = line.slice(from, from + REACH);
    // The name may be the start of a longer one, as in `passwordless` or `password_hash`.
    if (/\w$/.test(name) && /^[a-z_]|^[./-]\w/i.test(text)) return [];
    const words = splitWords(text).filter((word) => word.text !== '' || word.closing === '.');
    const before = line.slice(Math.max(0, index - 40), index);
    const isOffered = /\b(?:with|and|use|using|try|enter|mit|und|con|avec|com|met) (?:\w{2,3} )?$/i.test(
      before,
    );
    const around = [...splitWords(before), ...words];
    const takesTo = /^has[łl]o/i.test(name) || around.some((word) => CHANGE_VERBS.has(word.text));
    const statement = { text, words, isCertain: password !== undefined, isOffered, takesTo };
    const isValue = (word: Word, at: number) =>
      (couldBeSecret(word.text) && isInPlaceOfValue(statement, at)) || isWholeAnswer(statement, at);
    return words
      .flatMap((word, at) => (isValue(word, at) ? [at] : []))
      .map((at) => valueFrom(statement, at))
      .map(({ start, end }) => ({ start: from + start, end: from + end }));
  });
}

const SIGN_IN = wholeWord('(?:log|sign)(?:ged|ed)?[ -]?[io]n(?:to)?|creds|credentials|account|wi-?fi|zugang');
// What sets a user's name apart from the "Google" of "sign in with Google and GitHub".
const USER = String.raw`(?:admin|root|test|demo|guest|user|\w{1,40}[@_.\d][\w.@+-]{0,40})`;
const VALUE = String.raw`["'\x60]?([^\s"'\x60]{1,80}?)["'\x60]?(?=[.,;)]?(?:\s|$))`;

const compile = (sources: string[]) => once(() => sources.map((source) => new RegExp(source, 'gdiu')));

/** Sentences that name the password after giving it. The first group is the password. */
const formsWithName = compile([
  // "Type sunshine into the password field", "sunshine is the wifi password".
  String.raw`\b(?:type|enter|input|paste|use|put|try) ${VALUE} (?:in|into|as|for) (?:\S{1,20} ){0,3}["']?${PASSWORD}`,
  String.raw`(?<!\S)${VALUE},? {1,3}(?:is|as|als|como|comme|that's) (?:(?:the|my|your|our|das) (?:\w{1,20} ){0,2})?(?:${PASSWORD}|wi-?fi key)`,
]);

/** Sentences that do not name it. Each must hold a `FORM_WORD`. */
const formsWithoutName = compile([
  // "Unlock the vault with sunshine".
  String.raw`\b(?:unlock(?:ed|s)?|(?:de|en)crypt(?:ed)?|protected)\b[^\n.]{0,40}? (?:with|using) ${VALUE}(?=[.,;]|$| (?:and|then) )`,
  // "The login is admin / sunshine", "creds: admin:sunshine".
  String.raw`${SIGN_IN}(?! (?:settings|page|flow))[^\n/]{1,60} [/|] ${VALUE}`,
  String.raw`(?:${SIGN_IN}|user/pass\w{0,4})(?::| is| are| as| with(?= ${USER}[:/])) [\w.@+-]{1,60}[:/](?!/)${VALUE}`,
  // "Sign in as kim with sunshine", "user kim, pass sunshine".
  String.raw`${SIGN_IN}[^\n]{0,60}? (?:as \S{1,60} (?:with|using)|(?:with|using) ${USER} and) ${VALUE}`,
  String.raw`\b(?:user(?:name)?|login):? \S{1,60} (?:and )?pass ${VALUE}`,
  // A phrase is made of everyday words, so all the rest of its sentence goes.
  String.raw`(?:pass ?phrase|(?:seed|recovery|secret) (?:phrase|words)|mnemonic|app password|(?:recovery|backup) codes)(?: for [^\n:]{1,40}?)?(?: is:?| are:?|:) ([^\n.;]+)`,
]);
const FORM_WORD =
  /unlock|crypt|protected|log|sign|cred|account|wi-?fi|zugang|user|phrase|word|mnemonic|codes/iu;

// These patterns are slow to compile, which a hook would do for every call, so each is tried only if it can match.
function findOtherForms(line: string): Span[] {
  const hasName = line.search(NAME) !== -1 || /wi-?fi/iu.test(line);
  const forms = [...(hasName ? formsWithName() : []), ...(FORM_WORD.test(line) ? formsWithoutName() : [])];
  return forms
    .flatMap((form) => [...line.matchAll(form)])
    .flatMap((match) => {
      const [start = 0, end = 0] = match.indices?.[1] ?? [];
      const value = line.slice(start, end).toLowerCase();
      const isSentence = /^(?:not|too|in|no) /.test(value);
      return couldBeSecret(value) && !isSentence && !/^(?:log|sign)/.test(value) ? [{ start, end }] : [];
    });
}

const CERTAIN_CODE = new RegExp(
  [
    PASSWORD,
    wholeWord('pin|puk|t?otp|2fa|mfa|cv[vc]|tan|clave|combination|geheimzahl'),
    '(?:pin|puk|verification|security|access|login|sms|one-time)[ -]?code',
    '認証コード|確認コード|인증 ?번호|驗證碼',
  ].join('|'),
  'iu',
);
// This also finds the end of a compound, such as "Türcode". A postcode and source code are no secrets.
const ANY_CODE =
  /(?<!(?:zip|post|postal|area|source|bar|uni|vs|x|en|de|op|stock|product|claude)[ -]?)(?:codes?|c[óo]digo|codice|kode?|koodi|код)(?!\p{L}| (?:review|postal|in|from)\b)/iu;
const FAILURE = /err(?:or|eur)|fail|exception|status|exit|fout|fehler|ошибк/i;

const mentionsCode = (text: string) =>
  CERTAIN_CODE.test(text) || (ANY_CODE.test(text) && !FAILURE.test(text));

// Four digits or more, perhaps in groups, that are no year, date, version, amount or ticket number.
const NUMBER =
  /(?<![\w#$€£/.:[+-]|\b(?:pr|issue|ticket|port|line|build|error|rfc|iso) )(?!20[0-3]\d(?! ?\d))(?:G-)?(?=(?:\d[ -]?){4}|(?<=cv[vc]:? )\d{3})\d{1,10}(?:[ -]\d{1,6}){0,7}[A-F]?(?![\w/%-]|[.:]\d| (?:rows|lines|users|items|files|ms|bytes)\b)/gi;

/** The numbers near a word for a code. One may come first, as in "482913 is your code". */
function findCodes(line: string): Span[] {
  return [...line.matchAll(NUMBER)].flatMap(({ 0: number, index: start }) => {
    const end = start + number.length;
    const after = /^ (?:is|as|ist|es|est) [^.]{1,40}/.exec(line.slice(end, end + 50))?.[0] ?? '';
    const around = `${line.slice(Math.max(0, start - 80), start)} ${after}`;
    return mentionsCode(around) ? [{ start, end }] : [];
  });
}

/** Masks what one line of prose gives as a password or code. */
export const maskStatedSecrets = (line: string) =>
  maskSpans(line, [...findAfterNames(line), ...findOtherForms(line), ...findCodes(line)]);
