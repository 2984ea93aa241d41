import { MIN_TIME } from '../base/times.ts';
import type { Index } from '../index/connection.ts';
import { type CallSelection, callsIndexedAfter, type IndexedCall } from './calls.ts';

/** How far a follower has read. */
export interface Mark {
  /** Tells one build of the index from another. */
  build: string;
  seq: number;
  /** The latest call's time, which is all there is to go by after a rebuild. */
  ts: string;
}

export const markOf = (index: Index): Mark => ({
  build: index.meta<string>('build') as string,
  seq: index.value<number>('SELECT max(seq) FROM observations') ?? 0,
  ts: index.value<string>('SELECT max(ts) FROM call_rows') ?? MIN_TIME,
});

// A hook's call that has had no end for this long was probably declined.
const RUNNING_MS = 600_000;

const RUNNING = `
  SELECT first_seq FROM call_rows
  WHERE ts > ? AND outcome = 'unanswered' AND origin = 'transcript' AND instr(sources, 'hook')`;

/** A follower shows each call once, so it waits for the end of a call that a hook has logged at its start. */
export interface FollowerMark extends Mark {
  /** The `first_seq` of each call that it is waiting for. */
  running: Set<number>;
}

export const queryFollowerMark = (index: Index): FollowerMark => ({
  ...markOf(index),
  running: new Set(index.column<number>(RUNNING, new Date(Date.now() - RUNNING_MS).toISOString())),
});

/** The calls that were indexed or have ended between two marks, a page at a time. */
export function* callsBetween(
  index: Index,
  selection: CallSelection,
  from: FollowerMark,
  to: FollowerMark,
): Generator<IndexedCall[]> {
  const sameBuild = from.build === to.build;
  // A call that was shown already is not new when another source reports it.
  const isNew = ({ first_seq, ts }: IndexedCall) =>
    (sameBuild ? first_seq > from.seq || from.running.has(first_seq) : ts > from.ts) &&
    !to.running.has(first_seq);
  const ended = [...from.running].filter((seq) => !to.running.has(seq));
  const start = ended.reduce((least, seq) => Math.min(least, seq - 1), from.seq);
  let page = callsIndexedAfter(index, selection, sameBuild ? start : 0);
  for (; page.length > 0; page = callsIndexedAfter(index, selection, (page.at(-1) as IndexedCall).seq)) {
    yield page.filter(isNew);
  }
}
