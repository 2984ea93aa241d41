import type { JsonObject } from '../../base/json.ts';
import type { Tally } from '../../model/habit.ts';
import type { RequestWords } from '../../model/request-words.ts';
import type { ServerNotes } from '../../model/server-notes.ts';

/** What is known of a call before it is made. */
export interface PlannedCall {
  server: string;
  /** The other servers that offer the tool. */
  rivals: string[];
  /** A rival is known to have the same set of tools, as one server set up twice has. */
  hasTwin?: boolean;
  args: JsonObject;
  /** From `findResources`. */
  resources: string[];
  isWrite: boolean;
  project?: string;
  conversation?: string;
  /** From `findRequestWords`, where the request is known. */
  request?: RequestWords;
  notes: ServerNotes;
  /** Where the earlier calls about a subject went. */
  talliesOf(subject: string): Tally[];
}
