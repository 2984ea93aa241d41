/** JSON as the product holds it: integers past 2^53 are `bigint`, so that no digit is lost. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const NOTHING: JsonObject = Object.freeze({});

/** For reading messages of unknown shape: what is not an object has no members. */
export const asObject = (value: unknown) => (isObject(value) ? value : NOTHING);
export const asArray = (value: unknown): Json[] => (Array.isArray(value) ? value : []);
export const asString = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** Whether two values are the same JSON, in any order of keys. Node's own comparison is slow to load, and to run. */
export function isSameJson(a: unknown, b: unknown): boolean {
  // TOML has a value that is not a number.
  if (Object.is(a, b)) return true;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSameJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && isSameJson(a[key], b[key]))
  );
}

/** Undefined for text that is not JSON, such as a line that a kill has torn. */
export function tryParseJson(text: string, parse: (text: string) => Json = JSON.parse): Json | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** How deep a config or a list of tools may nest. */
export const MAX_DEPTH = 100;

export const isTooDeep = (value: unknown, room = MAX_DEPTH): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1)));
