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

/** The calls that were indexed after `mark`, a page at a time. */
export function* callsSince(index: Index, selection: CallSelection, mark: Mark): Generator<IndexedCall[]> {
  const sameBuild = markOf(index).build === mark.build;
  // A call that was shown already is not new when another source reports it.
  const isNew = (call: IndexedCall) => (sameBuild ? call.first_seq > mark.seq : call.ts > mark.ts);
  let page = callsIndexedAfter(index, selection, sameBuild ? mark.seq : 0);
  for (; page.length > 0; page = callsIndexedAfter(index, selection, (page.at(-1) as IndexedCall).seq)) {
    yield page.filter(isNew);
  }
}
