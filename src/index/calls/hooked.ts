// Matches what is left of the conversations that both a hook and a transcript saw.
import { matchInConversation } from '../../analysis/matching/in-conversation.ts';
import type { Index } from '../connection.ts';
import type { Matches } from './matches.ts';
import { queryObservations } from './observations.ts';

const CHANGED_CONVERSATIONS = `
  SELECT DISTINCT session FROM changed_observations CROSS JOIN observations changed USING (seq)
  WHERE source != 'wire' AND EXISTS (SELECT 1 FROM observations WHERE source = 'hook' AND session = changed.session)`;

// The formats are those of the transcripts that can lack a time or the arguments.
const UNPLACED = `format IN ('cursor', 'codex') AND session = ? AND coalesce(matched_by, 'order') = 'order'
  AND (ts_inferred OR (args_hash IS NULL AND outcome = 'rejected')) ORDER BY ts, seq`;

const WITHOUT_TRANSCRIPT = `source = 'hook' AND session = ? AND instr(coalesce(call_sources, ''), 'transcript') = 0
  ORDER BY ts, seq`;

export function joinInHookedConversations(index: Index, matches: Matches): void {
  for (const session of index.column<string>(CHANGED_CONVERSATIONS)) {
    const transcripts = queryObservations(index, UNPLACED, session);
    if (transcripts.length === 0) continue;
    for (const { seq } of transcripts) matches.remove(seq);
    const hooks = queryObservations(index, WITHOUT_TRANSCRIPT, session);
    for (const [transcript, hook] of matchInConversation(transcripts, hooks))
      matches.add(transcript, hook, 'order');
  }
}
