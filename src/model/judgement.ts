import * as v from 'valibot';
import { lineParser, optionalText, type Parsed } from './line-parser.ts';

export const JUDGE_VERDICTS = ['right', 'wrong', 'unsure'] as const;

export const parseJudgement = lineParser(() => ({
  v: v.literal(1),
  /** When the model answered. */
  ts: v.string(),
  id: v.pipe(v.string(), v.nonEmpty()),
  /** Marks the line as a model's opinion, so that no reader takes it for a person's label. */
  by: v.literal('model'),
  /** The name of the program that ran the model. Its arguments may hold a key, so they are left out. */
  program: optionalText,
  verdict: v.picklist(JUDGE_VERDICTS),
  meant: optionalText,
  /** The model's reason, masked. It quotes arguments, so `--args keys` keeps none. */
  why: optionalText,
}));

/** A line of `judgements/`: what the user's model said of one call. The latest line for a call wins. */
export type Judgement = Parsed<typeof parseJudgement>;

export type JudgeAnswer = Pick<Judgement, 'verdict' | 'meant' | 'why'>;

/** One message of the user's, masked. `at` is its place in the transcript, as in a call's `prompt`. */
export interface UserRequest {
  at: string;
  text: string;
}
