// Finds a transcript's call among stored lines that have no usable fingerprint: those written before there were
// fingerprints, and those whose hash key is lost. Their ids cannot be computed again, so they are matched by
// what they say: conversation, time, tool and the arguments that were kept whole. Each line is matched once.

import { isObject, type Json } from '../../base/json.ts';
import type { CallRecord } from '../../model/call.ts';
import { maskText } from '../../model/privacy/mask.ts';
import { argumentsAgree } from '../../model/same-arguments.ts';
import { uniqueIdOf } from './position.ts';
import type { Sighting } from './read-state.ts';

// The matching line is normally the first. The limit keeps a long run of like calls from taking quadratic time.
const MAX_CANDIDATES = 1000;

/** A call without a time that `prune` removed. Only the ledger remembers it. */
export interface PrunedCall {
  id: string;
  session: string;
  origin: string | null;
}

export type Place = { file: string; format: string };
export type Match = Pick<CallRecord, 'id' | 'session'>;

const asArguments = (args: Json | undefined) =>
  isObject(args) ? args : args === undefined || args === null ? {} : { value: args };

function hasArgumentsOf({ call }: Sighting, line: CallRecord): boolean {
  // Some formats give a call's arguments only with its result.
  if (line.outcome === 'unanswered' && Object.keys(line.args_summary).length === 0) return true;
  return argumentsAgree(line, { args_summary: asArguments(call.args) });
}

/** The part of a pointer to a request that depends on its masked text, and not on where it lies. */
const checkOf = (pointer: { at: unknown } | undefined) => String(pointer?.at).split(':')[1];

export class UnmatchedLines {
  private readonly taken = new Set<Match>();
  /** Lines by something that their call must share with them, in the order in which they were stored. */
  private readonly shelves = new Map<string, { lines: Match[]; next: number }>();

  constructor(lines: CallRecord[], pruned: PrunedCall[]) {
    for (const call of pruned) {
      this.shelve(call, 'pruned from session', call.session);
      this.shelve(call, 'pruned from file', call.origin);
    }
    const sessions = new Set<string | undefined>();
    for (const line of lines) {
      const name = line.exposed_name ?? line.tool_name;
      if (line.client_call_id) this.shelve(line, 'id', line.client_call_id);
      else if (!line.ts_inferred) this.shelve(line, 'second', name, Math.floor(Date.parse(line.ts) / 1000));
      else {
        this.shelve(line, 'session', name, line.session);
        if (sessions.has(line.session)) continue;
        sessions.add(line.session);
        this.shelve(line, 'opening', line.format, name);
        this.shelve(line, 'opening after', line.format, name, checkOf(line.prompt));
      }
    }
  }

  /** `session` is undefined while the call's conversation, which has no id, is not yet recognised. */
  take(sighting: Sighting, place: Place, session: string | undefined, mayOpen: boolean): Match | undefined {
    const match = this.find(sighting, place, session, mayOpen);
    if (match) this.taken.add(match);
    return match;
  }

  private find(sighting: Sighting, { file, format }: Place, session: string | undefined, mayOpen: boolean) {
    const { call, time, position, prompt } = sighting;
    const name = call.name.exposed ?? call.name.tool;
    const best = (key: unknown[], fits: (line: CallRecord) => boolean = () => true) => {
      let other: Match | undefined;
      for (const line of this.candidates(key) as Iterable<CallRecord>) {
        if (!fits(line) || !hasArgumentsOf(sighting, line)) continue;
        // A server's name can have been resolved to another spelling, so it only tells conversations apart.
        if (position.setting.id || !call.name.server || call.name.server === line.server_name) return line;
        other ??= line;
      }
      return other;
    };

    const unique = uniqueIdOf(call);
    if (unique) return best(['id', unique]);
    if (call.time !== undefined) {
      const key = ['second', name, Math.floor(time / 1000)];
      const isOurs = (line: CallRecord) => !position.setting.id || line.session === session;
      const exact = best(key, (line) => isOurs(line) && Date.parse(line.ts) === time);
      // Two logs of one call, which its key ties together, can be some milliseconds apart.
      return exact ?? (call.key && position.setting.id ? best(key, isOurs) : undefined);
    }
    const [pruned] = this.candidates(session ? ['pruned from session', session] : ['pruned from file', file]);
    if (pruned) return pruned;
    if (session) return best(['session', name, session]);
    if (!mayOpen) return undefined;
    // A request that holds a secret may have been masked otherwise when its line was stored.
    const holdsSecret = prompt !== undefined && maskText(prompt.text) !== prompt.text;
    return (
      best(['opening after', format, name, checkOf(prompt)]) ??
      best(['opening', format, name], (line) => holdsSecret || line.prompt?.file === file)
    );
  }

  private shelve(line: Match, ...key: unknown[]): void {
    const shelf = this.shelves.get(JSON.stringify(key)) ?? { lines: [], next: 0 };
    shelf.lines.push(line);
    this.shelves.set(JSON.stringify(key), shelf);
  }

  private *candidates(key: unknown[]): Generator<Match> {
    const shelf = this.shelves.get(JSON.stringify(key));
    if (!shelf) return;
    while (this.taken.has(shelf.lines[shelf.next] as Match)) shelf.next++;
    const end = Math.min(shelf.lines.length, shelf.next + MAX_CANDIDATES);
    for (let at = shelf.next; at < end; at++) {
      const line = shelf.lines[at] as Match;
      if (!this.taken.has(line)) yield line;
    }
  }
}
