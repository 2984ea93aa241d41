import type { Span } from '../../base/json-spans.ts';
import { cutText, USUAL_LIMITS } from './cut.ts';
import { secretSpans } from './secret-spans.ts';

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

function blank(text: string, spans: Span[]): string {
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
  const spans = secretSpans(text);
  for (const { start, end } of spans) found?.push(text.slice(start, end));
  return blank(text, spans.concat(knownSpans(text, known)));
}

/** Masks the `known` values only, for text such as a tool's description that speaks about secrets. */
export const maskKnown = (text: string, known: readonly string[]) => blank(text, knownSpans(text, known));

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
