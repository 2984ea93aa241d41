// Gives each call its id. A call with a random id of its own is known by that. Any other is known by its
// fingerprint, a keyed hash of what the transcript says of it, and keeps the id that it got when it was first
// met. Masking has no part in either, so a change to masking moves no id.
import type { Transcript } from './files/open.ts';
import { digest, isUnique } from './ids.ts';
import type { ImportLedger } from './ledger.ts';
import { randomIdOf } from './position.ts';
import type { Sighting } from './read-state.ts';
import { type Place, UnmatchedLines } from './unmatched.ts';

/**
 * An id that is the same in every store, so that a team counts a shared transcript once. It is not keyed, so
 * no argument goes into it, and there is none for a call that only its arguments tell from other people's.
 */
function portableId({ call, position }: Sighting): string | undefined {
  const { setting, time, ties, calls } = position;
  if (call.time === undefined && !isUnique(setting.id ?? '')) return undefined;
  const place = (setting.id && call.key) || (call.time === undefined ? calls : [time, ties]);
  return digest(setting.thread || setting.id, place, call.id, call.name.exposed ?? call.name.tool);
}

/** A call as it was stored when its format was still taken for plain API messages. */
const withoutIdOrTime = ({ call, position, ...rest }: Sighting): Sighting => ({
  ...rest,
  call: { ...call, time: undefined },
  position: { ...position, setting: { ...position.setting, id: undefined } },
});

export class Identities {
  private unmatched?: UnmatchedLines;

  constructor(private readonly ledger: ImportLedger) {}

  /**
   * The ids under which one conversation's fingerprints are stored, and its session. `isServerCall` tells the
   * calls that are stored from those of a client's built-in tools.
   */
  recognise(
    calls: Sighting[],
    derived: string,
    { file, format }: Transcript,
    isServerCall: (sighting: Sighting) => boolean,
  ): { session: string; ids: Map<Sighting, string> } {
    const { ledger } = this;
    const hasOwnId = calls[0]?.position.setting.id !== undefined;
    // A conversation without an id is named after its first call, and was perhaps stored under another name.
    let session = hasOwnId && !format.wasReadAsApi ? derived : ledger.get<string>('session', derived);
    const isNew = ledger.get('conversation', derived) === undefined;
    let mayOpen = isNew;
    const ids = new Map<Sighting, string>();
    for (const sighting of calls) {
      if (randomIdOf(sighting.call)) continue;
      const asStored = format.wasReadAsApi ? withoutIdOrTime(sighting) : sighting;
      const stored =
        ledger.callWith(sighting.id) ??
        this.match(asStored, { file, format: format.wasReadAsApi ? 'api' : format.id }, session, mayOpen);
      if (stored) ids.set(sighting, stored.id);
      if (stored && !session && isNew) {
        session = stored.session;
        ledger.set('session', derived, session);
      }
      mayOpen &&= !isServerCall(sighting);
    }
    return { session: hasOwnId ? derived : (session ?? derived), ids };
  }

  /** The id of a call that the store does not hold yet. */
  newId(sighting: Sighting): string {
    const id = portableId(sighting);
    return id && !this.ledger.has(id) ? id : digest(sighting.id);
  }

  private match(sighting: Sighting, file: Place, session: string | undefined, mayOpen: boolean) {
    this.unmatched ??= new UnmatchedLines(
      this.ledger.readUnmatchedLines(),
      this.ledger.unmatchedPrunedCalls(),
    );
    const match = this.unmatched.take(sighting, file, session, mayOpen);
    if (match) this.ledger.setFingerprint(match.id, sighting.id);
    return match;
  }
}
