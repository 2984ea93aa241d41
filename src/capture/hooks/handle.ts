// What a hook does with an event: it finds the call's server, asks the guard, and logs the call.
import { isAbsolute } from 'node:path';
import { errorMessage } from '../../base/errors.ts';
import { warn } from '../../base/warn.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { addServerName } from '../../store/hooks.ts';
import { digest, fingerprinter, isRandom, isUnique } from '../transcripts/ids.ts';
import type { Resolved } from '../transcripts/names.ts';
import type { HookAdapter, HookEvent, Objection } from './adapter.ts';
import { type HookRun, logCall, logConversation } from './call-log.ts';
import { askGuard, tellGuardOfEnd } from './guard.ts';
import { type OpenCall, saveOpenCall, takeOpenCall } from './open-calls.ts';
import { readServers } from './remembered.ts';
import { findTarget } from './target.ts';

const MAX_NAME_LENGTH = 200;

/** A counter such as `call_1` comes again in other conversations, so it is not logged as the call's id. */
const uniqueIdIn = ({ id }: HookEvent) => (id && isUnique(id) ? id : undefined);

const spellingIn = ({ name }: HookEvent) => name.exposed ?? name.tool;

const conversationKeyOf = ({ store, event }: HookRun) => fingerprinter(keyedHash(store))(event.conversation);

/** The same in all events of a call. It rests on the id alone where it can, since another hook may change the arguments. */
function keyOf(run: HookRun): string {
  const { store, event } = run;
  // Copilot CLI gives the id only with `sending`, so it would set that event apart from the call's others.
  const id = event.phase === 'sending' ? undefined : event.id;
  const sameness = id && isUnique(id) ? [id] : [id, event.args];
  return `${conversationKeyOf(run)}.${fingerprinter(keyedHash(store))(sameness)}`;
}

/** A hook that is registered twice sees each call twice, and a random id from the client makes those one. */
function newCall({ event }: HookRun, to: Resolved, time: number): OpenCall {
  const [client_call_id, spelling] = [uniqueIdIn(event), spellingIn(event)];
  const identity = client_call_id && isRandom(client_call_id) ? client_call_id : Math.random();
  const id = `h-${digest(event.conversation, spelling, identity)}`;
  return { fields: { id, client_call_id, ts: new Date(time).toISOString() }, spelling, to };
}

function logStart(run: HookRun, call: OpenCall, key: string): void {
  logCall(run, call, { outcome: 'unanswered' });
  saveOpenCall(run.store, key, call);
}

function onStart(run: HookRun, to: Resolved, now: number): Objection | undefined {
  const { action = 'pass', message = '', logged, fields } = askGuard(run, to) ?? {};
  attempt(run.store, () => {
    const call = newCall(run, to, now);
    Object.assign(call.fields, fields);
    if (action === 'refuse') logCall(run, call, { outcome: 'blocked', reason: logged });
    else logStart(run, call, keyOf(run));
    logConversation(run, call.fields.ts);
  });
  return action === 'pass' ? undefined : { action, sentence: message };
}

/** The call now has its true server and id. Its key changes, so that an identical call does not take it again. */
function onSending(run: HookRun, to: Resolved, now: number): void {
  const { store, event } = run;
  const key = keyOf(run);
  const { fields, spelling } =
    takeOpenCall(store, key, (open) => open.spelling === spellingIn(event)) ??
    // This event's spelling is only worked out, and the client numbers names that would otherwise be equal.
    takeOpenCall(store, key, (open) => open.to.candidates !== undefined || open.to.server === to.server) ??
    newCall(run, to, now);
  logStart(run, { fields: { ...fields, client_call_id: uniqueIdIn(event) }, spelling, to }, `${key}-sent`);
  logConversation(run, fields.ts);
}

function onEnd(run: HookRun, to: Resolved, now: number): void {
  const { store, event } = run;
  const key = keyOf(run);
  const fits = (open: OpenCall) =>
    open.spelling === spellingIn(event) && (!event.name.server || open.to.server === to.server);
  const open =
    takeOpenCall(store, `${key}-sent`, fits) ??
    takeOpenCall(store, key, fits) ??
    // Without an id, a call whose arguments another hook has changed is known only by its tool.
    (event.id || event.mayRepeat ? undefined : takeOpenCall(store, conversationKeyOf(run), fits));
  if (!open && event.mayRepeat) return;
  const call = open ?? newCall(run, to, now - (event.durationMs ?? 0));
  const elapsed = open && Math.max(0, now - Date.parse(open.fields.ts));
  const { ending, durationMs } = event;
  // A question that the user declined ends the call too, and is no approval.
  const guarded = ending?.outcome === 'rejected' ? {} : tellGuardOfEnd(run, call.to);
  const waited_ms =
    durationMs === undefined ? undefined : Math.max(0, Math.round((elapsed ?? 0) - durationMs));
  Object.assign(call.fields, guarded, { waited_ms });
  logCall(run, call, { ...ending, durationMs: durationMs ?? elapsed });
  logConversation(run, call.fields.ts);
}

/** Logging must never stop a call, nor keep the guard from stopping one. */
function attempt(store: string, step: () => void): void {
  try {
    step();
  } catch (error) {
    warn(`cannot log to ${store} (${errorMessage(error)}). Run \`mcp-attrib doctor\`.`);
  }
}

export function handleEvent(store: string, adapter: HookAdapter, event: HookEvent): Objection | undefined {
  const now = Date.now();
  const { client } = adapter;
  const scope = {
    store,
    client,
    project: event.project && isAbsolute(event.project) ? event.project : process.cwd(),
  };
  const { server } = event.name;
  if (server && server.length <= MAX_NAME_LENGTH) attempt(store, () => addServerName(store, client, server));
  const servers = readServers(scope);
  const to = findTarget(scope, event, servers);
  if (!to) return undefined;
  const run = { ...scope, adapter, event, servers };
  if (event.phase === 'before') return onStart(run, to, now);
  attempt(store, () => (event.phase === 'sending' ? onSending : onEnd)(run, to, now));
  return undefined;
}
