// `private/habits.json` is what the guard knows of earlier calls. The index rewrites it after a sync, so that the
// guard needs no SQLite. It holds nothing that the log does not, and may be deleted.
import * as v from 'valibot';
import { replaceFile, tryReadJson } from '../base/files.ts';
import { isResource, type KnownHabits } from '../model/habit.ts';
import { privateFile } from './paths.ts';
import { readArgsMode } from './settings.ts';

export const habitsFile = (store: string) => privateFile(store, 'habits.json');

const fileSchema = () =>
  v.object({
    until: v.optional(v.string()),
    tallies: v.array(
      v.tuple([v.string(), v.array(v.object({ server: v.string(), calls: v.number(), stated: v.number() }))]),
    ),
    servers: v.array(
      v.object({
        name: v.string(),
        client: v.optional(v.string()),
        project: v.optional(v.string()),
        tools: v.array(v.string()),
      }),
    ),
  });

function allowedIn<Value>(store: string, bySubject: [string, Value][]): [string, Value][] {
  return readArgsMode(store) === 'keys' ? bySubject.filter(([subject]) => !isResource(subject)) : bySubject;
}

export function writeHabits(store: string, { tallies, ...rest }: KnownHabits): void {
  replaceFile(habitsFile(store), JSON.stringify({ tallies: allowedIn(store, [...tallies]), ...rest }));
}

/** Undefined where the file is missing or damaged. The guard then has no signs. */
export function readHabits(store: string): KnownHabits | undefined {
  const { success, output } = v.safeParse(fileSchema(), tryReadJson(habitsFile(store)));
  return success ? { ...output, tallies: new Map(allowedIn(store, output.tallies)) } : undefined;
}
