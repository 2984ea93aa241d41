// Edits a line in place. Reading it as Latin-1 makes each byte one character, so no other byte changes.
import { children, member, type Span, valueAt } from '../base/json-spans.ts';

type Replacement = Span & { text: string };

/** `edits` is given each message, with its place among the line's messages. */
function splice(line: Buffer, edits: (text: string, message: Span, index: number) => Replacement[]): Buffer {
  const text = line.toString('latin1');
  let spliced = '';
  let copied = 0;
  for (const edit of messageSpans(text).flatMap((message, index) => edits(text, message, index))) {
    spliced += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return copied === 0 ? line : Buffer.from(spliced + text.slice(copied), 'latin1');
}

function messageSpans(text: string): Span[] {
  const whole = valueAt(text, 0);
  return (text[whole.start] === '[' ? children(text, whole) : [whole]).filter(
    ({ start }) => text[start] === '{',
  );
}

/** Prefixes the tool names of the messages at `indexes`, which answer `tools/list`. */
export const addPrefix = (line: Buffer, prefix: string, indexes: number[]) =>
  splice(line, (text, message, index) => {
    const tools = indexes.includes(index)
      ? member(text, member(text, message, 'result'), 'tools')
      : undefined;
    if (!tools || text[tools.start] !== '[') return [];
    return children(text, tools).flatMap((tool) => {
      const name = member(text, tool, 'name');
      return name && text[name.start] === '"'
        ? { start: name.start + 1, end: name.start + 1, text: prefix }
        : [];
    });
  });

/** Takes the prefix off the tool name of the messages at `indexes`, which are calls. */
export function removePrefix(line: Buffer, prefix: string, indexes: number[]): Buffer {
  return splice(line, (text, message, index) => {
    const name = indexes.includes(index) ? member(text, member(text, message, 'params'), 'name') : undefined;
    if (!name) return [];
    // A prefix is ASCII, so each of its characters is one byte or a six-byte escape.
    let end = name.start + 1;
    for (let left = prefix.length; left > 0; left--) end += text[end] === '\\' ? 6 : 1;
    return [{ start: name.start + 1, end, text: '' }];
  });
}

/** The line less the messages at `indexes`, or undefined if none is left. */
export function without(line: Buffer, indexes: number[]): Buffer | undefined {
  const text = line.toString('latin1');
  const kept = messageSpans(text).filter((_, index) => !indexes.includes(index));
  if (kept.length === 0) return undefined;
  return Buffer.from(`[${kept.map(({ start, end }) => text.slice(start, end)).join(',')}]\n`, 'latin1');
}

export const isBatch = (line: Buffer) => /^\s*\[/.test(line.toString('latin1', 0, 100));
