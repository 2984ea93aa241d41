// Gives each call its id. A call with a random id of its own is known by that. Any other is known by its
// fingerprint, a keyed hash of what the transcript says of it, and keeps the id that it got when it was first
// stored. Masking has no part in either, so a change to masking moves no id.
import { asObject, asString } from '../../../base/json.ts';
import type { Transcript } from '../files/open.ts';
import { digest, isUnique, randomIdOf } from '../ids.ts';
import type { FoundCall } from '../reader.ts';
import type { ImportLedger, StoredIds } from './ledger.ts';
import { type LineSearch, UnmatchedLines } from './unmatched.ts';

/**
 * An id that is the same in every store, so that a team counts a shared transcript once. It is not keyed, so
 * no argument's value goes into it, and there is none for a call that only its arguments tell from other people's.
 */
function portableId({ call, state }: FoundCall): string | undefined {
  const { conversation, time, ties, calls } = state;
  if (call.time === undefined && !isUnique(conversation.id ?? '')) return undefined;
  const place = (conversation.id && call.key) || (call.time === undefined ? calls : [time, ties]);
  const name = call.name.exposed ?? call.name.tool;
  if (conversation.id) return digest(conversation.thread || conversation.id, place, call.id, name);
  // Two people's plain logs can each have a call of one tool in the same second, as scheduled jobs do.
  const lengths = Object.values(asObject(call.args)).map((value) => asString(value)?.length);
  return digest(place, call.id, name, call.name.server, lengths);
}

/** A call as version 0.1 saw it in a file that it took for API messages: with no time and no conversation id. */
const asApiCall = ({ call, state, ...rest }: FoundCall): FoundCall => ({
  ...rest,
  call: { ...call, time: undefined },
  state: { ...state, conversation: { ...state.conversation, id: undefined } },
});

export class CallIds {
  private unmatched?: UnmatchedLines;

  constructor(private readonly ledger: ImportLedger) {}

  /**
   * The ids that the store already has for these calls of one conversation, and the session to store them under.
   * `derived` is the session as the transcript gives it. A conversation without an id is named after its first
   * call, and may have been stored under another name.
   */
  findStored(
    calls: FoundCall[],
    derived: string,
    { file, format }: Transcript,
    isMcpCall: (found: FoundCall) => boolean,
  ): { session: string; ids: Map<FoundCall, string> } {
    const { ledger } = this;
    const hasOwnId = calls[0]?.state.conversation.id !== undefined;
    const isNew = ledger.get('conversation', derived) === undefined;
    const search: LineSearch = {
      file,
      format: format.wasReadAsApi ? 'api' : format.id,
      session: hasOwnId && !format.wasReadAsApi ? derived : ledger.get<string>('session', derived),
      isFirst: isNew,
    };
    const ids = new Map<FoundCall, string>();
    for (const found of calls) {
      if (randomIdOf(found.call)) continue;
      const stored =
        ledger.callWith(found.id) ??
        (format.wasReadAsApi ? this.match(asApiCall(found), search) : undefined) ??
        this.match(found, hasOwnId ? { ...search, session: derived } : search);
      if (stored) ids.set(found, stored.id);
      if (stored && !search.session && isNew) {
        search.session = stored.session;
        ledger.set('session', derived, stored.session);
      }
      search.isFirst &&= !isMcpCall(found);
    }
    return { session: hasOwnId ? derived : (search.session ?? derived), ids };
  }

  /** The id of a call that the store does not hold yet. */
  newId(found: FoundCall): string {
    const id = portableId(found);
    return id && !this.ledger.has(id) ? id : digest(found.id);
  }

  private match(found: FoundCall, search: LineSearch): StoredIds | undefined {
    const { ledger } = this;
    this.unmatched ??= new UnmatchedLines(ledger.readUnmatchedLines(), ledger.queryUnmatchedPruned());
    const match = this.unmatched.take(found, search);
    if (match) ledger.setFingerprint(match.id, found.id);
    return match;
  }
}
