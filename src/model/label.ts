import * as v from 'valibot';
import { lineParser, optionalText, type Parsed } from './line-parser.ts';

export const parseLabelFact = lineParser(() => ({
  v: v.optional(v.literal(1)),
  ts: v.string(),
  id: v.pipe(v.string(), v.nonEmpty()),
  /** `skip` answers a review without judging, and `none` takes a label back. */
  label: v.picklist(['right', 'wrong', 'skip', 'none']),
  meant: optionalText,
  /** Only `review` draws calls at random, so only its labels enter the estimate. Absent means `choice`. */
  via: v.optional(v.picklist(['choice', 'review'])),
}));

/** A line of `labels.jsonl`. The last line per call and `via` wins. */
export type LabelFact = Parsed<typeof parseLabelFact>;
