// Finds the name that a user probably meant to type.

// Comparing two names takes time in the product of their lengths, and nobody types one this long.
const MAX_LENGTH = 200;

/** How many letters must be added, removed, replaced or swapped to turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number) => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const replaced = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const isSwap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row.push(
        Math.min(replaced, at(i - 1, j) + 1, at(i, j - 1) + 1, isSwap ? at(i - 2, j - 2) + 1 : replaced),
      );
    }
  }
  return at(a.length, b.length);
}

/** The known name that is a few slips away from `typed` or, failing that, the nearest one that contains it. */
export function closestName(typed: string, known: Iterable<string>): string | undefined {
  if (typed.length > MAX_LENGTH) return undefined;
  const wanted = typed.toLowerCase();
  const near = [...known]
    .filter((name) => name.length <= MAX_LENGTH)
    .map((name) => ({ name, distance: editDistance(wanted, name.toLowerCase()) }))
    .filter(
      ({ name, distance }) =>
        distance <= wanted.length / 3 || (wanted.length > 2 && name.toLowerCase().includes(wanted)),
    );
  return near.sort((a, b) => a.distance - b.distance)[0]?.name;
}

/** " Did you mean github?", to follow a sentence, or nothing if no known name is close. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const name = closestName(typed, known);
  return name === undefined ? '' : ` Did you mean ${name}?`;
}
