/** How a request uses a word that can refer to a server. */
export const STANCES = [
  // "Restart it on staging."
  'for',
  // "Copy it to staging." What is copied may be read anywhere.
  'for_writes',
  // "Staging is slow." The server may be the place or only the topic.
  'named',
  // "Not on prod."
  'against',
  // "Don't delete it on prod."
  'no_writes',
  // "The test users", or "it works on staging".
  'mentioned',
] as const;
export type Stance = (typeof STANCES)[number];

/** What a user's request says about servers. It holds no word but those that can refer to one. */
export interface RequestWords {
  words: Record<string, Stance>;
  /** It asks for more than one server, as "on both" does. */
  several?: boolean;
  /** It asks for a change from the usual, as "on the other account" does, or asks where something is. */
  unusual?: boolean;
}
