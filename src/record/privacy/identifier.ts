// An identifier, such as a path, repo or id, stays whole. Only the name of its argument can vouch for a random one.
import { MASK } from '../mask.ts';
import { isPlace, isPublicId, looksLikePassword } from './appearance.ts';
import { maskCardNumbers } from './prose.ts';
import { summarizeUrl, summarizeUrlsIn } from './url.ts';

/** A path that has a query, or a webhook's URL without its scheme. */
const isPartialUrl = (text: string) => /\?[\w.-]{1,50}=|^[a-z\d.-]{1,100}\.[a-z]{2,6}\/.*hook/.test(text);

/** As in `app:…@db` and Oracle's `app/…@db`, but not `node:20@sha256:…` or `actions/cache@v4`. */
const LOGIN = /^([\w.-]{1,64}:|\w{1,64}\/(?=[^/]+@[\w.-]+[:/]))([^/]+)(?=@(?!sha256:)[\w.-]+(?:[:(/]|$))/;

/** What it masks is added to `dropped`. */
export function summarizeIdentifier(text: string, dropped: string[]): string {
  if (text.includes('://')) return summarizeUrlsIn(text, dropped);
  if (isPartialUrl(text)) return summarizeUrl(text, dropped);
  return text.replace(LOGIN, (_, user: string, password: string) => {
    dropped.push(password);
    return user + MASK;
  });
}

/** One word under a name that says nothing. It is an identifier unless it looks like a password. */
export function summarizeLoneWord(word: string, dropped: string[]): string {
  const isVouchedFor =
    isPlace(word) || isPublicId(word) || isPartialUrl(word) || /^(?:arn:|\d{4}-\d\d-)/.test(word);
  if (isVouchedFor || !word.split(/[,:]/).some(looksLikePassword))
    return maskCardNumbers(summarizeIdentifier(word, dropped));
  dropped.push(word);
  return MASK;
}
