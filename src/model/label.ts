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
