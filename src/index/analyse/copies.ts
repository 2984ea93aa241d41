// `codex exec --json` prints the calls that Codex also writes to its rollout, but with no ids and no times.
// Where the store has both, as when the output was imported first, only the rollout's calls count.
import type { Index } from '../connection.ts';

const ofFormat = (format: string) =>
  `imported AND route IN (SELECT route FROM routes WHERE client_id = 'codex') AND line ->> 'format' = '${format}'`;

// The output is dated by when its file was last written, which is after its rollout began. So whichever of
// the two is new, the output's calls are among those to analyse again.
const COPIES = `
  SELECT seq FROM call_rows WHERE ts >= ? AND ${ofFormat('codex-exec')}
    AND session IN (SELECT session FROM call_rows WHERE ${ofFormat('codex')})`;

export function dropCopies(index: Index, staleSince: string): void {
  for (const { seq } of index.all<{ seq: number }>(COPIES, staleSince)) {
    for (const table of ['call_rows', 'verdicts', 'unjudged'])
      index.run(`DELETE FROM ${table} WHERE seq = ?`, seq);
  }
}
