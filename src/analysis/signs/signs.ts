// The signs that can be read before a call is made. The index and the guard both use them.
import type { Evidence } from '../../model/verdict.ts';
import { changeOfServer, habit } from './habits.ts';
import type { PlannedCall } from './planned-call.ts';
import { type RequestReading, weighRequest } from './request.ts';

/**
 * The strongest sign about a call: `suspect` if it is against the call, and `right` if it is in its favour. What the
 * user asks for now outranks what they asked for earlier, and that outranks a habit.
 */
export function findSign(
  call: PlannedCall,
  request: RequestReading = weighRequest(call),
): Evidence | undefined {
  if (call.rivals.length === 0) return undefined;
  if (request.sign) return request.sign;
  const sign = changeOfServer(call) ?? habit(call);
  return sign?.meant_server && !request.open.includes(sign.meant_server) ? undefined : sign;
}
