// Replaces secrets in a text with `[masked]`, and tells a text that was changed from one that was not.
import { isSameJson } from '../../base/json.ts';
import type { Span } from '../../base/json-spans.ts';
import { cutText, USUAL_LIMITS, wasCut } from './cut.ts';
import { findSecrets } from './patterns.ts';

export const MASK = '[masked]';

// Only a text's head is ever shown. Masking looks far enough past it to see the whole of any secret.
export const MASKING_WINDOW = 16_384;

function knownSpans(text: string, known: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const secret of known) {
    if (MASK.includes(secret)) continue;
    for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + secret.length)) {
      spans.push({ start: at, end: at + secret.length });
    }
  }
  return spans;
}

/** The spans may be in any order, and may overlap. */
export function maskSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  let masked = '';
  let copied = -1;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start > copied) masked += text.slice(Math.max(copied, 0), start) + MASK;
    copied = Math.max(copied, end);
  }
  return masked + text.slice(copied);
}

/** Masks whatever looks like a secret, and each of the `known` values. What it hid is added to `found`. */
export function maskText(text: string, known: readonly string[] = [], found?: string[]): string {
  const spans = findSecrets(text);
  for (const { start, end } of spans) found?.push(text.slice(start, end));
  return maskSpans(text, spans.concat(knownSpans(text, known)));
}

/** Masks the `known` values only, for text such as a tool's description that speaks about secrets. */
export const maskKnown = (text: string, known: readonly string[]) => maskSpans(text, knownSpans(text, known));

/** Applies `mask` to a text of any length, and cuts one that is longer than the window. */
export function withinWindow(text: string, mask: (text: string) => string): string {
  if (text.length <= MASKING_WINDOW) return mask(text);
  const masked = mask(text.slice(0, MASKING_WINDOW));
  // The window's edge may split a secret, so nothing near it is shown.
  const shown = masked.slice(0, Math.max(0, masked.length - MASKING_WINDOW / 2));
  return cutText(shown, USUAL_LIMITS.text, text.length - shown.length);
}

/** The marker of a cut that kept nothing: `…[+14]`. */
export const lengthOnly = (text: string) => (text === MASK ? text : cutText(text, 0));

/** Whether a text is the name of a type, which is all that `--args keys` leaves of a value. */
export const isOnlyAType = (text: string) => /^\[(?:string|number|boolean|array|object|null)\]$/.test(text);

/** Whether a summary's text is the argument itself. One that was masked, cut or left out is never evidence. */
export const isIntact = (text: string) => !wasCut(text) && !text.includes(MASK) && !isOnlyAType(text);

const MAX_ROUNDS = 5;

/**
 * Masking or cutting one word can change how its neighbours are read. What is stored must be final, or `scrub`
 * would find work in a line that was written today, so a step is repeated until it changes nothing.
 */
export function repeatUntilStable<Value>(value: Value, step: (value: Value) => Value): Value {
  let current = value;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const next = step(current);
    if (isSameJson(next, current)) break;
    current = next;
  }
  return current;
}
