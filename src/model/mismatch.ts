import type { JsonObject } from '../base/json.ts';
import { wordSet, wordsOf } from '../base/words.ts';
import type { Mismatch } from './call.ts';

// Only a result that is read whole can be known never to state the value asked for.
const MAX_RESULT_LENGTH = 262_144;
const MAX_ARGS = 20;

// A result restates these with other values in healthy traffic: the next page, the new version.
const EXPECTED_TO_DIFFER = wordSet(`
  page cursor offset limit size count token start end from to since until after before max min next
  version revision sha etag timeout depth format type sort order id name path url query title text`);
const PLAIN_VALUE = /^[\w./:-]{2,40}$/;
const STATEMENT = /(?<![\w-])([A-Za-z][\w-]{1,40})\\?"?[ ]?[:=][ ]?\\?"?([\w./:-]{1,40})(?![\w./:-])/g;

const plain = (name: string) => name.toLowerCase().replace(/[_-]/g, '');
// A server may turn "me" into a login or "latest" into a number. So only two values of one shape are compared.
const shapeOf = (value: string) => value.replace(/\d/g, '9').replace(/[A-Z]/g, 'A');

function isComparable(key: string, value: string): boolean {
  const words = wordsOf(key);
  const isEntityId = words.length > 1 && words.at(-1) === 'id';
  const telling = isEntityId ? words.slice(0, -1) : words;
  return (
    PLAIN_VALUE.test(value) &&
    /\d|^[A-Z]+$/.test(value) &&
    !telling.some((word) => EXPECTED_TO_DIFFER.has(word))
  );
}

/** 2026 is not stated by the amount 1202600, nor by the time at which the result was made. */
function states(result: string, value: string): boolean {
  const escaped = value.replaceAll('.', '\\.');
  return new RegExp(`(?<!\\d)${escaped}(?!\\d|-\\d\\d-\\d\\d[T ]\\d\\d:)`, 'i').test(result);
}

/** An argument for which the result states one other value, and never the one asked for. */
export function findMismatch(args: JsonObject, result: string): Mismatch | undefined {
  if (result.length > MAX_RESULT_LENGTH) return undefined;
  const absent = Object.entries(args)
    .slice(0, MAX_ARGS)
    .filter(([, value]) => typeof value === 'string' || Number.isInteger(value))
    .map(([key, value]) => ({ key, asked: String(value), stated: new Set<string>() }))
    .filter(({ key, asked }) => isComparable(key, asked) && !states(result, asked));
  if (absent.length === 0) return undefined;

  const byName = new Map(absent.map((arg) => [plain(arg.key), arg.stated]));
  for (const [, name = '', value = ''] of result.matchAll(STATEMENT)) {
    byName.get(plain(name))?.add(value.replace(/\.$/, ''));
  }
  for (const { key, asked, stated } of absent) {
    const [got] = stated;
    if (got && stated.size === 1 && shapeOf(got) === shapeOf(asked)) return { key, asked, got };
  }
  return undefined;
}
