import { hash } from 'node:crypto';
import { type Estimate, estimateRate } from '../analysis/statistics.ts';
import { UserError } from '../base/errors.ts';
import { MIN_TIME } from '../base/times.ts';
import { listOf } from '../base/wording.ts';
import type { Index } from '../index/connection.ts';
import { matchesFilters, parametersOf } from '../index/filters.ts';
import type { Filters } from '../model/filters.ts';
import type { LabelFact } from '../model/label.ts';
import { recordIn } from './calls.ts';
import { findCall } from './explain.ts';

const MAX_NAME_LENGTH = 200;

export type NewLabel = Omit<LabelFact, 'v' | 'ts'>;

/** Checks a label, and returns it with the retractions that must be stored beside it. */
export function labelsToStore(index: Index, given: NewLabel): NewLabel[] {
  const call = findCall(index, given.id);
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

export const isKnownServer = (index: Index, name: string) =>
  index.value('SELECT 1 FROM connection_rows WHERE server_name = ?', name) === 1;

/** Reviews take calls in the order of this number from 0 to 1, which is random but the same on every run. */
const drawPosition = (id: string) => (Number.parseInt(hash('sha256', id).slice(0, 12), 16) + 1) / 2 ** 48;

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

interface Answer {
  id: string;
  label: string;
  given: string;
  made: string;
  counts: number;
}

/**
 * The share of wrong calls that reviews have found. A call made before an early review had more chances to be
 * drawn than a later one, so each answer is weighted by one over the furthest draw since its call was made.
 */
export function reviewEstimate(index: Index, filters: Filters): Estimate | null {
  const answers = index.all<Answer>(
    `SELECT id, label, given, min(given, ts) AS made,
       label != 'skip' AND NOT pruned AND ${matchesFilters()}
         AND EXISTS (SELECT 1 FROM verdicts v WHERE v.seq = call) AS counts
     FROM (SELECT id AS reviewed, label, ts AS given FROM labels WHERE via = 'review' AND label != 'none')
     CROSS JOIN observations ON id = reviewed CROSS JOIN call_targets USING (target) ORDER BY made DESC`,
    parametersOf(filters),
  );
  const inOrderGiven = answers.toSorted((a, b) => Date.parse(a.given) - Date.parse(b.given));
  const sums = { sample: 0, weight: 0, squares: 0, wrong: 0 };
  let furthest = 0;
  let unit = 0;
  for (const { label, made, counts } of answers) {
    while ((inOrderGiven.at(-1)?.given ?? MIN_TIME) >= made)
      furthest = Math.max(furthest, drawPosition((inOrderGiven.pop() as Answer).id));
    if (!counts) continue;
    unit ||= furthest;
    const weight = unit / furthest;
    sums.sample++;
    sums.weight += weight;
    sums.squares += weight ** 2;
    sums.wrong += label === 'wrong' ? weight : 0;
  }
  const { sample, weight, squares, wrong } = sums;
  return estimateRate(wrong * (sample / weight), sample, weight ** 2 / squares);
}
