// Prose: a title, a search, a message, an error, a user's request. Near a word for a credential, only plain words stay.

import { MASK, maskText } from './mask.ts';
import { CREDENTIAL_WORD, PASSWORD_WORDS, SIGN_IN_WORD } from './secret-names.ts';
import { summarizeUrlsIn } from './url.ts';
import {
  hasPasswordSymbol,
  isEmail,
  isPlace,
  isPublicId,
  looksLikePassword,
  looksRandom,
} from './word-shapes.ts';

// Scripts that put no spaces around a Latin word end it all the same.
const WORD = /[^\s\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]+/g;
const PUNCTUATED = /^([("'`*<[{“«„]{0,4})(.*?)([)"'`*>\]}”»“.,:;?…]{0,5})$/s;
const PLAIN_WORD =
  /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]{1,18}(?:[-'’]\p{L}{1,12})?!?|\p{Lu}{1,10}s?|(?:[A-Z]{1,3}[a-z]{2,10}){2}|[^\p{L}\d]{0,3})$/u;
const REFERENCE =
  /^(?:[#v]?\d{1,3}(?:\.\d{1,3}){0,2}[a-z%]{0,2}|#\d+|[A-Z]{2,10}-\d{1,6}|20\d\d(?:-\d\d-\d\d)?|[A-Z]+(?:_[A-Z]+)+|[a-z]+_[a-z]+|[a-z]{1,3}[A-Z]{1,3}[a-z]{0,5}|OAuth2?|2FA|S3|k8s)$/;

// "The password for staging is sunshine": even a plain word is the secret when a sentence gives it as one.
const IS = 'is|was|ist|lautet|es|est|é|è|это';
const NAMED = `(?:${PASSWORD_WORDS}|\\b(?:pin|secret|pwd?)\\b)[а-я]{0,2}`;
const OF_WHAT = '(?: (?:for|of|on|to|für|del?|du|d[ao]|para|для|от)(?: [^\\s:]{1,30}){1,3}?)?';
const VALUE = `("[^"\\n]{1,80}"|'[^'\\n]{1,80}'|[!-~\\p{sc=Latin}\\p{sc=Cyrillic}]{1,80}?(?=[.,;]?(?:\\s|$)|[\\u3000-\\uffef]))`;
const STATED = new RegExp(
  `(?:${NAMED}(?:${OF_WHAT}(?: (?:${IS})(?: now)?:? | ?[:：=] ?)|[是为は는은] ?| (?=["'“«]))|\\b(?:set|changed?|reset|updated?) [^\\n]{0,30}?${NAMED}${OF_WHAT} to )${VALUE}`,
  'giu',
);
// "The login is admin / sunshine".
const PAIRED = /\b(?:log ?in|creds|credentials|account)\b[^\n/]{1,40} \/ (\S{1,80})/gi;
// "Log in with password sunshine", "fill the password field with sunshine", "type sunshine into the password field".
const GIVEN = new RegExp(
  `(?:\\b(?:with|and|using|use|mit|und|con|avec|com) (?:the |my )?(?:${PASSWORD_WORDS})|(?:${PASSWORD_WORDS}) (?:field|box|input) with) (\\S{1,80})(?=[,;] | and | then |$)`,
  'gim',
);
const TYPED = new RegExp(
  `\\b(?:type|enter|input|paste|use) (\\S{1,80})(?= (?:in|into|as|for) (?:\\w{1,20} ){0,2}(?:${PASSWORD_WORDS}))`,
  'gi',
);
const STATE_OF_A_SECRET =
  /^(?:\p{L}+(?:ed|ing|ble)|wrong|incorrect|invalid|correct|empty|null|weak|set|blank|hidden|unknown|optional|reset|login|policy|[a-z]{1,4}|never|still|always|being|shown|stale|short)[.!?]?$/iu;
// A phrase is made of plain words, so all the rest of its sentence goes.
const PHRASE =
  /(?:pass ?phrase|(?:seed|recovery|secret) (?:phrase|words)|mnemonic|app password)(?: for [^\n:]{1,40}?)?(?: is:?| are:?|:) ([^\n.,;]+)/gi;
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

function maskStated(text: string): string {
  const mask = (whole: string, value: string) =>
    value.includes(MASK) || STATE_OF_A_SECRET.test(value) ? whole : whole.slice(0, -value.length) + MASK;
  return [PHRASE, STATED, PAIRED, GIVEN, TYPED].reduce(
    (masked, pattern) => masked.replace(pattern, mask),
    text,
  );
}

export const isPlainWord = (word: string) => PLAIN_WORD.test(word) || REFERENCE.test(word);

const isAddress = (word: string) => word.includes('://') || isEmail(word);

/** Whether a word goes, given how near a word for a credential is. */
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

function maskWords(line: string, announced: boolean): string {
  const start = announced ? 0 : line.search(CREDENTIAL_WORD);
  const inLine = start >= 0 || SIGN_IN_WORD.test(line);
  return line.replace(WORD, (found, at: number) => {
    if (found.length > 2000) return MASK;
    const [, opening, word = '', closing] = PUNCTUATED.exec(found) ?? [];
    const follows = start >= 0 && (announced || at > start);
    return isSecret(word, follows, inLine) ? opening + MASK + closing : found;
  });
}

/** Masks a text of any number of lines, and does not cut it. */
export function summarizeProse(text: string, known: readonly string[] = []): string {
  const plain = maskCardNumbers(summarizeUrlsIn(maskText(text, known)));
  const masked = CREDENTIAL_WORD.test(plain) || SIGN_IN_WORD.test(plain) ? maskStated(plain) : plain;
  const lines = masked.replace(SEED_PHRASE, maskSeedPhrase).split('\n');
  // "The password is" may end a line, with the password on the next.
  const announces = (line = '') => CREDENTIAL_WORD.test(line.trimEnd().slice(-30));
  return lines.map((line, index) => maskWords(line, announces(lines[index - 1]))).join('\n');
}
