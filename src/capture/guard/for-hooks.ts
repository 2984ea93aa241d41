// The guard as a hook uses it. A hook is given only a tool's name, so the rest of the tool comes from the store.
import { rivalKey } from '../../model/collision.ts';
import type { GuardedCall, GuardFields } from './call.ts';
import { type Decision, Guard } from './guard.ts';
import { readListedTools } from './live-rules.ts';

function withListedTool(store: string, guard: Guard, call: GuardedCall): GuardedCall {
  if (!guard.mayStop) return call;
  const listed = readListedTools(store, call.server).find(
    ({ name }) => rivalKey(name) === rivalKey(call.tool.name),
  );
  return { ...call, tool: listed ?? call.tool };
}

export function decideBeforeCall(store: string, call: GuardedCall): Decision {
  const guard = new Guard(store);
  return guard.decideInHook(withListedTool(store, guard, call));
}

export function noteCallRan(store: string, call: GuardedCall): GuardFields {
  const guard = new Guard(store);
  return guard.noteRan(withListedTool(store, guard, call));
}
