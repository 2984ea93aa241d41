// The words by which people refer to a server: those of its name, their usual spellings, and the user's other names.
import { memoizeByName } from '../../base/cache.ts';
import { wordSet } from '../../base/words.ts';
import type { ServerNotes } from '../../model/server-notes.ts';

/** Each line is one meaning. Its first word stands for the others. */
const SPELLINGS = [
  'production prod prd live real produktion produccion producao produzione productie',
  'staging stg stage preprod preproduction preview',
  'development dev',
  'test testing tst qa uat',
  'sandbox sbx',
  'local locally localhost',
  'work company corp corporate business office',
  'personal private home',
].map((line) => line.split(' '));

const MEANINGS = new Map(SPELLINGS.flatMap((words) => words.map((word) => [word, words[0] as string])));

/** A server on one side of a pair is not on the other, whatever its rivals are called. */
const OPPOSITES = [
  [wordSet('production'), wordSet('staging development test sandbox local')],
  [wordSet('work'), wordSet('personal')],
] as const;

/** These also have everyday senses, as in "it does not work" and "a live band". */
const EVERYDAY = wordSet(`
  live real stage preview development test testing qa sandbox local work company corp corporate business office personal
  private home`);

/** Clients, connectors and packages add these to a name, and they say nothing of which server it is. */
const FILLER = wordSet('mcp server claude ai plugin connector my the');

const WORD = /\p{Lu}?[\p{Ll}\d]+|[\p{Lu}\d]+(?!\p{Ll})|\p{Lo}+/gu;

/** Lower case, without accents. */
export const fold = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

export const meaningOf = (word: string) => MEANINGS.get(word) ?? word;

/** Whether the word is one of the usual ones for an environment or an account. */
export const isUsualWord = (word: string) => MEANINGS.has(word);

/** Whether the word can hardly mean anything but an environment, wherever it stands. */
export const isUnmistakable = (word: string) => MEANINGS.has(word) && !EVERYDAY.has(word);

export const areOpposites = (a: string, b: string) =>
  OPPOSITES.some(([one, other]) => (one.has(a) && other.has(b)) || (one.has(b) && other.has(a)));

/** The words of a name as it spells them. `GitHub` is one word to a user, so a capital splits only a usual word off. */
export const splitName = memoizeByName((name) => {
  const words = name
    .normalize()
    .split(/[^\p{L}\d]+/u)
    .flatMap((part) => {
      const pieces = part.match(WORD)?.map(fold) ?? [];
      return pieces.some(isUsualWord) ? pieces : [fold(part)];
    })
    .filter((word) => word !== '');
  // Without its filler, `server-a` would be named by every "a".
  const telling = words.filter((word) => !FILLER.has(word));
  return telling.some((word) => word.length > 1) ? telling : words;
});

/** A name of several words counts only as a whole, so it is one term. */
export const toTerm = (name: string) => splitName(name).map(meaningOf).join(' ');

/** Every term that refers to a server. */
export const termsOf = (server: string, notes: ServerNotes): string[] => [
  ...splitName(server).map(meaningOf),
  ...(notes.get(server)?.names.map(toTerm) ?? []),
];

/** Whether two names suggest one server set up twice: `db-stg` and `db-prod` do, and `db-stg` and `slack-stg` do not. */
export function areNamedAlike(a: string, b: string): boolean {
  const [one = [], other = []] = [a, b].map((name) => name.split(/(?<=\D)(?=\d)/).flatMap(splitName));
  const isOnlyAPlace = (words: string[]) => words.every(isUsualWord);
  if (isOnlyAPlace(one) || isOnlyAPlace(other)) return one.some(isUsualWord) && other.some(isUsualWord);
  return one.some((word) => !isUsualWord(word) && !/^\d+$/.test(word) && other.includes(word));
}

export const isProduction = (server: string) => splitName(server).map(meaningOf).includes('production');
