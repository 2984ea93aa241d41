// What evidence is drawn from. The index supplies it, so nothing in analysis/ touches a file or a database.

import type { CallRecord, GuardNote } from '../model/call.ts';
import type { JudgeAnswer } from '../model/judgement.ts';
import type { LabelFact } from '../model/label.ts';
import type { Rule } from '../model/rule.ts';
import type { Evidence } from '../model/verdict.ts';
import type { Contest } from './rivals.ts';
import type { SchemaCheck } from './schemas.ts';
import type { PlannedCall } from './signs/planned-call.ts';
import type { RequestReading } from './signs/request.ts';

/** Questions about other calls. A verdict is revised when the answer to one that it asked changes. */
export interface History {
  /** The keys of the servers on which a call that named this resource has succeeded. */
  workedOn(resource: string): string[];
  /** The servers of this host that got a call of this tool while it was in collision. */
  gotHits(): string[];
  /** The next few contested calls of this tool on a server of this host, within `SOON_MS`. */
  callsAfter(server: string): CallRecord[];
  /** The last few such calls on that server before this one, within `SOON_MS`, the latest first. */
  callsBefore(server: string): CallRecord[];
  /** The calls that deleted or closed something on this call's server, within `SOON_MS`. */
  undoings(): CallRecord[];
}

export interface Case extends Contest {
  record: CallRecord;
  isWrite: boolean;
  /** The running, wrapped server that the transcript addressed, where that is another one. */
  addressed?: string;
  /** What was known before the call was made, and how the user's request bears on it. */
  planned: PlannedCall;
  request: RequestReading;
  label?: Pick<LabelFact, 'label' | 'meant'>;
  /** What the user's model said of the call. */
  judgement?: JudgeAnswer;
  /** What came of it, if the guard stepped in. */
  guard?: GuardNote;
  rules: Rule[];
  history: History;
  checkSchema: SchemaCheck;
}

export type Signal = (call: Case) => Evidence | undefined;

/** How long after a call another can still count as doing it again. */
export const SOON_MS = 10 * 60_000;
