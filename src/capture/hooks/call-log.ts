// All that one run of a hook writes to the log. A call gets a line when it is made, and another with the same id
// when it ends. The last line with an id wins.
import { isAbsolute } from 'node:path';
import type { Privacy } from '../../model/args.ts';
import { toLine, toRecord } from '../../model/line.ts';
import { knownSecrets } from '../../model/privacy/known-secrets.ts';
import type { OfferFact } from '../../model/session.ts';
import { appendOnce } from '../../store/append.ts';
import { keyedHash } from '../../store/hash-key.ts';
import { noteConversation } from '../../store/hooks.ts';
import { dailyFile } from '../../store/paths.ts';
import { keepsKeysOnly, readArgsSetting } from '../../store/settings.ts';
import { type RawEnd, recordEnd, recordStart } from '../recorder.ts';
import type { HookAdapter, HookEvent } from './adapter.ts';
import type { OpenCall } from './open-calls.ts';
import { readServerSecrets } from './remembered.ts';
import type { HookedServer, Scope } from './server.ts';

const TRANSCRIPT = /\.(?:jsonl?|db)$/;

export interface HookRun extends Scope {
  adapter: HookAdapter;
  event: HookEvent;
  servers: HookedServer[];
}

function readPrivacy(run: HookRun, { to }: OpenCall): Privacy {
  const { store, event, servers } = run;
  const called = servers.filter(({ name }) => name === to.server || to.candidates?.includes(name));
  const secrets = [
    ...called.flatMap((server) => readServerSecrets(run, server)),
    // The hook has the client's environment, which its servers inherit.
    ...knownSecrets(process.env, event.launch ?? []),
  ];
  const args = keepsKeysOnly(readArgsSetting(store), called, servers) ? 'keys' : 'summary';
  return { hash: keyedHash(store), secrets, args };
}

/** A wrapper that was written by hand may log its server under another name than the config's key. */
export const loggedName = ({ servers }: HookRun, server: string) =>
  servers.find(({ name }) => name === server)?.wrappedAs ?? server;

export function logCall(run: HookRun, call: OpenCall, end: RawEnd): void {
  const { store, client, project, event } = run;
  const { fields, to } = call;
  const privacy = readPrivacy(run, call);
  const started = recordStart(
    {
      ...fields,
      source: 'hook',
      tool: { ...to.definition, name: to.tool },
      args: event.args,
      exposed_name: event.name.exposed,
      conversation_id: event.thread ?? event.conversation,
      account: privacy.args === 'keys' ? undefined : event.account,
      candidates: to.candidates,
      unknown_tool: event.ending?.noSuchTool,
    },
    privacy,
  );
  const origin = { server_name: loggedName(run, to.server), client, session: event.conversation, project };
  const record = toRecord(origin, started.start, recordEnd(started, end, privacy));
  appendOnce(dailyFile(store, 'calls', fields.ts), `${toLine(record)}\n`);
}

/** On a conversation's first call: has its transcripts followed, and logs the servers whose tools are known. */
export function logConversation(
  { store, client, project, adapter, event, servers }: HookRun,
  ts: string,
): void {
  const { conversation: session, transcript = '' } = event;
  if (!session) return;
  const isFile = isAbsolute(transcript) && TRANSCRIPT.test(transcript);
  const paths = isFile ? [transcript, adapter.subagentFolder?.(transcript, session) ?? []].flat() : [];
  if (!noteConversation(store, { id: session, client, project, paths })) return;
  const offered = { v: 1, ts, event: 'offer', session, client, project, complete: true } as const;
  const offers = servers
    .filter(({ standing, catalog }) => standing && catalog)
    .map(
      ({ name, prefix, catalog }) =>
        ({ ...offered, server_name: name, prefix, catalog_hash: catalog }) satisfies OfferFact,
    );
  const lines = offers.map((offer) => `${JSON.stringify(offer)}\n`).join('');
  if (lines) appendOnce(dailyFile(store, 'sessions', ts), lines);
}
