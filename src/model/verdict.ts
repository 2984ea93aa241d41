export const VERDICTS = ['wrong', 'suspect', 'right', 'undecided', 'uncontested'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Evidence {
  kind: string;
  verdict: 'wrong' | 'suspect' | 'right';
  meant_server?: string;
  /** May quote an argument. */
  message: string;
}
