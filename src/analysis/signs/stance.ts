// Tells from the words around a server's name what a request wants of that server. It knows only English.
import { wordSet } from '../../base/words.ts';
import type { Stance } from '../../model/request-words.ts';
import { isReadingVerb, isWritingVerb } from '../../model/writes.ts';

const ARTICLES = wordSet('the my our your their');
const PREPOSITIONS = wordSet('on in to into onto from against at via use using');
const PLACES = wordSet(`
  account server instance environment env mode database db cluster workspace org project site tenant repo
  calendar inbox mail email drive one`);
const NEGATIONS =
  /\b(?:not|never|except|avoid|skip|without|instead|rather than|(?:stay|keep|hands) (?:off|out|away))$/;
const AFTER_NEGATION = wordSet('of for touch touching');
const COMPARISONS = /\b(?:like|as|than|match|matches|matching|mirror|mirrors)$/;
/** "It is not on prod" reports a state, where "not on prod" gives an order. */
const MISSING_THERE = /(?:\b(?:is|are|was|were|its|still)|'s|'re) not$/;
/** A clause with one of these tells what has happened or will, and the order is in another. */
const BACKGROUND = wordSet('works worked passes passed fine tested verified already because before until');

/** The words of a clause before and after a name. */
export interface Context {
  before: string[];
  after: string[];
}

function isPlace({ before, after: [next] }: Context): boolean {
  const hasArticle = ARTICLES.has(before.at(-1) ?? '');
  const word = before.at(hasArticle ? -2 : -1) ?? '';
  // "To" also comes before a verb, as in "to test it", and then the clause goes on.
  const followsPreposition = PREPOSITIONS.has(word) && (word !== 'to' || hasArticle || next === undefined);
  return followsPreposition || PLACES.has(next ?? '');
}

function forbidsWrites(before: string[]): boolean {
  const verb = /\b(?:never|do not) (\w+)/.exec(before.join(' '))?.[1];
  return verb !== undefined && (verb === 'do' || isWritingVerb(verb));
}

/** `isClear` says that the name has no everyday sense, so that it refers to the server wherever it stands. */
export function findStance(context: Context, isClear: boolean): Stance {
  const { before, after } = context;
  if (!isClear && !isPlace(context)) return 'mentioned';
  const leadsToName = (word: string) =>
    ARTICLES.has(word) || PREPOSITIONS.has(word) || AFTER_NEGATION.has(word);
  const lead = before.slice(0, before.findLastIndex((word) => !leadsToName(word)) + 1).join(' ');
  if (MISSING_THERE.test(lead)) return 'mentioned';
  // "In staging but not in prod" may be a question about both, and so forbids no read.
  if (lead === 'but not') return 'no_writes';
  if (NEGATIONS.test(lead) || (lead.endsWith('leave') && after[0] === 'alone')) return 'against';
  if (forbidsWrites(before)) return 'no_writes';
  const isBackground = before.some((word) => BACKGROUND.has(word)) || BACKGROUND.has(after.at(-1) ?? '');
  if (isBackground || COMPARISONS.test(lead)) return 'mentioned';
  // The object of an order is its place too, as in "restart staging" and "check the prod logs".
  const word = before.findLast((one) => !ARTICLES.has(one)) ?? '';
  return isPlace(context) || word === 'to' || isReadingVerb(word) || isWritingVerb(word) ? 'for' : 'named';
}
