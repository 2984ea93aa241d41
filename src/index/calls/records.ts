import { type CallRecord, parseCallLine } from '../../model/call.ts';
import type { CallTarget } from '../../model/observation.ts';
import type { Index } from '../connection.ts';

/** The index holds only lines that have passed this check before. */
export const parseRecord = (line: string) => parseCallLine(line) as CallRecord;

/** The line of the log behind an observation. A call's `seq` gives the call's own record. */
export const queryObservedRecord = (index: Index, seq: number): CallRecord =>
  parseRecord(index.value('SELECT line FROM observations WHERE seq = ?', seq) as string);

/** A call's own record. Where no wrapper saw it, the transcript may know its server and tool better than the hook. */
export function queryCallRecord(
  index: Index,
  seq: number,
  { server_name, tool_name, attribution_gap }: CallTarget,
): CallRecord {
  const record = queryObservedRecord(index, seq);
  return attribution_gap ? record : { ...record, server_name, tool_name, candidates: undefined };
}
