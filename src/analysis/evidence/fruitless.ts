import type { CallRecord } from '../../model/call.ts';
import type { Case } from '../case.ts';
import { isSameRequest } from './same-request.ts';

// The right server gives these as readily as the wrong one.
const OUTAGE = /\btimed out|rate.?limit|too many requests|service unavailable|bad gateway|gateway time-?out/i;

/** A write often has nothing to say when it works. */
export const succeeded = ({ outcome }: CallRecord, isWrite: boolean) =>
  outcome === 'ok' || (outcome === 'empty' && isWrite);

/** How a call came to nothing, in words that follow "It". A passing failure says nothing of the server. */
export function fruitless({ record, isWrite, history }: Case): string | undefined {
  const isEmpty = record.outcome === 'empty' && !isWrite;
  // A call without an answer may be hanging, or its transcript may just end there.
  const isError = record.outcome === 'error' || record.outcome === 'soft_error';
  if (!isEmpty && (!isError || OUTAGE.test(record.error_head ?? ''))) return undefined;
  const workedOnRetry = history
    .callsAfter(record.server_name)
    .some((retry) => succeeded(retry, isWrite) && isSameRequest(record, retry));
  if (workedOnRetry) return undefined;
  return isEmpty ? 'came back empty' : 'failed';
}
