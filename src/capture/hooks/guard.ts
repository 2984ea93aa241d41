// Puts a hook's call before the guard.
import { asObject } from '../../base/json.ts';
import { findClient } from '../../model/clients/index.ts';
import { rivalKey } from '../../model/collision.ts';
import { isAlive, registeredSessions } from '../../store/live.ts';
import type { GuardedCall, GuardFields } from '../guard/call.ts';
import { type Decision, Guard } from '../guard/guard.ts';
import { readHost } from '../guard/host.ts';
import { readListedTools } from '../guard/live-rules.ts';
import type { Resolved } from '../transcripts/names.ts';
import { type HookRun, loggedName } from './call-log.ts';
import { readLatestRequests } from './request.ts';

function readRequests({ event: { request, transcript }, adapter: { format } }: HookRun): string[] {
  if (request) return [request];
  return transcript && format ? readLatestRequests(transcript, format) : [];
}

/** A hook is given only a tool's name, so the rest of the tool comes from the store. */
function readGuardedCall(run: HookRun, guard: Guard, to: Resolved): GuardedCall {
  const { store, project, client, event } = run;
  const server = loggedName(run, to.server);
  const listed = guard.mayStop ? readListedTools(store, server) : [];
  return {
    server,
    tool: listed.find(({ name }) => rivalKey(name) === rivalKey(to.tool)) ?? {
      ...to.definition,
      name: to.tool,
    },
    args: asObject(event.args),
    project,
    client,
    conversation: event.conversation,
    callId: event.id,
    canAsk: findClient(client)?.hooks?.asks === true && !event.unattended,
    readRequests: () => readRequests(run),
  };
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

function decideFor(run: HookRun, to: Resolved): Decision {
  const guard = new Guard(run.store);
  const call = readGuardedCall(run, guard, to);
  const decision = guard.decideInHook(call);
  // A hook that cannot ask would refuse for good what the user wants to be asked about. A sign is not left to the
  // wrapper, which does not know the request.
  const needsQuestion =
    decision.action === 'refuse' &&
    decision.objections.every(({ action, cause }) => action === 'ask' && cause !== 'sign');
  if (!needsQuestion || !hasAskingWrapper(run.store, call)) return decision;
  return { action: 'pass', message: '', objections: [], fields: { ...decision.fields, guard: undefined } };
}

export function askGuard(run: HookRun, to: Resolved): Decision | undefined {
  if (!to.candidates) return decideFor(run, to);
  // Where the server is not known, nothing can be said to be misrouted. But a protection must not lapse.
  const protections = to.candidates
    .map((server) => decideFor(run, { ...to, server }))
    .filter(({ action, fields }) => action !== 'pass' && fields.guard?.cause === 'protect');
  return protections.find(({ action }) => action === 'refuse') ?? protections[0];
}

export function tellGuardOfEnd(run: HookRun, to: Resolved): GuardFields {
  if (to.candidates) return {};
  const guard = new Guard(run.store);
  return guard.noteRan(readGuardedCall(run, guard, to));
}
