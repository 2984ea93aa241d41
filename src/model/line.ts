import { stringifyExact } from '../base/exact-json.ts';
import type { CallRecord } from './call.ts';
import { cutArgs, cutText, type Limits, MORE } from './privacy/cut.ts';

/** With its newline, a line stays under 4 KiB. */
const MAX_LINE_BYTES = 4094;

// Prose goes first, then items, then identifiers, and keys last.
const TIGHTER_LIMITS: Limits[] = [
  { text: 80, identifier: 1024, items: 10, keys: 400, depth: 6 },
  { text: 40, identifier: 512, items: 4, keys: 400, depth: 4 },
  { text: 16, identifier: 200, items: 2, keys: 400, depth: 2 },
  { text: 8, identifier: 64, items: 1, keys: 400, depth: 1 },
  { text: 8, identifier: 64, items: 1, keys: 60, depth: 1 },
  { text: 8, identifier: 40, items: 0, keys: 15, depth: 1 },
];

const fits = (line: string) => line.length * 3 <= MAX_LINE_BYTES || Buffer.byteLength(line) <= MAX_LINE_BYTES;

function tightened(record: CallRecord, limits: Limits): CallRecord {
  const { summary, cut } = cutArgs(record.args_summary, limits);
  const stillThere = (key: string) => key === MORE || Object.hasOwn(summary, key);
  const allCut = [...new Set([...(record.cut ?? []), ...cut])].filter(stillThere);
  return {
    ...record,
    args_summary: summary,
    masked: record.masked?.filter(stillThere),
    cut: allCut.length > 0 ? allCut : undefined,
  };
}

/** For a record whose other fields are the trouble, such as a tool name of a megabyte. */
function withShortFields(record: CallRecord, limit: number): CallRecord {
  const short = (key: string, value: unknown) =>
    typeof value === 'string' && !['ts', 'id', 'session', 'outcome'].includes(key)
      ? cutText(value, limit)
      : value;
  const fields = Object.fromEntries(Object.entries(record).map(([key, value]) => [key, short(key, value)]));
  return {
    ...(fields as unknown as CallRecord),
    candidates: record.candidates?.slice(0, 5),
    prompt: undefined,
    resources: undefined,
  };
}

/** A record as one line of the log, without its newline. What has to go to make it fit leaves a marker. */
export function toLine(record: CallRecord): string {
  const whole = stringifyExact(record);
  if (fits(whole)) return whole;
  for (const fields of [record, withShortFields(record, 256)]) {
    for (const limits of TIGHTER_LIMITS) {
      const line = stringifyExact(tightened(fields, limits));
      if (fits(line)) return line;
    }
  }
  const nothing = { text: 0, identifier: 0, items: 0, keys: 0, depth: 0 };
  return stringifyExact(tightened(withShortFields(record, 40), nothing));
}
