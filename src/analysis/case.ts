// What evidence is drawn from. The index supplies it, so nothing in analysis/ touches a file or a database.

import type { CallRecord } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';
import type { LabelFact } from '../model/label.ts';
import type { Rule } from '../model/rule.ts';
import type { Evidence } from '../model/verdict.ts';

export interface Rival {
  name: string;
  /** Tells it from a server of the same name in another config. */
  key: string;
  /** Its namesake of the called tool. Absent when only a label, a rule or a transcript names it. */
  tool?: Tool;
  /** The client sees both tools under one name. */
  collides: boolean;
  twin: boolean;
}

/** A call's server and its rivals, at the time of the call. */
export interface Contest {
  host: string;
  /** When the server's wrapper started, if it had one. */
  started?: string;
  serverKey: string;
  tool?: Tool;
  /** The server's whole catalog is known, and has no tool of this name. */
  unlisted: boolean;
  rivals: Rival[];
}

/** Questions about other calls. A verdict is revised when the answer to one that it asked changes. */
export interface History {
  /** The identities of the servers on which a call that named this resource has succeeded. */
  workedOn(resource: string): string[];
  /** The servers of this host that got a call of this tool while it was in collision. */
  gotHits(): string[];
  /** The next few contested calls of this tool that a server of this host soon got. */
  callsAfter(server: string): CallRecord[];
  /** The last such call that it got shortly before. */
  callBefore(server: string): CallRecord | undefined;
  /** The calls that soon deleted or closed something on this server. */
  undoings(): CallRecord[];
}

export interface Case extends Contest {
  record: CallRecord;
  isWrite: boolean;
  /** The running, wrapped server that the transcript addressed, where that is another one. */
  addressed?: string;
  /** The servers that the user's request names. */
  prompted: string[];
  label?: Pick<LabelFact, 'label' | 'meant'>;
  rules: Rule[];
  history: History;
}

export type Signal = (call: Case) => Evidence | undefined;

/** How long after a call another can still count as doing it again. */
export const SOON_MS = 10 * 60_000;
