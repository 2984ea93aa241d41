// Where a reading stands in a transcript: all that it must know to go on from there. Never changed in place.
import type { ConversationInfo, TranscriptCall } from './format.ts';
import { digest, type Fingerprinter, isRandom, isUnique, realId } from './ids.ts';

export const MAX_PATH_LENGTH = 1024;
const TELLING_LENGTH = 1000;

export interface Position {
  setting: ConversationInfo;
  /** A fingerprint of the conversation so far, which identifies calls that have neither id nor time. */
  history: string;
  /** The history at the first call, which identifies a conversation that has no id. */
  opening?: string;
  /** How many calls there have been. */
  calls?: number;
  /** Where the latest request is. */
  promptAt?: string;
  /** The time of the latest call, and how many calls before it had that time too. */
  time?: number;
  ties?: number;
  /** The transcript has given a time. */
  timed?: boolean;
}

export function sessionAt({ setting: { id, project, client }, opening }: Position): string | undefined {
  return id || (opening && digest(opening, project, client));
}

export function entering(position: Position, given: ConversationInfo): Position {
  const { setting } = position;
  const id = realId(given.id);
  const isAnother = setting.id !== undefined && id !== undefined && id !== setting.id;
  const before = isAnother ? {} : setting;
  const entered = {
    id: id ?? before.id,
    thread: given.thread === '' ? '' : (realId(given.thread) ?? before.thread),
    project: given.project?.slice(0, MAX_PATH_LENGTH) ?? before.project,
    client: given.client ?? before.client,
    began: before.began ?? given.began,
    subagent: given.subagent ?? before.subagent,
  };
  return { ...position, setting: entered, promptAt: isAnother ? undefined : position.promptAt };
}

export const uniqueIdOf = ({ id, counter }: TranscriptCall) =>
  id && !counter && isUnique(id) ? id : undefined;

export function randomIdOf(call: TranscriptCall): string | undefined {
  const id = uniqueIdOf(call);
  return id && isRandom(id) ? id : undefined;
}

/** The position after a text, which tells apart conversations that have no ids. */
export const noting = (position: Position, text: string, fingerprint: Fingerprinter): Position => ({
  ...position,
  history: fingerprint(position.history, text.slice(0, TELLING_LENGTH)),
});

/** A call without a time comes a millisecond after what went before, or else when the file last changed. */
function guessTime({ time = 0, timed, setting }: Position, modified: number): number {
  return Math.max(time + 1, setting.began ?? (timed ? 0 : modified));
}

/** The position after a call. Its `history` identifies the call, from the strongest evidence that there is. */
export function passing(
  position: Position,
  call: TranscriptCall,
  modified: number,
  fingerprint: Fingerprinter,
): Position & { time: number } {
  const { setting, history, opening, promptAt, calls = 0 } = position;
  const time = call.time ?? guessTime(position, modified);
  const ties = time === position.time ? (position.ties ?? 0) + 1 : 0;
  const timed = position.timed || call.time !== undefined;
  const unique = uniqueIdOf(call);
  const args = call.args ?? {};
  let id: string;
  if (unique) id = isRandom(unique) ? digest(unique, '') : fingerprint(unique, args);
  else if (call.key && setting.id) id = fingerprint(setting.thread || setting.id, call.key, args);
  else {
    const { exposed, server, tool } = call.name;
    const when = call.time === undefined ? history : [time, ties];
    id = fingerprint(setting.id, when, call.id, exposed, server, tool, args);
  }
  return { setting, history: id, opening: opening ?? id, calls: calls + 1, promptAt, time, ties, timed };
}
