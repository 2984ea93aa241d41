import type { JudgeAnswer } from '../../model/judgement.ts';
import type { Index } from '../connection.ts';

const LATEST = `
  SELECT verdict, meant, why FROM observations CROSS JOIN judgements USING (id)
  WHERE call = ? ORDER BY judgements.ts DESC LIMIT 1`;

/** The model's latest answer for a call, under the id of any of its observations. */
export function queryJudgement(index: Index, seq: number): JudgeAnswer | undefined {
  const row = index.get<Pick<JudgeAnswer, 'verdict'> & Record<'meant' | 'why', string | null>>(LATEST, seq);
  return row && { verdict: row.verdict, meant: row.meant ?? undefined, why: row.why ?? undefined };
}
