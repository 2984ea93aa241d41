export const VERDICTS = ['wrong', 'suspect', 'right', 'undecided', 'uncontested'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The call went, or likely went, to the wrong server. */
export const isFlagged = (verdict: string) => verdict === 'wrong' || verdict === 'suspect';

export interface Evidence {
  kind: string;
  verdict: 'wrong' | 'suspect' | 'right';
  meant_server?: string;
  /** May quote an argument. */
  message: string;
}
