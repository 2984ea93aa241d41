// What a single word looks like when nothing else is known of it: drawn at random, a password, or a path.

/** The ranges of Thai, Chinese, Japanese and Korean, which put no spaces around a Latin word. */
export const UNSPACED_SCRIPTS = String.raw`\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef`;

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SYLLABLES = /^(?=.*[aeiouy])(?!.*[^aeiouy]{5})[A-Z]?[a-z]{2,}$/;
const ROOTED_PATH = /^(?:[/~]|\.\.?(?:[/\\]|$)|[A-Za-z]:[\\/]|\\\\|\$\{?[A-Z]+\}?\/)/;
const EMAIL = /^[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,5}\.[a-z]{2,12}$/;

export const isUuid = (word: string) => UUID.test(word);
export const isEmail = (word: string) => EMAIL.test(word);
export const isRootedPath = (word: string) => ROOTED_PATH.test(word);

// The ids of AWS's resources and of Stripe's objects. Stripe's keys and client secrets have other forms.
const RESOURCE_ID =
  /^(?:(?:i|vol|sg|subnet|vpc|ami|snap|eni)-[\da-f]{8,17}|(?:pi|ch|cus|sub|in|price|prod|pm|acct|evt|txn)_[A-Za-z\d]{14,26})$/;

/** A commit, a UUID, a wallet's address or a resource's id: random, but made to be shown. */
export const isPublicId = (word: string) =>
  isUuid(word) || /^(?:0x[\dA-Fa-f]{40}|[\da-f]{40})$/.test(word) || RESOURCE_ID.test(word);

/** The user and the password of `app:…@db` and Oracle's `app/…@db`, but not of `node:20@sha256:…` or `actions/cache@v4`. */
export const LOGIN =
  /^([\w.-]{1,64}:|(?:jdbc:oracle:\w{1,9}:)?\w{1,64}\/(?=[^/]+@[\w.-]+[:/]))([^/]+)(?=@(?!sha256:)[\w.-]+(?:[:(/]|$))/;

/** Split where its case changes, a name such as `getUserById2` gives pronounceable pieces, and random text does not. */
function isRandomRun(run: string): boolean {
  const pieces = run.match(PIECE) ?? [];
  const pronounceable = pieces.filter((piece) => SYLLABLES.test(piece)).join('').length / run.length;
  if (run.length >= 24 && pieces.length >= 3 && /\d/.test(run)) return pronounceable < 0.75;
  return pieces.length >= 5 && pronounceable < (/\d/.test(run) ? 0.65 : 0.4);
}

/** Whether some part of a word seems to have been drawn at random, as a key or token is. */
export const looksRandom = (word: string) =>
  isUuid(word) || (word.match(/[A-Za-z\d]{12,}/g) ?? []).some((run) => isRandomRun(run.slice(0, 200)));

/** Letters and digits with a symbol that no name has, as in `Tr0ub4dor&3` or `Winter2027!`. */
export const hasPasswordSymbol = (word: string) =>
  word.length >= 8 &&
  /^[!-~]+$/.test(word) &&
  /[A-Za-z]/.test(word) &&
  /\d/.test(word) &&
  /[!$%^&*]|\w#\w*[A-Za-z]|[A-Z][a-z]+[#@]\d|\w@\w+$/.test(word) &&
  !/[(){}[\]=/]/.test(word);

/** What a password policy asks for: eight characters, with both cases and a digit, or with a symbol. */
export const looksLikePassword = (word: string) =>
  looksRandom(word) ||
  hasPasswordSymbol(word) ||
  (word.length >= 8 &&
    /[a-z]/.test(word) &&
    /[A-Z]/.test(word) &&
    /\d/.test(word) &&
    !/[/:]|\.[a-z]{2,4}$/.test(word));

/** Whether a word is a path, a file's name or a host's name. */
export function isPlace(word: string): boolean {
  if (isRootedPath(word)) return !/[+=]$|^\/\w*\+/.test(word);
  const hasPathForm = /^@?[\p{L}\d_.*/\\-]+$/u.test(word) && /[/\\]|\.[a-z][a-z\d]{0,7}$/.test(word);
  return (hasPathForm && !looksRandom(word)) || /^\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?$/.test(word);
}
