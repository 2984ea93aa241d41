// A URL keeps its scheme, host and path, less any segment like a token. Its query keeps plain words and numbers.

import { MASK, maskText } from './mask.ts';
import { isSecretName } from './secret-names.ts';
import { isUuid, looksLikePassword, looksRandom } from './word-shapes.ts';

const SCHEME = String.raw`(?:[a-z]{2,10}:)?[a-z][a-z\d+.-]{0,30}:\/\/`;
const WHOLE_URL = new RegExp(`^${SCHEME}\\S*$`, 'i');
const URL_IN_TEXT = new RegExp(`(?<![a-z\\d+.-])${SCHEME}[^\\s"'<>\`]+`, 'gi');
const PARTS = /^(.*?:\/\/)?([^/?#;]*)([^?#;]*)(.*)$/s;

// Whoever has such a URL may use it, so the rest of its path is a credential.
const GRANTS_ACCESS =
  /hook|token|secret|invit|reset|magic|verif|^(?:api-?)?keys?$|^(?:ping|push|trigger|s)$/i;
const NAMES_AN_ID = /^(?:[a-z_-]{3,}s|commit|blob|tree|raw|compare|tx|address)$/;
const SHORT_SECRET_NAME = /^(?:key|code|sid|session|ticket|appid)$/i;
const PLAIN_SEGMENT = /^(?:[A-Za-z][a-z]{0,12}(?:[._-][a-z]{1,12})?|[A-Z][a-z]+Webhook||v?\d{1,4})$/;
const PLAIN_VALUE =
  /^(?:[A-Za-z][a-z]{0,12}|[A-Z]{1,8}|[^\0-\x7f]{1,20}|[a-z]{1,10}[A-Z][a-z]{1,10}|[\d.:-]{1,12}|[a-z]{1,15}[_-][a-z]{1,15}|[a-z]{2}-[A-Z]{2}|)$/u;

export const isUrl = (text: string) => WHOLE_URL.test(text);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function isToken(segment: string, before: string): boolean {
  const isId = isUuid(segment) || /^(?:0x)?[\da-f]+$/.test(segment);
  if (isId && NAMES_AN_ID.test(before)) return false;
  return looksRandom(decoded(segment)) || (/^[\w-]{20,}$/.test(segment) && isScrambled(segment));
}

/** A token with dashes in it has no long run, but changes case or turns to digits far more often than a title. */
const isScrambled = (segment: string) =>
  (segment.match(/[a-z][A-Z\d]|\d[A-Za-z]/g) ?? []).length * 5 >= segment.length;

function isPlainParameter(name: string, value: string): boolean {
  if (isSecretName(name) || SHORT_SECRET_NAME.test(name)) return value === '';
  // `p` is a page if it is a number, and may be a password otherwise.
  if (name === 'p') return /^\d*$/.test(value);
  const words = decoded(value).split(/[ +,]/);
  return words.every((word) => PLAIN_VALUE.test(word) && !looksRandom(word));
}

/** What it masks is added to `dropped`. Also takes a path with a query, such as `/v1/items?key=…`. */
export function summarizeUrl(url: string, dropped: string[] = []): string {
  const [, scheme = '', authority = '', path = '', query = ''] = PARTS.exec(maskText(url, [], dropped)) ?? [];
  const drop = (text: string) => {
    dropped.push(text);
    return MASK;
  };

  const at = authority.lastIndexOf('@');
  const host = authority.slice(at + 1);
  const [user = ''] = authority.slice(0, at + 1).split(/[:@]/);
  const isTokenAsUser = /^https?:/i.test(scheme) && at > 0 && user.length === at;
  const login =
    (isTokenAsUser || looksLikePassword(user) ? drop(user) : user) + authority.slice(user.length, at + 1);

  let grantsAccess = /hook|ping\b/i.test(host);
  const segments = path.split('/').map((segment, index, all) => {
    const before = all[index - 1] ?? '';
    const isSecret = grantsAccess ? !PLAIN_SEGMENT.test(segment) : isToken(segment, before);
    grantsAccess ||=
      segment.length <= 20 && GRANTS_ACCESS.test(segment) && !/^(?:github|gitlab)\./.test(host);
    return isSecret && segment !== MASK && !scheme.startsWith('file') ? drop(segment) : segment;
  });

  const parameters = query.replace(/[^?#;&]+/g, (parameter) => {
    const [name = ''] = parameter.split('=', 1);
    if (name === parameter) return looksLikePassword(name) ? drop(name) : name;
    const value = parameter.slice(name.length + 1);
    return isPlainParameter(name, value) ? parameter : `${name}=${drop(value)}`;
  });
  return scheme + login + host + segments.join('/') + parameters;
}

/** The same for every URL in a text. */
export const summarizeUrlsIn = (text: string, dropped?: string[]) =>
  text.includes('://')
    ? text.replace(URL_IN_TEXT, (found) => {
        const [closing = ''] = /[.,:;)]{1,3}$/.exec(found) ?? [];
        return summarizeUrl(found.slice(0, found.length - closing.length), dropped) + closing;
      })
    : text;
