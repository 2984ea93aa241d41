// Turns a request and its result into what may be stored of them. Every source of calls goes through here, so
// all mask alike. It does no I/O: a source that sees both halves at once calls `recordCall`, and one that must
// write something down before the result comes calls `recordStart` and later `recordEnd`.
import type { Json } from '../base/json.ts';
import { type DescribedArgs, describeArgs, type Privacy } from '../model/args.ts';
import type { CallRecord, Outcome } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';
import { type CallEnd, type CallOrigin, type CallStart, toRecord } from '../model/line.ts';
import { cutText, MORE } from '../model/privacy/cut.ts';
import { describeResult, type Result } from '../model/result.ts';

const MAX_REASON_LENGTH = 400;

/** A request as its source saw it. `args` is masked here. The other fields are stored as they are given. */
export interface RawRequest extends Omit<CallStart, 'tool_name' | keyof DescribedArgs['fields']> {
  /** Under the server's own name for it, and with its schema where that is known. */
  tool: Tool;
  args: Json | undefined;
}

/** How a call ended, as its source saw it. With neither a result nor an outcome, the outcome is `unknown`. */
export interface RawEnd {
  result?: Result;
  /** Overrides what the result says, such as for a call that the user declined. */
  outcome?: Outcome;
  /** The size of a result that the source does not hold whole. */
  bytes?: number;
  /** Why mcp-attrib itself ended the call. These are our own words, so they are not masked. */
  reason?: string;
  durationMs?: number;
}

export interface StartedCall {
  start: CallStart;
  /** It holds the secrets that the result may repeat, so it must never be stored. */
  args: DescribedArgs;
}

function namesIn({ tool, args, ...given }: RawRequest) {
  const exposed_name = given.exposed_name === tool.name ? undefined : given.exposed_name;
  return { ...given, tool_name: tool.name, exposed_name };
}

/** A start without arguments, which is quick enough to write down while the call waits. */
export const recordBareStart = (request: RawRequest): CallStart => ({
  ...namesIn(request),
  args_summary: {},
  cut: [MORE],
});

export function recordStart(request: RawRequest, privacy: Privacy): StartedCall {
  const args = describeArgs(request.args, privacy, request.tool);
  return { start: { ...namesIn(request), ...args.fields }, args };
}

export function recordEnd({ args }: StartedCall, end: RawEnd, privacy: Privacy): CallEnd {
  const described = end.result && describeResult(end.result, args, privacy);
  return {
    ...described,
    outcome: end.outcome ?? described?.outcome ?? 'unknown',
    result_bytes: end.bytes ?? described?.result_bytes,
    error_head: end.reason ? cutText(end.reason, MAX_REASON_LENGTH) : described?.error_head,
    duration_ms: end.durationMs,
  };
}

/** `toLine` makes a line of the log from the record. */
export function recordCall(
  origin: CallOrigin,
  request: RawRequest,
  end: RawEnd,
  privacy: Privacy,
): CallRecord {
  const call = recordStart(request, privacy);
  return toRecord(origin, call.start, recordEnd(call, end, privacy));
}
