import { parseExact } from '../../base/exact-json.ts';
import type { CallRecord } from '../../model/call.ts';
import type { Index } from '../connection.ts';

/** For a line that the index has taken, and so has checked. */
export const parseRecord = (line: string) => parseExact(line) as unknown as CallRecord;

/** The line of the log behind an observation. A call's `seq` gives the call's own record. */
export const queryObservedRecord = (index: Index, seq: number): CallRecord =>
  parseRecord(index.value('SELECT line FROM observations WHERE seq = ?', seq) as string);

/** The ids of all the observations of a call. A label or an export may know the call by any of them. */
export const queryCallIds = (index: Index, seq: number) =>
  index.column<string>('SELECT id FROM observations WHERE call = ?', seq);
