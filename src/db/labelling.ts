import { hash } from 'node:crypto';
import { appendLabel, type LabelFact } from '../log/labels.ts';
import { listOf } from '../record/wording.ts';
import { UserError } from '../user-error.ts';
import type { Connection } from './connection.ts';
import { recordIn } from './judged-calls.ts';
import type { Stores } from './stores.ts';
import { findCall } from './story.ts';

/** Checks a label and appends it to the reader's own store. The next read revises the verdict. */
export function labelCall(index: Connection, stores: Stores, given: Omit<LabelFact, 'v' | 'ts'>): void {
  const call = findCall(index, given.id);
  const { id, server_name } = recordIn(call);
  const { meant, label } = given;
  if (meant !== undefined && label !== 'wrong') throw new UserError('--meant goes with `wrong` only.');
  if (meant === server_name)
    throw new UserError(`${id} did go to ${meant}. Label it right, or name the server it was meant for.`);
  if (meant === '')
    throw new UserError(`--meant needs a server's name, such as ${listOf(call.judged.rivals) || 'github'}.`);
  appendLabel(stores.home, { ...given, id });
}

/**
 * The contested calls that a review has yet to show. Ordering by a hash of the id is a random draw that
 * comes out the same every time, so a review resumes where it stopped. When one sample of `size` has been
 * answered, the next begins.
 */
export function reviewSample(index: Connection, size: number): { ids: string[]; answered: number } {
  index.db.function('draw', { deterministic: true }, (id) => hash('sha256', String(id)));
  const answers =
    "SELECT seq FROM labels CROSS JOIN call_rows USING (id) WHERE via = 'review' AND label != 'none'";
  const drawn = index.all<{ id: string; answered: number }>(
    `WITH answers AS (${answers})
     SELECT id, seq IN answers OR coalesce(partner, 0) IN answers AS answered
     FROM verdicts CROSS JOIN call_rows USING (seq) ORDER BY draw(id) LIMIT ? + (SELECT count(*) FROM answers)`,
    size,
  );
  const start =
    Math.floor(
      Math.max(
        0,
        drawn.findIndex(({ answered }) => !answered),
      ) / size,
    ) * size;
  const sample = drawn.slice(start, start + size);
  const ids = sample.filter(({ answered }) => !answered).map(({ id }) => id);
  return { ids, answered: sample.length - ids.length };
}
