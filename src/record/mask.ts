import type { Span } from './json-spans.ts';
import { secretSpans } from './secret-spans.ts';

export const MASK = '[masked]';

function knownSpans(text: string, known: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const secret of known) {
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
