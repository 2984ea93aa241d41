// Ids come from what a transcript says and never from where it lies, so that a copy gives the same ids.
// `digest` is not keyed, so no argument or unmasked text may go into it. A fingerprint is keyed, and takes both.
import { hash } from 'node:crypto';
import { isObject } from '../../base/json.ts';
import { maskText } from '../../model/privacy/mask.ts';
import type { TranscriptCall } from './format.ts';

const MAX_HASHED_TEXT = 1000;
const RANDOM_ID_LENGTH = 20;
const MAX_DEPTH = 64;

const PLACEHOLDER = /redacted|^[[<]|^(?:[\W_x]*|0[0-]+|placeholder|null|none|unknown|undefined)$/i;
const UNIQUE = [
  /^(?:mcp|srv)?toolu_./,
  /^call_(?=\d*[A-Za-z])[A-Za-z\d]{3}/,
  /(?:^|[_-])(?=\d*[A-Za-z])[A-Za-z\d]{20}/,
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i,
  /\d{13}-[\da-f]{6}/,
];

/** An id that names nothing, such as one that was blanked before the transcript was published. */
export const isPlaceholder = (id: string) => id.length > 200 || PLACEHOLDER.test(id);

export const realId = (id: unknown) => (typeof id === 'string' && !isPlaceholder(id) ? id : undefined);

/** An id that a model's provider or a client drew at random, as opposed to a counter such as `item_5`. */
export const isUnique = (id: string) => !isPlaceholder(id) && UNIQUE.some((pattern) => pattern.test(id));

/** A unique id that is too short to be random was typed by someone, who may have typed it for another call too. */
export const isRandom = (uniqueId: string) => uniqueId.length >= RANDOM_ID_LENGTH;

/** A plain hash of 64 bits, in 13 characters. */
export const digest = (...parts: unknown[]) =>
  BigInt(`0x${hash('sha256', JSON.stringify(parts)).slice(0, 16)}`)
    .toString(36)
    .padStart(13, '0');

/** Tells whether a transcript still holds a request. No id depends on it. */
export const digestOfText = (text: string) => digest(maskText(text.slice(0, MAX_HASHED_TEXT)));

export type Fingerprinter = (...parts: unknown[]) => string;

/** Stored fingerprints depend on every character of this form, so it must never change. */
function serialize(value: unknown, depth: number): string {
  if (depth > MAX_DEPTH) return '';
  if (Array.isArray(value)) return `[${value.map((item) => serialize(item, depth + 1))}]`;
  if (!isObject(value)) return typeof value === 'string' ? `${value.length}"${value}` : String(value ?? null);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${key.length}"${key}${serialize(value[key], depth + 1)}`)}}`;
}

/** What all fingerprints of one key start with, which tells them from those of a key that was lost. */
export const keyTag = (keyedHash: (text: string) => string) => `${keyedHash('fingerprint').slice(0, 4)}-`;

export function fingerprinter(keyedHash: (text: string) => string): Fingerprinter {
  const tag = keyTag(keyedHash);
  return (...parts) => tag + keyedHash(serialize(parts, 0));
}

export const uniqueIdOf = ({ id, counter }: TranscriptCall) =>
  id && !counter && isUnique(id) ? id : undefined;

export function randomIdOf(call: TranscriptCall): string | undefined {
  const id = uniqueIdOf(call);
  return id && isRandom(id) ? id : undefined;
}
