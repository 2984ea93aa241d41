import { hash } from 'node:crypto';
import { UserError } from '../base/errors.ts';
import { listOf } from '../base/wording.ts';
import type { Index } from '../index/connection.ts';
import type { Stores } from '../index/stores.ts';
import type { Filters } from '../model/filters.ts';
import type { LabelFact } from '../model/label.ts';
import {
  allCalls,
  type CallSelection,
  callsAfter,
  HAS_OPEN_ANOMALY,
  needsAttention,
  recordIn,
} from './calls.ts';
import { findCall } from './explain.ts';

const MAX_NAME_LENGTH = 200;

export type NewLabel = Omit<LabelFact, 'v' | 'ts'>;

/** Checks a label, and returns it with the retractions that must be stored beside it. */
export function labelsToStore(index: Index, stores: Stores, given: NewLabel): NewLabel[] {
  const call = findCall(index, stores, given.id);
  const { id, server_name } = recordIn(call);
  const { meant, label } = given;
  if (meant !== undefined && label !== 'wrong') throw new UserError('--meant goes with `wrong` only.');
  if (meant === server_name)
    throw new UserError(`${id} did go to ${meant}. Label it right, or name the server it was meant for.`);
  if (meant === '')
    throw new UserError(
      `--meant needs a server's name, such as ${listOf(call.analysis.rivals) || 'github'}.`,
    );
  if (meant && meant.length > MAX_NAME_LENGTH)
    throw new UserError(`--meant takes a server's name, of at most ${MAX_NAME_LENGTH} characters.`);
  const standing = index.all<Pick<LabelFact, 'id' | 'via' | 'label'>>(
    "SELECT id, via, label FROM observations JOIN labels USING (id) WHERE call = ? AND label != 'none'",
    call.seq,
  );
  // `label ID none` takes back an answer from a review too, while an undo in a review leaves other labels alone.
  const clearsAll = label === 'none' && given.via === 'choice';
  // The call may have been labelled under its transcript's id, before the two were joined.
  const replaced = standing.filter((old) =>
    old.via === given.via ? old.id !== id : clearsAll && old.label !== 'skip',
  );
  return [{ ...given, id }, ...replaced.map((old): NewLabel => ({ ...old, label: 'none' }))];
}

/** The ids of the calls that still need attention, among those `given` or else among all that match. */
export function queryDismissible(index: Index, stores: Stores, given: string[], filters: Filters): string[] {
  const seqs = JSON.stringify(given.map((id) => findCall(index, stores, id).seq));
  const chosen = given.length > 0 ? 'c.seq IN (SELECT value FROM json_each(:seqs))' : 'true';
  const where = {
    sql: `${chosen} AND (${needsAttention(true)} OR ${HAS_OPEN_ANOMALY})`,
    parameters: { seqs },
  };
  return Array.from(allCalls(index, { ...filters, where }), (call) => recordIn(call).id);
}

/** The id of the first selected call that still needs attention. */
export function findOpenCall(index: Index, selection: CallSelection): string | undefined {
  const [call] = callsAfter(index, { ...selection, where: { sql: needsAttention(false) } }, undefined, 1);
  return call && recordIn(call).id;
}

/** Reviews take calls in the order of this number from 0 to 1, which is random but the same on every run. */
export const drawPosition = (id: string) =>
  (Number.parseInt(hash('sha256', id).slice(0, 12), 16) + 1) / 2 ** 48;

/**
 * The sample under review, with its answered calls first. The draw never changes, so a review resumes where
 * it stopped. When one sample of `size` has been answered, the next begins.
 */
export function reviewSample(index: Index, size: number): { ids: string[]; answered: number } {
  index.db.function('draw', { deterministic: true }, (id) => drawPosition(String(id)));
  const drawn = index.all<{ id: string; answered: number }>(
    `WITH answers AS (SELECT call FROM labels CROSS JOIN observations USING (id) WHERE via = 'review' AND label != 'none')
     SELECT id, seq IN answers AS answered
     FROM verdicts CROSS JOIN call_rows USING (seq) WHERE NOT pruned ORDER BY draw(id) LIMIT ? + (SELECT count(*) FROM answers)`,
    size,
  );
  const next = drawn.findIndex(({ answered }) => !answered);
  const start = next === -1 ? 0 : next - (next % size);
  const sample = drawn.slice(start, start + size).sort((a, b) => b.answered - a.answered);
  return { ids: sample.map(({ id }) => id), answered: sample.filter(({ answered }) => answered).length };
}
