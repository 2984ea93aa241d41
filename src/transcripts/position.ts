// Where a reading stands in a transcript: all that it must know to go on from there. Never changed in place.
import type { Call, Setting } from './format.ts';
import { digest, digestOfArgs, idOfUnique, isUnique, realId } from './ids.ts';

export const MAX_PATH_LENGTH = 1024;

export interface Position {
  setting: Setting;
  /** A digest of the conversation so far, which identifies calls that have neither id nor time. */
  history: string;
  /** The history at the first call, which identifies a conversation that has no id. */
  opening?: string;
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

export function entering(position: Position, given: Setting): Position {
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

export const uniqueIdOf = ({ id, counter }: Call) => (id && !counter && isUnique(id) ? id : undefined);

/** A call without a time comes a millisecond after what went before, or else when the file last changed. */
function guessTime({ time = 0, timed, setting }: Position, modified: number): number {
  return Math.max(time + 1, setting.began ?? (timed ? 0 : modified));
}

/** The position after a call. Its `history` is the call's id, from the strongest evidence that there is. */
export function passing(position: Position, call: Call, modified: number): Position & { time: number } {
  const { setting, history, opening, promptAt } = position;
  const time = call.time ?? guessTime(position, modified);
  const ties = time === position.time ? (position.ties ?? 0) + 1 : 0;
  const timed = position.timed || call.time !== undefined;
  const unique = uniqueIdOf(call);
  let id: string;
  if (unique) id = idOfUnique(unique, call.args);
  else if (call.key && setting.id)
    id = digest(setting.thread || setting.id, call.key, digestOfArgs(call.args));
  else {
    const { exposed, server, tool } = call.name;
    const when = call.time === undefined ? history : [time, ties];
    id = digest(setting.id, when, call.id, exposed, server, tool, digestOfArgs(call.args));
  }
  return { setting, history: id, opening: opening ?? id, promptAt, time, ties, timed };
}
