import { type CallRecord, parseCallLine } from '../../model/call.ts';
import type { Index } from '../connection.ts';

/** The index holds only lines that have passed this check before. */
export const parseRecord = (line: string) => parseCallLine(line) as CallRecord;

/** The line of the log behind an observation. A call's `seq` gives the call's own record. */
export const queryObservedRecord = (index: Index, seq: number): CallRecord =>
  parseRecord(index.value('SELECT line FROM observations WHERE seq = ?', seq) as string);
