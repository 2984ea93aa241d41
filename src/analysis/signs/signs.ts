// The signs that can be read before a call is made. The index and the guard both use them, so they never disagree.
import type { JsonObject } from '../../base/json.ts';
import type { Tally } from '../../model/habit.ts';
import type { RequestWords } from '../../model/request-words.ts';
import type { ServerNotes } from '../../model/server-notes.ts';
import type { Evidence } from '../../model/verdict.ts';
import { changeOfServer, habit } from './habits.ts';
import { type RequestReading, weighRequest } from './request.ts';

export interface PlannedCall {
  server: string;
  /** The other servers that offer the tool. */
  rivals: string[];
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

/**
 * The strongest sign about a call: `suspect` if it is against the call, and `right` if it is in its favour. What the
 * user asks for now outranks what they asked for earlier, and that outranks a habit.
 */
export function findSign(
  call: PlannedCall,
  request: RequestReading = weighRequest(call),
): Evidence | undefined {
  if (call.rivals.length === 0) return undefined;
  if (request.sign || request.allows) return request.sign;
  return changeOfServer(call) ?? habit(call);
}
