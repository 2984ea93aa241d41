import { type Json, tryParseJson } from './json.ts';
import { closingBracket, endOfString } from './json-spans.ts';

// Past these, the rest of a container is left out: 50 MB of brackets would take gigabytes to build.
const MAX_DEPTH = 200;
const MAX_VALUES = 1_000_000;
const ENVELOPE_DEPTH = 3;
const ALWAYS_AFFORDABLE_LENGTH = 100_000;

// This means \d{16}. V8 searches several times faster when the first digits are written out one by one.
const MAYBE_BIG_INTEGER = /\d\d\d\d\d\d\d\d\d{8}/;
const BIG_INTEGER = /^-?[1-9]\d{15,400}$/;
const TOKEN = /["[\]{},]|[-\d][-+.\deE]{15,}/g;

// Big integers pass through the built-in JSON functions as strings that no input can imitate.
const TAG = `bigint:${Math.random().toString(36).slice(2)}:`;
const TAGGED = new RegExp(`"${TAG}(-?\\d+)"`, 'g');

/** `JSON.parse`, but big integers keep their digits and absurd nesting or width takes bounded memory. */
export function parseExact(text: string): Json {
  if (text.length < ALWAYS_AFFORDABLE_LENGTH && !MAYBE_BIG_INTEGER.test(text)) return JSON.parse(text);
  const { limited, tagged } = limitSize(text);
  return JSON.parse(limited, tagged ? untag : undefined);
}

export const tryParseExact = (text: string) => tryParseJson(text, parseExact);

export function stringifyExact(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer would slow every call, and few hold a big integer.
    const tag = (_: string, item: unknown) => (typeof item === 'bigint' ? TAG + item : item);
    return JSON.stringify(value, tag).replace(TAGGED, '$1');
  }
}

const untag = (_: string, value: unknown) =>
  typeof value === 'string' && value.startsWith(TAG) ? BigInt(value.slice(TAG.length)) : value;

function limitSize(text: string): { limited: string; tagged: boolean } {
  let limited = '';
  let copied = 0;
  let depth = 0;
  let values = 0;
  let tagged = false;
  const replace = (start: number, end: number, replacement: string) => {
    limited += text.slice(copied, start) + replacement;
    copied = TOKEN.lastIndex = end;
  };

  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const { 0: token, index: at } = match;
    if (token === '"') TOKEN.lastIndex = endOfString(text, at);
    else if (token === ']' || token === '}') depth--;
    else if (token === '[' || token === '{') {
      if (depth < MAX_DEPTH && ++values < 3 * MAX_VALUES) depth++;
      else replace(at, closingBracket(text, at + 1) + 1, '"…"');
    } else if (token === ',') {
      // The outer levels get a larger allowance, since a message's id may follow its huge result.
      const allowed = depth > ENVELOPE_DEPTH ? MAX_VALUES : 2 * MAX_VALUES;
      if (++values > allowed) replace(at, closingBracket(text, at), '');
    } else if (BIG_INTEGER.test(token) && !Number.isSafeInteger(Number(token))) {
      tagged = true;
      replace(at, at + token.length, `"${TAG}${token}"`);
    }
  }
  return { limited: limited + text.slice(copied), tagged };
}
