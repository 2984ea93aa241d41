// Finds and rewrites the store's files that hold more of a call's arguments than today's rules keep.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode, UserError } from '../base/errors.ts';
import { keyedHash } from './hash-key.ts';
import { isAlive, liveDir, registeredSessions } from './live.ts';
import { dailyFiles } from './paths.ts';
import { recoverDeadSessions } from './recover.ts';
import {
  finishRewrites,
  type LineChange,
  readEveryLine,
  rewriteLines,
  unfinishedRewrites,
} from './rewrite.ts';
import { lineScrubber } from './scrub-line.ts';
import { readArgsMode } from './settings.ts';
import { witnessDir, witnessFile } from './witnesses.ts';

/** The secrets of each server's config entry, by the server's name. */
export type ServerSecrets = ReadonlyMap<string, readonly string[]>;

export interface Scrubbing {
  /** The lines that would change, and the files that have them. */
  lines: number;
  files: number;
  /** An earlier scrub was killed, and left an old copy of a file. */
  unfinished: boolean;
  /** Every line was looked at. */
  complete: boolean;
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
const sessionOf = (name: string) => name.split('.')[0];
const foldersOf = (store: string) => [join(store, 'calls'), join(store, 'imported'), witnessDir(store)];

/** Oldest first, since older lines were written under older rules. */
function callFiles(store: string): string[] {
  const kinds = ['calls', 'imported'] as const;
  const daily = kinds.flatMap((kind) => dailyFiles(store, kind));
  return [
    ...kinds.map((kind) => witnessFile(store, kind)).filter(existsSync),
    ...daily.sort((a, b) => basename(a).localeCompare(basename(b))),
  ];
}

/** `sessions` is asked after the journals are listed, so that a wrapper that starts meanwhile keeps its own. */
function journalsExcept(store: string, sessions: () => (string | undefined)[]): string[] {
  const names = namesIn(join(store, 'journals'));
  const excepted = new Set(sessions());
  return names.filter((name) => !excepted.has(sessionOf(name))).map((name) => join(store, 'journals', name));
}

export const runningSessions = (store: string) =>
  registeredSessions(store)
    .filter(isAlive)
    .map(({ session }) => session.session);

function scrubberOf(store: string, secrets: ServerSecrets, hash: (text: string) => string): LineChange {
  const args = readArgsMode(store);
  return lineScrubber(store, (server) => ({ hash, args, secrets: secrets.get(server) ?? [] }));
}

/** Changes nothing, and stops after `maxLines`. */
export function planScrubbing(
  store: string,
  secrets: ServerSecrets,
  {
    maxLines = Number.POSITIVE_INFINITY,
    onProgress,
  }: { maxLines?: number; onProgress?: (share: number) => void },
): Scrubbing {
  // No hash decides whether a line changes, and reading the key would make one where there is none.
  const scrub = scrubberOf(store, secrets, () => '');
  const unfinished = foldersOf(store).some((folder) => unfinishedRewrites(folder).length > 0);
  const plan = { lines: 0, files: 0, unfinished, complete: true };
  let read = 0;
  const files = [...journalsExcept(store, () => runningSessions(store)), ...callFiles(store)];
  for (const [done, file] of files.entries()) {
    onProgress?.(done / files.length);
    const before = plan.lines;
    // Another command may have recovered a journal since it was listed.
    for (const line of existsSync(file) ? readEveryLine(file) : []) {
      plan.complete = ++read <= maxLines;
      if (!plan.complete) break;
      if (scrub(line) !== line) plan.lines++;
    }
    if (plan.lines > before) plan.files++;
    if (!plan.complete) break;
  }
  return plan;
}

function needsRewrite(file: string, scrub: LineChange): boolean {
  for (const line of readEveryLine(file)) if (scrub(line) !== line) return true;
  return false;
}

/** Each file is rewritten whole or not at all, and running this again finishes the rest. */
export function applyScrubbing(
  store: string,
  secrets: ServerSecrets,
  onProgress: (share: number) => void,
): void {
  const scrub = scrubberOf(store, secrets, keyedHash(store));
  recoverDeadSessions(store);
  // Nothing would ever read a journal whose session is no longer registered.
  for (const orphan of journalsExcept(store, () => namesIn(liveDir(store)).map(sessionOf)))
    rmSync(orphan, { force: true });
  for (const folder of foldersOf(store)) finishRewrites(folder, scrub);
  const files = callFiles(store);
  for (const [done, file] of files.entries()) {
    onProgress(done / files.length);
    try {
      if (needsRewrite(file, scrub)) rewriteLines(file, scrub);
    } catch (error) {
      if (process.platform !== 'win32' || !/^(?:EPERM|EBUSY)$/.test(errorCode(error) ?? '')) throw error;
      throw new UserError(`${file} is open in another program. Close your clients, and run scrub again.`);
    }
  }
}
