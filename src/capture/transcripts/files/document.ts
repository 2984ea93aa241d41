// Cuts a JSON document of any size into its messages and the rest, so that each is parsed on its own.
import { UserError } from '../../../base/errors.ts';
import { type Line, readChunks } from '../../../base/lines.ts';
import { MAX_RECORD_BYTES } from '../format.ts';
import { bytesAt } from './bytes.ts';

/** The members of a document that hold its messages. */
export const LISTS = ['messages', 'input', 'output', 'history', 'requests'];

const MAX_MESSAGES = 1_000_000;
const LIST_KEY = new RegExp(`"(?:${LISTS.join('|')})"\\s*:\\s*$`);
const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** One top-level value. Both lists hold a start and an end offset in turn. */
interface Outline {
  /** All but the insides of its lists. */
  frame: number[];
  messages: number[];
  /** What a document that was cut off lacks after its frame. */
  closer?: string;
}

function* outlines(fd: number): Generator<Outline> {
  let outline: Outline = { frame: [], messages: [] };
  let [chunkAt, depth, listDepth] = [0, 0, 0];
  let [inString, escaped] = [false, false];
  const isList = (at: number) => LIST_KEY.test(bytesAt(fd, Math.max(0, at - 40), at).toString());
  for (const chunk of readChunks(fd)) {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (inString) {
        inString = escaped || byte !== QUOTE;
        escaped = !escaped && byte === BACKSLASH;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        const at = chunkAt + index;
        if (++depth === 1) outline.frame.push(at);
        if (listDepth && depth === listDepth + 1) outline.messages.push(at);
        if (!listDepth && byte === OPEN_ARRAY && (depth === 1 || (depth === 2 && isList(at)))) {
          listDepth = depth;
          outline.frame.push(at + 1);
        }
      } else if ((byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) && depth > 0) {
        const at = chunkAt + index;
        if (listDepth && depth === listDepth + 1) outline.messages.push(at + 1);
        if (depth === listDepth) {
          listDepth = 0;
          outline.frame.push(at);
        }
        if (--depth > 0) continue;
        outline.frame.push(at + 1);
        yield outline;
        outline = { frame: [], messages: [] };
      }
    }
    chunkAt += chunk.length;
    if (outline.messages.length + outline.frame.length > 2 * MAX_MESSAGES) {
      throw new UserError(
        'it has over 1,000,000 messages in one JSON document. Save it as one message a line.',
      );
    }
  }
  if (depth > 0) yield { ...outline, closer: listDepth === 1 ? ']' : ']}' };
}

function textAt(fd: number, offsets: number[]): string | undefined {
  const parts: Buffer[] = [];
  let size = 0;
  for (let index = 0; index + 1 < offsets.length; index += 2) {
    const [start = 0, end = 0] = offsets.slice(index, index + 2);
    size += end - start;
    if (size > MAX_RECORD_BYTES) return undefined;
    parts.push(bytesAt(fd, start, end));
  }
  return Buffer.concat(parts).toString();
}

/** Each document with its lists emptied, then each of their messages. What cannot be read has no text. */
export function* readPieces(fd: number): Generator<Line> {
  for (const { frame, messages, closer = '' } of outlines(fd)) {
    const text = textAt(fd, frame);
    const at = frame[0] ?? 0;
    yield { text: text ? text + closer : undefined, at, next: 0 };
    for (let index = 0; index + 1 < messages.length; index += 2) {
      yield { text: textAt(fd, messages.slice(index, index + 2)), at: messages[index] ?? 0, next: 0 };
    }
    if (closer && text) yield { text: undefined, at: messages.at(-1) ?? at, next: 0 };
  }
}
