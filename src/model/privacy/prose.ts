// Summarizes prose: a title, search, message, error or user's request.
// Near a word for a credential, only plain words stay.

import { once } from '../../base/cache.ts';
import { MASK, maskText } from './mask.ts';
import { CREDENTIAL_WORD, SIGN_IN_WORD } from './secret-names.ts';
import { maskStatedSecrets } from './stated-secrets.ts';
import { summarizeUrlsIn } from './url.ts';
import {
  hasPasswordSymbol,
  isEmail,
  isPlace,
  isPublicId,
  LOGIN,
  looksLikePassword,
  looksRandom,
  UNSPACED_SCRIPTS,
} from './word-shapes.ts';

const WORD = new RegExp(`[^\\s${UNSPACED_SCRIPTS}]+`, 'g');
const PUNCTUATED = /^([("'`*<[{“«„]{0,4})(.*?)([)"'`*>\]}”»“.,:;?…]{0,5})$/s;
const JSON_MEMBER = /[{,]\\?"\w+\\?":/;
/** What stands between quotes, unless it is only JSON's own punctuation. */
const JSON_PIECE = /(?<=^|")(?![{}[\]:,\\]*(?:"|$)|:(?:\d{1,5}|true|false|null)[,}])[^"]+?(?=\\?"|$)/g;
const PLAIN_ASCII_WORD = /^[A-Z]?[a-z]{1,18}$/;
// Patterns with Unicode classes are slow to build, and most words do not need this one.
const plainWordPattern = once(
  () =>
    /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]{1,18}(?:[-'’]\p{L}{1,12})?!?|\p{Lu}{1,10}s?|(?:[A-Z]{1,3}[a-z]{2,10}){2}|[^\p{L}\d]{0,3})$/u,
);
const REFERENCE =
  /^(?:[#v]?\d{1,3}(?:\.\d{1,3}){0,2}[a-z%]{0,2}|#\d+|[A-Z]{2,10}-\d{1,6}|20\d\d(?:-\d\d-\d\d)?|[A-Z]+(?:_[A-Z]+)+|[a-z]+_[a-z]+|[a-z]{1,3}[A-Z]{1,3}[a-z]{0,5}|OAuth2?|2FA|S3|k8s)$/;

const SEED_PHRASE =
  /(?<![a-z])(?:(?!(?:the|and|for|with|that|this|from|are|was|how|not)\b)[a-z]{3,8}(?: |$)){12,24}/g;
const CARD_NUMBER = /(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\w-])/g;

function passesLuhnCheck(number: string): boolean {
  const digits = [...number.replace(/\D/g, '')].reverse().map(Number);
  const sum = digits.reduce(
    (total, digit, at) => total + (at % 2 ? ((digit * 2) % 10) + Number(digit > 4) : digit),
    0,
  );
  return sum % 10 === 0;
}

/** Numbers in groups of four are taken for a card even with a wrong check digit. */
export const maskCardNumbers = (text: string) =>
  text.replace(CARD_NUMBER, (number) =>
    passesLuhnCheck(number) || /^(?:\d{4}[ -]){3}\d{4}$/.test(number) ? MASK : number,
  );

/** A wallet's phrase is twelve or more short words drawn from a list, with no grammar and hardly a repeat. */
const maskSeedPhrase = (words: string) =>
  new Set(words.split(' ')).size < 10 ? words : MASK + (words.endsWith(' ') ? ' ' : '');

export const isPlainWord = (word: string) =>
  PLAIN_ASCII_WORD.test(word) || plainWordPattern().test(word) || REFERENCE.test(word);

const isAddress = (word: string) => word.includes('://') || word.startsWith('arn:') || isEmail(word);

/** `follows`: a word for a credential comes before it. `inLine`: its line is about credentials or signing in. */
function isSecret(word: string, follows: boolean, inLine: boolean): boolean {
  if (word.includes(MASK.slice(1, -1)) || isAddress(word) || isPlainWord(word)) return false;
  if (follows) return !isPlace(word) || looksLikePassword(word);
  if (isPlace(word) || isPublicId(word)) return false;
  if (inLine)
    return (
      looksLikePassword(word) ||
      /^[a-z]{4,}\d{1,4}$|^[a-z]+-[a-z]+-\d+$|^[a-z]+(?:-[a-z]{3,}){3,}$/i.test(word)
    );
  return looksRandom(word) || hasPasswordSymbol(word);
}

/** As in `app:…@db`, `scott/…@orcl` and `admin:…`. The user's name stays. */
function maskLogin(word: string): string {
  if (isAddress(word) || !/[:/]/.test(word)) return word;
  const [, user = '', password = ''] = /^([\w.-]{1,64}[:/])([^:/@]+)(?=$|@)/.exec(word) ?? [];
  const isLogin =
    (user.endsWith(':') || word.includes('@')) && looksLikePassword(password) && !isPublicId(password);
  return isLogin ? user + MASK + word.slice(user.length + password.length) : word.replace(LOGIN, `$1${MASK}`);
}

function maskWords(line: string, announced: boolean): string {
  const start = announced ? 0 : line.search(CREDENTIAL_WORD);
  const inLine = start >= 0 || SIGN_IN_WORD.test(line);
  const maskWord = (found: string, at: number) => {
    const [, opening, word = '', closing] = PUNCTUATED.exec(found) ?? [];
    const follows = start >= 0 && (announced || at > start);
    return opening + (isSecret(word, follows, inLine) ? MASK : maskLogin(word)) + closing;
  };
  return line.replace(WORD, (found, at: number) => {
    if (found.length > 2000) return MASK;
    // JSON needs no spaces, and one id in it must not take the server's message along.
    if (!JSON_MEMBER.test(found)) return maskWord(found, at);
    return found.replace(JSON_PIECE, (piece, offset: number) => maskWord(piece, at + offset));
  });
}

/** Masks a text of any number of lines, and does not cut it. */
export function summarizeProse(text: string, known: readonly string[] = []): string {
  const plain = maskCardNumbers(summarizeUrlsIn(maskText(text, known)));
  const lines = plain.replace(SEED_PHRASE, maskSeedPhrase).split('\n').map(maskStatedSecrets);
  // "The password is" may end a line, with the password on the next.
  const announces = (line = '') => CREDENTIAL_WORD.test(line.trimEnd().slice(-30));
  return lines.map((line, index) => maskWords(line, announces(lines[index - 1]))).join('\n');
}
