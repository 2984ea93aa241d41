// `live/` holds a file for each running session. Wrappers find their peers there, and any process can find
// the sessions that died.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FILE_MODE } from '../base/files.ts';
import { isRunning, type ProcessMark } from '../base/processes.ts';
import type { Session } from '../model/session.ts';

export const HEARTBEAT_MS = 60_000;
const SILENT_TOO_LONG_MS = 15 * HEARTBEAT_MS;
const WAKING_UP_MS = 3 * HEARTBEAT_MS;

export interface LiveSession {
  file: string;
  session: Session;
  owner: ProcessMark;
  /** The collisions whose name the client has sent to this session. The guard compares them between peers. */
  reached: string[];
  /** When the owner last showed that it was running. */
  seenAt: number;
  /** Its watchdog saw it die, at `seenAt`. */
  deathSeen: boolean;
  /** When another process first noticed that its heartbeat had stopped. */
  missedAt?: number;
}

export const liveDir = (store: string) => join(store, 'live');
export const liveFile = (store: string, session: string) => join(liveDir(store), `${session}.json`);
export const silenceFile = (store: string, session: string) => join(liveDir(store), `${session}.silent`);
export const journalFile = (store: string, session: string) => join(store, 'journals', `${session}.jsonl`);

export function registeredSessions(store: string): LiveSession[] {
  const names = existsSync(liveDir(store)) ? readdirSync(liveDir(store)) : [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const file = join(liveDir(store), name);
      try {
        const text = readFileSync(file, 'utf8');
        const { session, owner, reached = [] } = JSON.parse(text);
        if (!/^\w+$/.test(session.session) || !owner.pid) return [];
        const seenAt = statSync(file).mtimeMs;
        const notedAt =
          statSync(silenceFile(store, session.session), { throwIfNoEntry: false })?.mtimeMs ?? 0;
        // An older note is from an earlier silence, after which the heartbeat came back.
        const missedAt = notedAt > seenAt + SILENT_TOO_LONG_MS ? notedAt : undefined;
        return { file, session, owner, reached, seenAt, missedAt, deathSeen: text.endsWith('\n') };
      } catch {
        // The session ended, and removed its file, after the folder was listed.
        return [];
      }
    });
}

/**
 * A process in another container cannot be asked, so its heartbeat decides. That also stops while the machine
 * sleeps. So it counts as dead only if it stays silent after someone, who must have been awake, has missed it.
 */
export const isAlive = ({ owner, deathSeen, missedAt = Date.now() }: LiveSession) =>
  isRunning(owner) ?? (!deathSeen && Date.now() - missedAt < WAKING_UP_MS);

/** Notes the time at which each session that cannot be asked was first found silent. */
export function noteSilences(store: string): void {
  for (const { session, owner, seenAt, missedAt } of registeredSessions(store)) {
    if (missedAt === undefined && Date.now() - seenAt > SILENT_TOO_LONG_MS && isRunning(owner) === undefined)
      writeFileSync(silenceFile(store, session.session), 'silent\n', { mode: FILE_MODE });
  }
}
