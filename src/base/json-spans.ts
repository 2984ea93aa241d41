// Finds where values start and end in JSON text without building them. Nothing here recurses.

export interface Span {
  start: number;
  end: number;
}

const BACKSLASH = 92;
const SCALAR = /[^\s,\]}]*/y;
const SEPARATORS = /[ \t\r\n,:]*/y;

function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : text.length;
}

/** The offset after the string whose opening quote is at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/** The offset of the bracket that closes the container in which `from` lies. */
export function closingBracket(text: string, from: number): number {
  let depth = 1;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at) - 1;
    else if (char === '[' || char === '{') depth++;
    else if ((char === ']' || char === '}') && --depth === 0) return at;
  }
  return text.length;
}

/** The first value at or after `from`. */
export function valueAt(text: string, from: number): Span {
  const start = skip(SEPARATORS, text, from);
  const char = text[start];
  if (char === '"') return { start, end: endOfString(text, start) };
  if (char === '[' || char === '{') return { start, end: closingBracket(text, start + 1) + 1 };
  return { start, end: skip(SCALAR, text, start) };
}

/** An array's items, or an object's keys and values in turn. */
export function children(text: string, container: Span): Span[] {
  const spans: Span[] = [];
  for (let span = valueAt(text, container.start + 1); span.end > span.start; span = valueAt(text, span.end)) {
    spans.push(span);
  }
  return spans;
}

/** The value under `key`. Of repeated keys the last counts, as it does for `JSON.parse`. */
export function member(text: string, object: Span | undefined, key: string): Span | undefined {
  if (!object || text[object.start] !== '{') return undefined;
  const spans = children(text, object);
  const isKey = ({ start, end }: Span, index: number) => {
    const raw = index % 2 === 0 ? text.slice(start + 1, end - 1) : undefined;
    return (raw?.includes('\\') ? JSON.parse(`"${raw}"`) : raw) === key;
  };
  const at = spans.findLastIndex(isKey);
  return at === -1 ? undefined : spans[at + 1];
}
