// Ids come from what a transcript says and never from where it lies, so that a copy gives the same ids.
// They are not keyed, so only masked text goes into them.
import { hash } from 'node:crypto';
import { describeArgs } from '../record/args.ts';
import type { Json } from '../record/json.ts';
import { maskText } from '../record/mask.ts';

const TELLING_LENGTH = 1000;
const RANDOM_ID_LENGTH = 20;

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

/** 64 bits in 13 characters. */
export const digest = (...parts: unknown[]) =>
  BigInt(`0x${hash('sha256', JSON.stringify(parts)).slice(0, 16)}`)
    .toString(36)
    .padStart(13, '0');

export const digestOfText = (text: string) => digest(maskText(text.slice(0, TELLING_LENGTH)));

export const digestOfArgs = (args: Json | undefined) =>
  describeArgs(args, { hash: digest, secrets: [], args: 'summary' }).fields.args_hash;

/** An id too short to be random was typed by someone, who may have typed it again for another call. */
export const idOfUnique = (id: string, args: Json | undefined) =>
  digest(id, id.length < RANDOM_ID_LENGTH ? digestOfArgs(args) : '');
