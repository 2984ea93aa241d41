// Puts a call's record together, and fits it on one line of the log.
import { stringifyExact } from '../base/exact-json.ts';
import type { CallRecord } from './call.ts';
import { cutArgs, cutText, type Limits, MORE } from './privacy/cut.ts';
import type { ResultFields } from './result.ts';
import type { Session } from './session.ts';

/** What only the request shows of a call. It is all that has to be written before the call goes on. */
export type CallStart = Omit<CallRecord, 'v' | keyof CallOrigin | keyof CallEnd>;

export type CallEnd = ResultFields & Pick<CallRecord, 'duration_ms'>;

/** The fields that are the same for all calls of one session. */
export type CallOrigin = Pick<CallRecord, 'server_name' | 'client' | 'client_id' | 'session' | 'project'>;

export function originOfSession({
  server_name,
  announced_client,
  client,
  session,
  project,
}: Session): CallOrigin {
  const announced = announced_client ?? client;
  return {
    server_name,
    client: announced,
    client_id: client === announced ? undefined : client,
    session,
    project,
  };
}

// What people read most comes first on a line. A fixed order also lets `import` see that a line has not changed.
const FIELD_ORDER =
  `v ts server_name tool_name args_summary outcome duration_ms result_bytes media_bytes client
  client_id session id project exposed_name client_call_id conversation_id args_hash omitted_hash result_hash
  masked cut writes resources created error_code error_head mismatch`.split(/\s+/);
const EMPTY_RECORD = Object.fromEntries(FIELD_ORDER.map((field) => [field, undefined]));

export const toRecord = (origin: CallOrigin, start: CallStart, end: CallEnd): CallRecord => ({
  ...EMPTY_RECORD,
  v: 1,
  ...origin,
  ...start,
  ...end,
});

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
