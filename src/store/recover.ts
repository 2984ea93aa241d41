import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tryParseExact } from '../base/exact-json.ts';
import { asObject, tryParseJson } from '../base/json.ts';
import { readFileLines } from '../base/lines.ts';
import { isRunning, markOfThisProcess, thisMachine } from '../base/processes.ts';
import { describeArgs } from '../model/args.ts';
import { type CallRecord, parseCallRecord } from '../model/call.ts';
import { type CallStart, originOfSession, toLine, toRecord } from '../model/line.ts';
import { scrubRecord } from '../model/privacy/scrub.ts';
import type { Session, SessionFact } from '../model/session.ts';
import { appendOnce } from './append.ts';
import { keyedHash } from './hash-key.ts';
import { readJournal } from './journal.ts';
import {
  HEARTBEAT_MS,
  isAlive,
  journalFile,
  type LiveSession,
  liveDir,
  noteSilences,
  registeredSessions,
  silenceFile,
} from './live.ts';
import { dailyFile } from './paths.ts';
import { readArgsMode } from './settings.ts';

/** Renames a dead session's file, so that only one process recovers it. The name holds its pid, in case it dies too. */
function claim(store: string, dead: LiveSession): string | undefined {
  const [, pid, since] = /\.(\d+)-(\d+)\.json$/.exec(basename(dead.file)) ?? [];
  if (pid && isRunning({ ...thisMachine(), pid: Number(pid), since: Number(since) })) return undefined;
  const me = markOfThisProcess();
  const claimed = join(liveDir(store), `${dead.session.session}.${me.pid}-${me.since}.json`);
  try {
    renameSync(dead.file, claimed);
    return claimed;
  } catch {
    return undefined;
  }
}

function logOpenCalls(store: string, session: Session): string[] {
  // A kill can tear a line, which then gives no record.
  const parse = (line: string) => {
    const start = asObject(tryParseExact(line)) as CallStart;
    return parseCallRecord(toRecord(originOfSession(session), start, { outcome: 'unanswered' }));
  };
  // There may be 100,000 open calls, and their lines take far less memory than their records.
  const open = new Map<unknown, string>();
  const times: string[] = [];
  for (const line of readJournal(journalFile(store, session.session))) {
    const record = parse(line);
    if (!record) continue;
    open.set(record.id, line);
    times.push(record.ts);
  }
  for (const file of new Set(times.map((ts) => dailyFile(store, 'calls', ts)))) {
    for (const { text } of existsSync(file) ? readFileLines(file) : []) {
      if (text?.includes(session.session)) open.delete(asObject(tryParseJson(text)).id);
    }
  }
  if (open.size === 0) return times;
  // The wrapper may have been an older version, or the store may have become keys-only since it died.
  const privacy = { hash: keyedHash(store), secrets: [], args: readArgsMode(store) };
  for (const line of open.values()) {
    const record = parse(line) as CallRecord;
    // Version 0.1.0 journalled short arguments whole, and without the hash that a join needs.
    if (!record.cut) record.args_hash ??= describeArgs(record.args_summary, privacy).fields.args_hash;
    appendOnce(dailyFile(store, 'calls', record.ts), `${toLine(scrubRecord(record, privacy))}\n`);
  }
  return times;
}

/** Logs the open calls of every wrapper that died as `unanswered`, once. Safe to be killed at any point. */
export function recoverDeadSessions(store: string): void {
  noteSilences(store);
  for (const dead of registeredSessions(store)) {
    const claimed = !isAlive(dead) && claim(store, dead);
    if (!claimed) continue;
    const { session } = dead;
    const callTimes = logOpenCalls(store, session);
    // If nothing saw it die, it may have lived until its next heartbeat was due.
    const diedAt = dead.deathSeen ? dead.seenAt : Math.min(Date.now(), dead.seenAt + HEARTBEAT_MS);
    const ts = [new Date(diedAt).toISOString(), session.started, ...callTimes].sort().at(-1) as string;
    const end: SessionFact = { v: 1, ts, event: 'end', ...session, ended: ts, end_reason: 'wrapper_killed' };
    appendOnce(dailyFile(store, 'sessions', ts), `${JSON.stringify(end)}\n`);
    rmSync(journalFile(store, session.session), { force: true });
    rmSync(silenceFile(store, session.session), { force: true });
    rmSync(claimed, { force: true });
  }
}
