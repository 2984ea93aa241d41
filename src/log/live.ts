// `live/` holds a file for each running session. Wrappers find their peers there, and any process can find
// the sessions that died.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../record/session.ts';
import { isRunning, type ProcessMark } from './processes.ts';

export const HEARTBEAT_MS = 60_000;
const SILENT_TOO_LONG_MS = 15 * HEARTBEAT_MS;

export interface LiveSession {
  file: string;
  session: Session;
  owner: ProcessMark;
  /** When the owner last showed that it was running. */
  seenAt: number;
  /** Its watchdog saw it die, at `seenAt`. */
  deathSeen: boolean;
}

export const liveDir = (store: string) => join(store, 'live');
export const liveFile = (store: string, session: string) => join(liveDir(store), `${session}.json`);
export const journalFile = (store: string, session: string) => join(store, 'journals', `${session}.jsonl`);

export function registeredSessions(store: string): LiveSession[] {
  const names = existsSync(liveDir(store)) ? readdirSync(liveDir(store)) : [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const file = join(liveDir(store), name);
      try {
        const text = readFileSync(file, 'utf8');
        const { session, owner } = JSON.parse(text);
        if (!/^\w+$/.test(session.session) || !owner.pid) return [];
        return { file, session, owner, seenAt: statSync(file).mtimeMs, deathSeen: text.endsWith('\n') };
      } catch {
        // It ended while we looked.
        return [];
      }
    });
}

/** A session of another machine, such as a container's, counts as dead once its heartbeat has stopped. */
export const isAlive = ({ owner, seenAt }: LiveSession) =>
  isRunning(owner) ?? Date.now() - seenAt < SILENT_TOO_LONG_MS;
