// Puts a hook's call before the guard.
import { asObject } from '../../base/json.ts';
import { findClient } from '../../model/clients/index.ts';
import type { GuardedCall, GuardFields } from '../guard/call.ts';
import { decideBeforeCall, noteCallRan } from '../guard/for-hooks.ts';
import type { Decision } from '../guard/guard.ts';
import type { Resolved } from '../transcripts/names.ts';
import { type HookRun, loggedName } from './call-log.ts';
import { readLatestRequests } from './request.ts';

function readRequests({ event: { request, transcript }, adapter: { format } }: HookRun): string[] {
  if (request) return [request];
  return transcript && format ? readLatestRequests(transcript, format) : [];
}

const toGuardedCall = (run: HookRun, to: Resolved): GuardedCall => ({
  server: loggedName(run, to.server),
  tool: { ...to.definition, name: to.tool },
  args: asObject(run.event.args),
  project: run.project,
  client: run.client,
  conversation: run.event.conversation,
  callId: run.event.id,
  canAsk: findClient(run.client)?.hooks?.asks === true && !run.event.unattended,
  readRequests: () => readRequests(run),
});

export function askGuard(run: HookRun, to: Resolved): Decision | undefined {
  if (!to.candidates) return decideBeforeCall(run.store, toGuardedCall(run, to));
  // Where the server is not known, nothing can be said to be misrouted. But a protection must not lapse.
  const protections = to.candidates
    .map((server) => decideBeforeCall(run.store, toGuardedCall(run, { ...to, server })))
    .filter(({ action, fields }) => action !== 'pass' && fields.guard?.cause === 'protect');
  return protections.find(({ action }) => action === 'refuse') ?? protections[0];
}

export const tellGuardOfEnd = (run: HookRun, to: Resolved): GuardFields =>
  to.candidates ? {} : noteCallRan(run.store, toGuardedCall(run, to));
