import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isCallRecord } from '../record/call.ts';
import type { SessionFact } from '../record/session.ts';
import { appendOnce } from './append.ts';
import { readJournal } from './journal.ts';
import { HEARTBEAT_MS, isAlive, journalFile, type LiveSession, liveDir, registeredSessions } from './live.ts';
import { isRunning, markOfThisProcess, thisMachine } from './processes.ts';
import { readLines } from './read-lines.ts';
import { dailyFile } from './store.ts';

/** Renaming is atomic, so one process wins. The name says who, so that the claim dies with its holder. */
function claim(store: string, dead: LiveSession): string | undefined {
  const [, pid, since] = /\.(\d+)-(\d+)\.json$/.exec(basename(dead.file)) ?? [];
  if (pid && isRunning({ machine: thisMachine(), pid: Number(pid), since: Number(since) })) return undefined;
  const me = markOfThisProcess();
  const claimed = join(liveDir(store), `${dead.session.session}.${me.pid}-${me.since}.json`);
  try {
    renameSync(dead.file, claimed);
    return claimed;
  } catch {
    return undefined;
  }
}

function recordIn(line: string) {
  try {
    const record: unknown = JSON.parse(line);
    return isCallRecord(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

function logOpenCalls(store: string, session: string): string[] {
  const open = new Map<string, { line: string; ts: string }>();
  for (const line of readJournal(journalFile(store, session))) {
    const record = recordIn(line);
    if (record) open.set(record.id, { line, ts: record.ts });
  }
  const times = [...open.values()].map(({ ts }) => ts);
  for (const file of new Set(times.map((ts) => dailyFile(store, 'calls', ts)))) {
    for (const { lines } of existsSync(file) ? readLines(file) : []) {
      for (const line of lines) if (line.includes(session)) open.delete(recordIn(line)?.id ?? '');
    }
  }
  for (const { line, ts } of open.values()) appendOnce(dailyFile(store, 'calls', ts), `${line}\n`);
  return times;
}

/** Logs the open calls of every wrapper that died as `unanswered`, once. Safe to be killed at any point. */
export function recoverDeadSessions(store: string): void {
  for (const dead of registeredSessions(store)) {
    const claimed = !isAlive(dead) && claim(store, dead);
    if (!claimed) continue;
    const { session } = dead;
    const callTimes = logOpenCalls(store, session.session);
    // If nothing saw it die, it may have lived until its next heartbeat was due.
    const diedAt = dead.deathSeen ? dead.seenAt : Math.min(Date.now(), dead.seenAt + HEARTBEAT_MS);
    const ts = [new Date(diedAt).toISOString(), session.started, ...callTimes].sort().at(-1) as string;
    const end: SessionFact = { v: 1, ts, event: 'end', ...session, ended: ts, end_reason: 'wrapper_killed' };
    appendOnce(dailyFile(store, 'sessions', ts), `${JSON.stringify(end)}\n`);
    rmSync(journalFile(store, session.session), { force: true });
    rmSync(claimed, { force: true });
  }
}
