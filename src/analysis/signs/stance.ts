// Tells from the words around a server's name what a request wants of that server. It knows only English, apart from
// the word for "not". When in doubt it answers `mentioned`, which is no sign against any call.
import { wordSet } from '../../base/words.ts';
import type { Stance } from '../../model/request-words.ts';
import { isReadingVerb, isUndoingTool, isWritingVerb } from '../../model/writes.ts';

const ARTICLES = wordSet('the my our your their');
const PREPOSITIONS = wordSet('on in to into onto from against at via use using');
const DETERMINERS = wordSet('a an this that same');
const MAILBOXES = wordSet('inbox mail email address');
const PLACES = wordSet(`
  account server instance environment env mode database db cluster workspace org project site tenant repo
  calendar drive`);
const NEGATIONS =
  /\b(?:not|never|except|avoid|skip|without|instead|rather than|(?:stay|keep|hands) (?:off|out|away))$/;
const AFTER_NEGATION = wordSet('of for touch touching');
const ANY_NEGATION =
  /n't\b|\b(?:(?:did|does|is|was|has|have|ca|wo)nt|not|no|never|nothing|cannot|nicht|pas|nao|non|niet|inte|ikke|nie)\b/;
/** After one of these a name is what the request speaks of, as in "make it like staging". */
const TOPICS = /\b(?:like|as|than|match|matches|matching|mirror|mirrors|about)$/;
/** "It is not on prod" reports a state, where "not on prod" gives an order. */
const MISSING_THERE = /(?:\b(?:is|are|was|were|its|still)|'s|'re) not$/;
/** A clause with one of these tells what has happened, will happen or is to be said. The order is in another. */
const BACKGROUND = wordSet(`
  works worked passes passed fine good done tested verified already because before until will later
  say says saying titled`);
/** "Tell Kim I am at work" and "it ran on staging" are statements, while "do we have it on prod" is a question. */
const STATEMENT =
  /(?<!\b(?:do|did|can|could|shall|should|am|are|have) )\b(?:i|we|he|she|they)[ ']|^(?:if|once|someone|(?:it|this|that) (?!one|time|[io]n\b|to\b))\b/;
const STATES = wordSet('is are was were has had');
/** A statement with one of these is an order all the same, as in "I want it on staging". */
const WISH = /\b(?:want|need|mean|meant|said|should|must|belongs|goes)\b|'d like\b/;

/** The words of a clause before and after a name. */
export interface Context {
  before: string[];
  after: string[];
}

/** The word before a name and its article. */
const leadingWord = (before: string[]) => before.findLast((word) => !ARTICLES.has(word)) ?? '';

const isPlaceNoun = (word = '') => PLACES.has(word) || MAILBOXES.has(word);

function isPlace({ before, after: [next] }: Context): boolean {
  // "To" also comes before a verb, as in "to test it", and then the clause goes on.
  const mayBeVerb = before.at(-1) === 'to' && next !== undefined;
  return (PREPOSITIONS.has(leadingWord(before)) && !mayBeVerb) || isPlaceNoun(next);
}

function forbidsWrites(before: string[]): boolean {
  const verb = /\b(?:never|do not) (\w+)/.exec(before.join(' '))?.[1];
  return verb !== undefined && (verb === 'do' || isWritingVerb(verb));
}

function isBackground({ before, after }: Context): boolean {
  const text = before.join(' ');
  const isStatement = STATEMENT.test(text) && !WISH.test(text);
  return isStatement || ANY_NEGATION.test(text) || [...before, ...after.slice(-1)].some(BACKGROUND.has);
}

/** In "staging is down", "staging passed" and "it's a prod dump" the name is described, and nothing is sent there. */
function isDescribed({ before, after }: Context): boolean {
  const isSubject = before.length === 0 && /[^e]ed$/.test(after[0] ?? '');
  return isSubject || after.some(STATES.has) || /^(?:it'?s|that'?s)$/.test(before[0] ?? '');
}

/** "Seed it from prod" names a source, and "send it to my work address" a recipient. The call is made elsewhere. */
function isOtherEnd({ before, after: [next = ''] }: Context): boolean {
  const word = leadingWord(before);
  if (word !== 'from') return word === 'to' && MAILBOXES.has(next);
  // "From prod to staging" names both ends, and the job may need a call to each.
  if (next === 'to' || next === 'into') return false;
  const isSender = next === 'account' || MAILBOXES.has(next);
  return !isSender && !before.some((verb) => isReadingVerb(verb) || isUndoingTool(verb));
}

/** `isClear` says that the name has no everyday sense, so that it refers to the server wherever it stands. */
export function findStance(context: Context, isClear: boolean): Stance {
  const { before, after } = context;
  if (!isClear && !isPlace(context) && after[0] !== 'one' && after[0] !== 'alone') return 'mentioned';
  const leadsToName = (word: string) =>
    ARTICLES.has(word) || PREPOSITIONS.has(word) || AFTER_NEGATION.has(word);
  const lead = before.slice(0, before.findLastIndex((word) => !leadsToName(word)) + 1).join(' ');
  if (MISSING_THERE.test(lead)) return 'mentioned';
  // "In staging but not in prod" may be a question about both, and so forbids no read.
  if (lead === 'but not') return 'no_writes';
  if (NEGATIONS.test(lead) || (lead.endsWith('leave') && after[0] === 'alone')) return 'against';
  if (forbidsWrites(before)) return 'no_writes';
  if (isBackground(context) || isOtherEnd(context) || TOPICS.test(lead)) return 'mentioned';
  // The object of an order is its place too, as in "restart staging" and "check the prod logs".
  const word = leadingWord(before);
  if (isPlace(context) || word === 'to' || isReadingVerb(word) || isWritingVerb(word)) return 'for';
  return isDescribed(context) ? 'mentioned' : 'named';
}

/** Whether a clause gives a place a name that is not known, as "on the acme account" and "in Kim's" do. */
export const namesUnknownPlace = (words: string[], isKnown: (word: string) => boolean) =>
  words.some((word, at) => {
    if (isKnown(word.replace(/'s$/, '')) || ARTICLES.has(word) || DETERMINERS.has(word)) return false;
    const leading = leadingWord(words.slice(Math.max(0, at - 2), at));
    return word.endsWith("'s")
      ? /^[io]n$/.test(leading)
      : PREPOSITIONS.has(leading) && isPlaceNoun(words[at + 1]);
  });
