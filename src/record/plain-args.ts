// Most calls have a few short arguments and no secret. Seeing that is much quicker than masking and cutting.
import { USUAL_LIMITS } from './cut.ts';
import { isObject, type Json, needsEscaping } from './json.ts';
import { remembered } from './remember.ts';
import { isSecretName } from './secret-names.ts';
import { secretSpans } from './secret-spans.ts';

// Too short for as many keys as would be cut.
const MAX_LENGTH = 2000;

const isPlainText = (text: string) =>
  text.length <= USUAL_LIMITS.text && !needsEscaping(text) && secretSpans(text).length === 0;

// Whether a `value` is a secret depends on the `name` beside it.
const isPlainKey = remembered(
  (key) => isPlainText(key) && !isSecretName(key) && key.toLowerCase() !== 'value',
);

/** The JSON of arguments that are plainly their own summary. Any doubt gives undefined. */
export function spellPlainArgs(args: Json | undefined, known: readonly string[]): string | undefined {
  if (!isObject(args)) return undefined;
  let members = '';
  for (const key in args) {
    const value = args[key];
    const isText = typeof value === 'string';
    const isPlain = isText ? isPlainText(value) : typeof value === 'boolean' || Number.isFinite(value);
    if (!isPlain || !isPlainKey(key) || members.length > MAX_LENGTH) return undefined;
    members += `${members && ','}"${key}":${isText ? `"${value}"` : value}`;
  }
  for (const secret of known) if (members.includes(secret)) return undefined;
  return `{${members}}`;
}
