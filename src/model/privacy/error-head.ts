// Keeps the start of an error as prose, and masks any part of it that quotes a value which the summary dropped.

import { cutText, splitCut } from './cut.ts';
import { searchable } from './known-secrets.ts';
import { MASK, maskKnown, repeatUntilStable, withinWindow } from './mask.ts';
import { isPlainWord, summarizeProse } from './prose.ts';
import { isRootedPath } from './word-shapes.ts';

const ERROR_HEAD_LENGTH = 200;
// Words are compared only as far as could still be shown once masking has shortened the text.
const COMPARED_LENGTH = 1000;
const MAX_SOURCE_LENGTH = 2_000_000;
const MAX_WHOLE_VALUES = 100;
const WORD = /[^\s"'`=:,;()<>{}\\]+/g;

/**
 * A server often quotes one line of a script or file. A plain word could be there by chance, so it is masked only
 * if the four characters before it match too.
 */
function maskQuoted(text: string, dropped: string[]): string {
  const source = dropped.join('\n').slice(0, MAX_SOURCE_LENGTH);
  return text.replace(WORD, (found, at: number) => {
    const word = found.replace(/\.$/, '');
    if (at > COMPARED_LENGTH || word.length < 4 || word.includes(MASK) || isRootedPath(word)) return found;
    const quote = isPlainWord(word) ? text.slice(Math.max(0, at - 4), at + word.length) : word;
    return (at > 0 || !isPlainWord(word)) && source.includes(quote) ? MASK + found.slice(word.length) : found;
  });
}

/** `known` are the server's secrets and the call's. `dropped` is all else that the summary left out. */
export function summarizeError(text: string, known: readonly string[], dropped: string[]): string {
  const whole = dropped.filter((value) => value.length <= COMPARED_LENGTH).slice(0, MAX_WHOLE_VALUES);
  const hidden = [...known, ...searchable(whole.map((value) => value.trim()))];
  const unquoted = withinWindow(text, (part) => maskQuoted(maskKnown(part, hidden), dropped));
  return repeatUntilStable(unquoted, (current) => {
    const { head, missing } = splitCut(current);
    return cutText(summarizeProse(head), ERROR_HEAD_LENGTH, missing);
  });
}
