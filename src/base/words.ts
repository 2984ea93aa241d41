/** The lower-case words of a name in any style: `apiKey`, `X-API-Key` and `API_KEY` all end in api, key. */
export const wordsOf = (name: string): string[] =>
  name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\0-\x7f]+/g)?.map((word) => word.toLowerCase()) ?? [];

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
