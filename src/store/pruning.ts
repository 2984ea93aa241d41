// Removes whole days from the store, less what the calls that stay still need.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { replaceFile } from '../base/files.ts';
import { asObject, tryParseJson } from '../base/json.ts';
import { readFileLines } from '../base/lines.ts';
import { habitsFile } from './habits-file.ts';
import { advanceHorizon } from './horizon.ts';
import { registeredSessions } from './live.ts';
import { type DailyFolder, dailyFiles } from './paths.ts';
import { type Witnesses, writeWitnesses } from './witnesses.ts';

// Named to sort before every day, so that it is read first.
const CARRIED_OVER = '0-carried-over.jsonl';

export interface Pruning {
  /** The first UTC day that stays. */
  day: string;
  files: string[];
  calls: number;
  bytes: number;
  firstDay?: string;
  lastDay?: string;
}

const dayOf = (file: string) => /^(\d{4}-\d\d-\d\d)\.jsonl$/.exec(basename(file))?.[1];

function* linesOf(files: string[]): Generator<string> {
  for (const file of files) for (const { text } of readFileLines(file)) if (text) yield text;
}

const sessionIn = (line: string) => asObject(tryParseJson(line.trim())).session;

export const horizonOf = (day: string) => `${day}T00:00:00.000Z`;

/** A file that is not named for a day was put there by the user, and is left alone. */
const oldFiles = (store: string, folder: DailyFolder, day: string) =>
  dailyFiles(store, folder).filter((file) => (dayOf(file) ?? day) < day);

/** A hook writes several lines with one id, all to the same file. */
function countCalls(file: string): number {
  const hookIds = new Set<unknown>();
  let others = 0;
  for (const line of linesOf([file])) {
    const { source, id } = asObject(line.includes('"hook"') && tryParseJson(line.trim()));
    if (source === 'hook') hookIds.add(id);
    else others++;
  }
  return others + hookIds.size;
}

export function planPruning(store: string, day: string): Pruning {
  const callFiles = [...oldFiles(store, 'calls', day), ...oldFiles(store, 'imported', day)];
  const files = [...callFiles, ...oldFiles(store, 'sessions', day), ...oldFiles(store, 'judgements', day)];
  const calls = callFiles.reduce((sum, file) => sum + countCalls(file), 0);
  const days = files.map(dayOf).sort();
  const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
  return { day, files, calls, bytes, firstDay: days[0], lastDay: days.at(-1) };
}

/** A session that began before the horizon and went on after it still explains the calls that stay. */
function carryOverSessions(store: string, { day, files }: Pruning, witnesses: Witnesses): void {
  const carried = join(store, 'sessions', CARRIED_OVER);
  const staying = (['calls', 'imported', 'sessions'] as const)
    .flatMap((folder) => dailyFiles(store, folder))
    .filter((file) => !files.includes(file) && file !== carried);
  const live = registeredSessions(store).map(({ session }) => session.session);
  const needed = new Set<unknown>([...live, ...witnesses.sessions]);
  for (const line of linesOf(staying)) needed.add(sessionIn(line));
  needed.delete(undefined);
  const old = [carried, ...oldFiles(store, 'sessions', day)].filter(existsSync);
  const kept = new Set<string>();
  for (const line of linesOf(old)) if (needed.has(sessionIn(line))) kept.add(`${line}\n`);
  if (kept.size > 0) replaceFile(carried, [...kept].join(''));
  else rmSync(carried, { force: true });
}

/** Each step is whole or not done, and running it again finishes the rest. */
export function applyPruning(store: string, plan: Pruning, witnesses: Witnesses): void {
  advanceHorizon(store, horizonOf(plan.day));
  rmSync(habitsFile(store), { force: true });
  writeWitnesses(store, witnesses);
  carryOverSessions(store, plan, witnesses);
  for (const file of plan.files) rmSync(file, { force: true });
}
