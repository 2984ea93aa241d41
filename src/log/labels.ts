import { join } from 'node:path';
import { appendOnce } from './append.ts';

/** A line of `labels.jsonl`. The last line per call and `via` wins. */
export interface LabelFact {
  v: 1;
  ts: string;
  id: string;
  /** `skip` answers a review without judging, and `none` takes a label back. */
  label: 'right' | 'wrong' | 'skip' | 'none';
  meant?: string;
  /** Only `review` draws calls at random, so only its labels enter the estimate. */
  via: 'choice' | 'review';
}

export const labelsFile = (store: string) => join(store, 'labels.jsonl');

export function appendLabel(store: string, label: Omit<LabelFact, 'v' | 'ts'>): void {
  const fact: LabelFact = { v: 1, ts: new Date().toISOString(), ...label };
  appendOnce(labelsFile(store), `${JSON.stringify(fact)}\n`);
}
