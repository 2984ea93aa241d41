// Finds and rewrites the store's files that hold more of a call's arguments than today's rules keep.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Cache } from '../base/cache.ts';
import { errorCode, UserError } from '../base/errors.ts';
import { stringifyExact, tryParseExact } from '../base/exact-json.ts';
import { asString, isObject } from '../base/json.ts';
import type { Privacy } from '../model/args.ts';
import type { CallRecord } from '../model/call.ts';
import type { Tool } from '../model/catalog.ts';
import { toLine } from '../model/line.ts';
import { maskText } from '../model/privacy/mask.ts';
import { scrubRecord } from '../model/privacy/scrub.ts';
import { loadCatalog } from './catalogs.ts';
import { habitsFile } from './habits-file.ts';
import { keyedHash } from './hash-key.ts';
import { scrubJudgementLine } from './judgements.ts';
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
import { readArgsMode } from './settings.ts';
import { witnessDir, witnessFile } from './witnesses.ts';

const ARGUMENTS = '"args_summary"';
const RECORD_START = '{"v":1,"ts":';
const USUAL_LINE_LENGTH = 4096;

/** Also accepts a journal's line, which has a call's arguments but no server or outcome yet. */
function parseCall(line: string): CallRecord | undefined {
  const call = tryParseExact(line.trim());
  const isCall = isObject(call) && isObject(call.args_summary) && typeof call.tool_name === 'string';
  return isCall ? (call as unknown as CallRecord) : undefined;
}

/** The values in a half-written line cannot be told apart, so everything from its arguments on is removed. */
function scrubUnreadable(line: string): string {
  const at = line.indexOf(ARGUMENTS);
  return maskText(at === -1 ? line : line.slice(0, at));
}

function lineScrubber(store: string, privacyOf: (server: string) => Privacy): LineChange {
  const catalogs = new Cache<Map<string, Tool>>(200);
  const toolOf = ({ catalog_hash, tool_name }: CallRecord) => {
    const hash = asString(catalog_hash) ?? '';
    const read = () => new Map(loadCatalog(store, hash)?.map((tool) => [tool.name, tool]));
    return catalogs.get(hash, read).get(tool_name);
  };
  const scrubCall = (line: string, call: CallRecord) => {
    const scrubbed = scrubRecord(call, privacyOf(call.server_name), toolOf(call));
    if (scrubbed === call) return line;
    // A longer line was written by hand, and its other fields are not ours to cut.
    return line.length < USUAL_LINE_LENGTH ? toLine(scrubbed) : stringifyExact(scrubbed);
  };
  return (line) => {
    const call = parseCall(line);
    if (call) return scrubCall(line, call);
    // A whole record can follow a torn one on the same line, and the index reads it.
    const start = line.lastIndexOf(RECORD_START);
    const joined = start > 0 && !/^\s*(?:#|\/\/)/.test(line) && parseCall(line.slice(start));
    if (!joined) return scrubUnreadable(line);
    return scrubUnreadable(line.slice(0, start)) + scrubCall(line.slice(start), joined);
  };
}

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
const foldersOf = (store: string) => [
  ...['calls', 'imported', 'judgements'].map((name) => join(store, name)),
  witnessDir(store),
];

/** Oldest first, since older lines were written under older rules. */
function logFiles(store: string): string[] {
  const kinds = ['calls', 'imported'] as const;
  const daily = [...kinds, 'judgements' as const].flatMap((kind) => dailyFiles(store, kind));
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

/** Returns a function that gives the scrubber for the lines of a folder. */
function loadScrubbers(store: string, secrets: ServerSecrets, hash: (text: string) => string) {
  const args = readArgsMode(store);
  const scrubCall = lineScrubber(store, (server) => ({ hash, args, secrets: secrets.get(server) ?? [] }));
  const privacy = { args, secrets: [...secrets.values()].flat() };
  return (folder: string): LineChange =>
    basename(folder) === 'judgements' ? (line) => scrubJudgementLine(line, privacy) : scrubCall;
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
  const scrubberFor = loadScrubbers(store, secrets, () => '');
  const unfinished = foldersOf(store).some((folder) => unfinishedRewrites(folder).length > 0);
  const plan = { lines: 0, files: 0, unfinished, complete: true };
  let read = 0;
  const files = [...journalsExcept(store, () => runningSessions(store)), ...logFiles(store)];
  for (const [done, file] of files.entries()) {
    onProgress?.(done / files.length);
    const before = plan.lines;
    const scrub = scrubberFor(dirname(file));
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
  const scrubberFor = loadScrubbers(store, secrets, keyedHash(store));
  rmSync(habitsFile(store), { force: true });
  recoverDeadSessions(store);
  // Nothing would ever read a journal whose session is no longer registered.
  for (const orphan of journalsExcept(store, () => namesIn(liveDir(store)).map(sessionOf)))
    rmSync(orphan, { force: true });
  for (const folder of foldersOf(store)) finishRewrites(folder, scrubberFor(folder));
  const files = logFiles(store);
  for (const [done, file] of files.entries()) {
    onProgress(done / files.length);
    const scrub = scrubberFor(dirname(file));
    try {
      if (needsRewrite(file, scrub)) rewriteLines(file, scrub);
    } catch (error) {
      if (process.platform !== 'win32' || !/^(?:EPERM|EBUSY)$/.test(errorCode(error) ?? '')) throw error;
      throw new UserError(`${file} is open in another program. Close your clients, and run scrub again.`);
    }
  }
}
