// Most calls have a few short arguments and no secret. Seeing that is much quicker than masking and cutting.
import { USUAL_LIMITS } from './cut.ts';
import { isObject, type Json, type JsonObject, needsEscaping } from './json.ts';
import { remembered } from './remember.ts';
import { followsSecretName, isSecretName } from './secret-names.ts';
import { isOnlyWords, secretSpans } from './secret-spans.ts';

// Too short for as many keys as would be cut.
const MAX_LENGTH = 2000;

const isPlainText = (text: string) =>
  text.length <= USUAL_LIMITS.text &&
  (isOnlyWords(text) || (!needsEscaping(text) && secretSpans(text).length === 0));

// Whether a `value` is a secret depends on the `name` beside it.
const isPlainKey = remembered(
  (key) => isPlainText(key) && !isSecretName(key) && key.toLowerCase() !== 'value',
);

function spell(value: Json | undefined, depth: number): string | undefined {
  if (typeof value === 'string') return isPlainText(value) ? `"${value}"` : undefined;
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return `${value}`;
  if (typeof value !== 'object' || depth >= USUAL_LIMITS.depth) return undefined;
  return Array.isArray(value) ? spellItems(value, depth + 1) : spellMembers(value, depth + 1);
}

function spellItems(items: Json[], depth: number): string | undefined {
  if (items.length > USUAL_LIMITS.items) return undefined;
  let spelt = '';
  for (let index = 0; index < items.length; index++) {
    const item = spell(items[index], depth);
    if (!item || followsSecretName(items, index) || spelt.length > MAX_LENGTH) return undefined;
    spelt += spelt ? `,${item}` : item;
  }
  return `[${spelt}]`;
}

function spellMembers(object: JsonObject, depth: number): string | undefined {
  let spelt = '';
  for (const key in object) {
    const value = isPlainKey(key) && spell(object[key], depth);
    if (!value || spelt.length > MAX_LENGTH) return undefined;
    spelt += `${spelt && ','}"${key}":${value}`;
  }
  return `{${spelt}}`;
}

/** The JSON of arguments that are plainly their own summary. Any doubt gives undefined. */
export function spellPlainArgs(args: Json | undefined, known: readonly string[]): string | undefined {
  const spelt = isObject(args) ? spellMembers(args, 1) : undefined;
  for (const secret of known) if (spelt?.includes(secret)) return undefined;
  return spelt;
}
