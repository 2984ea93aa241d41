import { parseExact } from '../../../base/exact-json.ts';
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import type { Line } from '../../../base/lines.ts';
import type { TranscriptFormat } from '../format.ts';
import { LISTS } from './document.ts';

/** A line of a file, a message of a document or a row of a database, as records for a reader. */
export interface TranscriptEntry {
  /** Undefined when it cannot be read. */
  records: JsonObject[] | undefined;
  /** Its offset in bytes. */
  at: number;
  /** Where a later reading can go on after it. */
  next: number;
}

/** A record that holds a whole conversation, such as a logged request, and not one step of it. */
export const isDocument = (record: JsonObject) =>
  !record.type && !record.role && !record.tool_name && LISTS.some((key) => Array.isArray(record[key]));

/** A document becomes itself without its messages, followed by them. */
function unfold(value: Json): JsonObject[] {
  const record = Array.isArray(value) ? { messages: value } : value;
  if (!isObject(record)) throw new Error('not a record');
  if (!isDocument(record)) return [record];
  const lists = LISTS.filter((key) => Array.isArray(record[key]));
  const frame = { ...record, ...Object.fromEntries(lists.map((key) => [key, []])) };
  return [frame, ...lists.flatMap((key) => record[key]).filter(isObject)];
}

export function recordsIn(
  text: string | undefined,
  parse?: TranscriptFormat['parse'],
): JsonObject[] | undefined {
  if (text === undefined) return undefined;
  // This drops a byte order mark too.
  const line = text.trim();
  try {
    if (parse) return [parse(line) ?? []].flat();
    return line === '' || line[0] === '#' || line.startsWith('//') ? [] : unfold(parseExact(line));
  } catch {
    return undefined;
  }
}

export function* parseEntries(
  lines: Iterable<Line>,
  parse?: TranscriptFormat['parse'],
): Generator<TranscriptEntry> {
  for (const { text, at, next } of lines) yield { records: recordsIn(text, parse), at, next };
}
