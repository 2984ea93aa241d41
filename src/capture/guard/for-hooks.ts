// The guard as a hook uses it. A hook is given only a tool's name, so the rest of the tool comes from the store.
import { rivalKey } from '../../model/collision.ts';
import { isAlive, registeredSessions } from '../../store/live.ts';
import type { GuardedCall, GuardFields } from './call.ts';
import { type Decision, Guard } from './guard.ts';
import { readHost } from './host.ts';
import { readListedTools } from './live-rules.ts';

function withListedTool(store: string, guard: Guard, call: GuardedCall): GuardedCall {
  if (!guard.mayStop) return call;
  const listed = readListedTools(store, call.server).find(
    ({ name }) => rivalKey(name) === rivalKey(call.tool.name),
  );
  return { ...call, tool: listed ?? call.tool };
}

/** Whether the call will pass a wrapper that this very client runs, which finds the same rules and can ask. */
function hasAskingWrapper(store: string, { server, project }: GuardedCall): boolean {
  try {
    const wrappers = registeredSessions(store).filter(
      ({ session }) => session.can_ask && session.server_name === server && session.project === project,
    );
    if (wrappers.length === 0) return false;
    const { host, host_uncertain } = readHost(process.ppid);
    return !host_uncertain && wrappers.some((live) => live.session.host === host && isAlive(live));
  } catch {
    return false;
  }
}

export function decideBeforeCall(store: string, call: GuardedCall): Decision {
  const guard = new Guard(store);
  const decision = guard.decideInHook(withListedTool(store, guard, call));
  // A hook that cannot ask would refuse for good what the user wants to be asked about. A sign is not left to the
  // wrapper, which does not know the request.
  const needsQuestion =
    decision.action === 'refuse' &&
    decision.objections.every(({ action, cause }) => action === 'ask' && cause !== 'sign');
  if (!needsQuestion || !hasAskingWrapper(store, call)) return decision;
  return { action: 'pass', message: '', objections: [], fields: { ...decision.fields, guard: undefined } };
}

export function noteCallRan(store: string, call: GuardedCall): GuardFields {
  const guard = new Guard(store);
  return guard.noteRan(withListedTool(store, guard, call));
}
