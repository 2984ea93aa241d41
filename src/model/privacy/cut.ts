// Shortens texts, lists and objects, and leaves a marker such as `…[+14]` that says how much is missing.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';

export interface Limits {
  text: number;
  identifier: number;
  items: number;
  keys: number;
  depth: number;
}

export const USUAL_LIMITS: Limits = { text: 200, identifier: 1024, items: 20, keys: 400, depth: 8 };

/** The key that stands for an object's missing keys. */
export const MORE = '…';

const CUT_TEXT = /…\[\+(\d+)\]$/;
const CUT_COLLECTION = /^…\[\+(\d+) (?:items|keys)\]$/;
const IDENTIFIER = /^(?:\S*|(?:[/~]|\.\.?\/|[A-Za-z]:[\\/])[^\n]*)$/;
// A text without spaces is taken for an identifier, unless it has the punctuation of Japanese or Chinese prose.
const PROSE = /[。、，！？]/;

export const wasCut = (text: string) => text.includes('…[+');

/** Whether a value stands for a whole text, or for items or keys, that are left out. */
export const isMarker = (value: Json) =>
  typeof value === 'string' && value.startsWith('…[+') && /^…\[\+\d{1,12}(?: items| keys)?\]$/.test(value);

/** What is left of a text, and how many characters an earlier cut took from it. */
export function splitCut(text: string): { head: string; missing: number } {
  const [marker = '', missing = 0] = CUT_TEXT.exec(text.slice(-20)) ?? [];
  return { head: text.slice(0, text.length - marker.length), missing: Number(missing) };
}

// A cut must not end in half a character or half a `[masked]`.
const BROKEN_END = /(?:[\ud800-\udbff]|\[(?:m|ma|mas|mask|maske|masked)?)$/;

/** Keeps `limit` characters and says how many are missing, counting those that an earlier cut took. */
export function cutText(text: string, limit: number, alreadyMissing = 0): string {
  if (text.length <= limit && alreadyMissing === 0) return text;
  const { head: whole, missing } = splitCut(text);
  const head = whole.slice(0, limit).replace(BROKEN_END, '');
  return `${head}…[+${whole.length - head.length + missing + alreadyMissing}]`;
}

function countMissing(all: Json[], kept: number, unit: string): string {
  const last = all.at(-1);
  const earlier = typeof last === 'string' ? CUT_COLLECTION.exec(last) : null;
  return `…[+${all.length - kept + (earlier ? Number(earlier[1]) - 1 : 0)} ${unit}]`;
}

/** Returns the very same value when nothing had to go. */
function cutValue(value: Json, limits: Limits, depth: number): Json {
  if (typeof value === 'string') {
    if (value.length <= limits.text || CUT_COLLECTION.test(value)) return value;
    const whole = value.length <= limits.identifier && IDENTIFIER.test(value) && !PROSE.test(value);
    return whole ? value : cutText(value, limits.text);
  }
  if (isObject(value)) return cutObject(value, limits, depth);
  if (!Array.isArray(value)) return value;
  const kept = value
    .slice(0, depth < limits.depth ? limits.items : 0)
    .map((item) => cutValue(item, limits, depth + 1));
  if (kept.length < value.length) return [...kept, countMissing(value, kept.length, 'items')];
  return kept.every((item, index) => item === value[index]) ? value : kept;
}

function cutObject(object: JsonObject, limits: Limits, depth: number): JsonObject {
  const keys = Object.keys(object);
  const kept: [string, Json][] = [];
  let changed = false;
  for (const key of keys.slice(0, depth < limits.depth ? limits.keys : 0)) {
    const shortKey = cutText(key, Math.min(limits.identifier, USUAL_LIMITS.text));
    const value = cutValue(object[key] as Json, limits, depth + 1);
    changed ||= shortKey !== key || value !== object[key];
    kept.push([shortKey, value]);
  }
  if (kept.length < keys.length) kept.push([MORE, countMissing(Object.values(object), kept.length, 'keys')]);
  else if (!changed) return object;
  return Object.fromEntries(kept);
}

/** Shortens arguments that are already masked, and names those that lost something. */
export function cutArgs(args: JsonObject, limits: Limits): { summary: JsonObject; cut: string[] } {
  const summary = cutObject(args, limits, 0);
  if (summary === args) return { summary, cut: [] };
  const changed = Object.keys(summary).filter((key) => summary[key] !== args[key]);
  return { summary, cut: [...new Set(changed.map((key) => (Object.hasOwn(args, key) ? key : MORE)))] };
}
