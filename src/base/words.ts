import { once } from './cache.ts';

/** The lower-case words of a name in any style: `apiKey`, `X-API-Key` and `API_KEY` all end in api, key. */
export const wordsOf = (name: string): string[] =>
  name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\0-\x7f]+/g)?.map((word) => word.toLowerCase()) ?? [];

export type WordSet = Pick<ReadonlySet<string>, 'has' | typeof Symbol.iterator>;

/** It is built on first use, since a hook's short run needs few of the many lists of words. */
export function wordSet(words: string): WordSet {
  const set = once(() => new Set(words.trim().split(/\s+/)));
  return { has: (word) => set().has(word), [Symbol.iterator]: () => set().values() };
}
