/**
 * How a request uses a word: as the place to go ("on staging"), as the place for something that may be read elsewhere
 * ("copy it to staging"), as a place to keep out of ("not prod"), as one where nothing may be changed ("don't delete
 * it on prod"), or in passing ("the test users").
 */
export const STANCES = ['for', 'for_writes', 'against', 'no_writes', 'mentioned'] as const;
export type Stance = (typeof STANCES)[number];

/** What a user's request says about servers. It holds no word but those that can refer to one. */
export interface RequestWords {
  words: Record<string, Stance>;
  /** It asks for more than one server, as "on both" does. */
  several?: boolean;
  /** It asks for a change from the usual, as "on the other account" does. */
  unusual?: boolean;
}
