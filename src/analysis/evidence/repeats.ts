// What the calls around a call say about it: whether it came to nothing, and whether the model repeated it on purpose.
import { stringifyExact } from '../../base/exact-json.ts';
import type { Json } from '../../base/json.ts';
import { type CallRecord, isFailure } from '../../model/call.ts';
import { isIntact } from '../../model/privacy/mask.ts';
import type { Case } from '../case.ts';
import type { Rival } from '../rivals.ts';

// Words such as "open" and "main" turn up in requests that have nothing to do with each other.
const SETTING = /^(?:state|status|sort|order|direction|type|format|mode|encoding|ref|from_branch)$/i;
const DISTINCTIVE_LENGTH = 4;

const isDistinctive = ([key, value]: [string, Json]) =>
  typeof value === 'string' && value.length >= DISTINCTIVE_LENGTH && isIntact(value) && !SETTING.test(key);

/** The hash leaves secrets out, so two calls whose arguments are all secrets have equal hashes whatever they ask. */
function hasSameHash(a: CallRecord, b: CallRecord): boolean {
  const masked = a.masked ?? [];
  const allMasked =
    !a.omitted_hash && masked.length > 0 && Object.keys(a.args_summary).every((key) => masked.includes(key));
  return a.args_hash !== undefined && a.args_hash === b.args_hash && !allMasked;
}

/** Rivals name their arguments differently, so it is enough that two calls share a value and differ in none. */
export function isSameRequest(a: CallRecord, b: CallRecord): boolean {
  if (hasSameHash(a, b)) return true;
  const ours = Object.entries(a.args_summary);
  const theirs = b.args_summary;
  // Two texts of one length leave the same marker, so only the hash of what is left out can compare them.
  const omitTheSame = a.omitted_hash === b.omitted_hash;
  const contradicts = ([key, value]: [string, Json]) => {
    if (!Object.hasOwn(theirs, key)) return false;
    const text = stringifyExact(value);
    return text !== stringifyExact(theirs[key]) || (!omitTheSame && !isIntact(text));
  };
  return (
    !ours.some(contradicts) &&
    ours.filter(isDistinctive).some(([, value]) => Object.values(theirs).includes(value))
  );
}

// These errors are as likely on the right server as on the wrong one.
const OUTAGE = new RegExp(
  [
    'timed? ?out|deadline exceeded|rate.?limit|too many (?:requests|connections|clients)|overloaded|try again later',
    'unavailable|unreachable|maintenance|internal server error|bad gateway|(?:^|http|status|code|error)\\W{0,3}(?:429|5\\d\\d)\\b',
    'connection (?:\\w+ )?(?:refused|reset|closed|lost|terminated|failed|error)|not connected|disconnected',
    '(?:could not|cannot|unable to|failed to) connect|socket hang up|fetch failed|network error|transport closed',
    '\\bE(?:CONN\\w+|NOTFOUND|AI_AGAIN|PIPE|HOSTUNREACH|NETUNREACH)\\b',
    '(?:token|session|credentials?) (?:has |have |is )?expired|invalid session|(?:streamable http|sse|transport) error',
  ].join('|'),
  'i',
);

const isOutage = ({ error_head = '' }: CallRecord) => OUTAGE.test(error_head);

/** An empty result is a success for a write, which often returns nothing. */
export const succeeded = ({ outcome }: CallRecord, isWrite: boolean) =>
  outcome === 'ok' || (outcome === 'empty' && isWrite);

/** How a call came to nothing, in words that follow "It". An outage, or a failure that a retry cured, does not count. */
export function describeFailure({ record, isWrite, history }: Case): string | undefined {
  const isEmpty = record.outcome === 'empty' && !isWrite;
  // A call without an answer may be hanging, or its transcript may just end there.
  const isError = record.outcome === 'error' || record.outcome === 'soft_error';
  if (!isEmpty && (!isError || isOutage(record))) return undefined;
  // A server that has just come back often fails in other ways for a while.
  const earlier = history.callsBefore(record.server_name);
  const lastTelling = earlier.find((other) => isOutage(other) || !isFailure(other.outcome));
  if (isError && lastTelling && isOutage(lastTelling)) return undefined;
  const workedOnRetry = history
    .callsAfter(record.server_name)
    .some((retry) => succeeded(retry, isWrite) && isSameRequest(record, retry));
  if (workedOnRetry) return undefined;
  return isEmpty ? 'came back empty' : 'failed';
}

// Times are rounded to milliseconds, so an overlap of one proves nothing.
const wentOutDuring = (later: CallRecord, earlier: CallRecord) =>
  Date.parse(later.ts) < Date.parse(earlier.ts) + (earlier.duration_ms ?? 0) - 1;

/** Whether the user chose this server, or the model was asking several the same thing and meant this one too. */
export function askedOnPurpose(
  { record, rivals, isWrite, planned, request, history }: Case,
  likely: Rival,
): boolean {
  if (planned.request?.several || planned.request?.unusual || request.named.includes(record.server_name))
    return true;
  // A user who does not say which server holds something leaves the model to look in each.
  const wasLeftOpen = planned.request !== undefined && request.named.length === 0;
  if (wasLeftOpen && !likely.collides && record.outcome === 'empty') return true;
  const isRepeat = (other: CallRecord) => isSameRequest(record, other);
  return rivals.some((rival) => {
    const alongside = (next: CallRecord) => wentOutDuring(next, record) && isRepeat(next);
    if (history.callsAfter(rival.name).some(alongside)) return true;
    // It was sent along with the rival's, or was next in turn. But if it had just worked on the likely
    // server, there was no reason to ask here.
    const [last] = history.callsBefore(rival.name);
    if (!last || !isRepeat(last)) return false;
    return wentOutDuring(record, last) || rival !== likely || !succeeded(last, isWrite);
  });
}
