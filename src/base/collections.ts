export type Group<T> = [T, ...T[]];

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, Group<T>> {
  const groups = new Map<Key, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const distinct = <T>(items: T[]) => [...new Set(items)];

export const sumOf = <T>(items: readonly T[], figure: (item: T) => number) =>
  items.reduce((sum, item) => sum + figure(item), 0);
