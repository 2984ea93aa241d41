// Finds a transcript's call among stored lines that have no usable fingerprint: those written before there were
// fingerprints, and those whose hash key is lost. Their ids cannot be computed again, so they are matched by
// what they say: conversation, time, tool and the arguments that were kept whole. Each line is matched once.

import { isObject, type Json } from '../../../base/json.ts';
import type { CallRecord } from '../../../model/call.ts';
import { maskText } from '../../../model/privacy/mask.ts';
import { argumentsAgree } from '../../../model/same-arguments.ts';
import { uniqueIdOf } from '../ids.ts';
import type { FoundCall } from '../reader.ts';
import type { PrunedCall, StoredIds } from './ledger.ts';

// The matching line is normally the first. The limit keeps a long run of like calls from taking quadratic time.
const MAX_CANDIDATES = 1000;

export interface LineSearch {
  file: string;
  /** The format that the stored lines name. */
  format: string;
  /** Undefined while the call's conversation, which has no id, is not yet recognised. */
  session: string | undefined;
  /** No MCP call came before this one, so it may be the line that a stored conversation starts with. */
  isFirst: boolean;
}

const asArguments = (args: Json | undefined) =>
  isObject(args) ? args : args === undefined || args === null ? {} : { value: args };

function hasArgumentsOf({ call }: FoundCall, line: CallRecord): boolean {
  // Some formats give a call's arguments only with its result.
  if (line.outcome === 'unanswered' && Object.keys(line.args_summary).length === 0) return true;
  return argumentsAgree(line, { args_summary: asArguments(call.args) });
}

/** The part of a pointer to a request that depends on its masked text, and not on where it lies. */
const promptDigest = (pointer: { at: unknown } | undefined) => String(pointer?.at).split(':')[1];

export class UnmatchedLines {
  private readonly taken = new Set<StoredIds>();
  /** The lines under each key, in stored order. Those before `next` are all taken. */
  private readonly byKey = new Map<string, { lines: StoredIds[]; next: number }>();

  constructor(lines: CallRecord[], pruned: PrunedCall[]) {
    for (const call of pruned) {
      this.index(call, 'pruned from session', call.session);
      this.index(call, 'pruned from file', call.origin);
    }
    const sessions = new Set<string | undefined>();
    for (const line of lines) {
      const name = line.exposed_name ?? line.tool_name;
      if (line.client_call_id) this.index(line, 'id', line.client_call_id);
      else if (!line.ts_inferred) this.index(line, 'second', name, Math.floor(Date.parse(line.ts) / 1000));
      else {
        this.index(line, 'session', name, line.session);
        if (sessions.has(line.session)) continue;
        sessions.add(line.session);
        this.index(line, 'first', line.format, name);
        this.index(line, 'first after prompt', line.format, name, promptDigest(line.prompt));
      }
    }
  }

  take(found: FoundCall, search: LineSearch): StoredIds | undefined {
    const match = this.find(found, search);
    if (match) this.taken.add(match);
    return match;
  }

  private find(found: FoundCall, { file, format, session, isFirst }: LineSearch) {
    const { call, time, state, prompt } = found;
    const name = call.name.exposed ?? call.name.tool;
    const best = (key: unknown[], fits: (line: CallRecord) => boolean = () => true) => {
      let fallback: StoredIds | undefined;
      for (const line of this.candidates(key) as Iterable<CallRecord>) {
        if (!fits(line) || !hasArgumentsOf(found, line)) continue;
        // A server's name can have been resolved to another spelling, so it only tells conversations apart.
        if (state.conversation.id || !call.name.server || call.name.server === line.server_name) return line;
        fallback ??= line;
      }
      return fallback;
    };

    const unique = uniqueIdOf(call);
    if (unique) return best(['id', unique]);
    if (call.time !== undefined) {
      const key = ['second', name, Math.floor(time / 1000)];
      const isOurs = (line: CallRecord) => !state.conversation.id || line.session === session;
      const exact = best(key, (line) => isOurs(line) && Date.parse(line.ts) === time);
      // Two logs of one call, which its key ties together, can be some milliseconds apart.
      return exact ?? (call.key && state.conversation.id ? best(key, isOurs) : undefined);
    }
    const [pruned] = this.candidates(session ? ['pruned from session', session] : ['pruned from file', file]);
    if (pruned) return pruned;
    if (session) return best(['session', name, session]);
    if (!isFirst) return undefined;
    // A request that holds a secret may have been masked otherwise when its line was stored.
    const holdsSecret = prompt !== undefined && maskText(prompt.text) !== prompt.text;
    return (
      best(['first after prompt', format, name, promptDigest(prompt)]) ??
      best(['first', format, name], (line) => holdsSecret || line.prompt?.file === file)
    );
  }

  private index(line: StoredIds, ...key: unknown[]): void {
    const bucket = this.byKey.get(JSON.stringify(key)) ?? { lines: [], next: 0 };
    bucket.lines.push(line);
    this.byKey.set(JSON.stringify(key), bucket);
  }

  private *candidates(key: unknown[]): Generator<StoredIds> {
    const bucket = this.byKey.get(JSON.stringify(key));
    if (!bucket) return;
    while (this.taken.has(bucket.lines[bucket.next] as StoredIds)) bucket.next++;
    const end = Math.min(bucket.lines.length, bucket.next + MAX_CANDIDATES);
    for (let at = bucket.next; at < end; at++) {
      const line = bucket.lines[at] as StoredIds;
      if (!this.taken.has(line)) yield line;
    }
  }
}
