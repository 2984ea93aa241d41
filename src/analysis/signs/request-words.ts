// Reads what a user's request says about servers. Only words of the servers' names and the usual words for
// environments and accounts come out, so the result can be stored where the request's text may not be.
import { wordSet } from '../../base/words.ts';
import type { PromptPointer } from '../../model/call.ts';
import type { RequestWords, Stance } from '../../model/request-words.ts';
import type { ServerNotes } from '../../model/server-notes.ts';
import { isWriteTool } from '../../model/writes.ts';
import { fold, isUnmistakable, isUsualWord, meaningOf, splitName, termsOf } from './vocabulary.ts';

/** People say where at the start or the end of a request. What lies between in a long one is pasted material. */
const READ_AT_EACH_END = 1000;
const LOOK_BACK_WORDS = 12;

const QUOTED = /```[\s\S]*?```|"[^"\n]*\s[^"\n]*"|“[^”\n]*\s[^”\n]*”|(?<!\w)'[^'\n]*\s[^'\n]*'(?!\w)/g;
const PATH_OR_ADDRESS = /[/\\]|\w[@.]\w/;
const CLAUSE_END = /[,;:!?()\n—]|\.(?!\w)| - | but /;
const TOKEN = /[\p{L}\d]+(?:['_-][\p{L}\d]+)*/gu;

const ASSENT =
  /^\W*(?:y|yes|yeah|yep|yup|ok|okay|sure|please do|go|do it|proceed|continue|confirm(?:ed)?|approved?|lgtm|(?:looks|sounds) good|try again|retry|ja|oui|s[ií]|sim)(?![\p{L}\d])/iu;
const ASSENT_WORDS = 8;

const ARTICLES = wordSet('the my our your their');
const PREPOSITIONS = wordSet('on in to into onto from against at via use using');
const PLACES = wordSet(`
  account server instance environment env mode database db cluster workspace org project site tenant repo
  calendar inbox mail email drive one`);
const NEGATIONS = wordSet('not never except avoid off without than instead away skip');
const BETWEEN_NEGATION_AND_PLACE = wordSet('of for touch touching');
const STATES = wordSet("is are was were it's its that's still");
const COMPARISONS = wordSet('like as than match matches matching mirror mirrors');
const TRANSFERS = wordSet(
  'copy move put send forward share paste transfer sync import export pull port clone',
);
const UNUSUAL = /\b(?:this (?:once|time)|for once|instead|(?:the|my|our) other)\b/;
const SEVERAL = wordSet('both either compare diff versus vs everywhere');

/** A short "yes, go ahead" continues the request before it. */
export const isAssent = (text: string) =>
  ASSENT.test(text) && text.trim().split(/\s+/, ASSENT_WORDS + 1).length <= ASSENT_WORDS;

/** What the words before a place say about it, where that is more than "go there". */
function findQualifier(before: string[], after: string | undefined): Stance | undefined {
  const leadsToPlace = (word: string) =>
    ARTICLES.has(word) || PREPOSITIONS.has(word) || BETWEEN_NEGATION_AND_PLACE.has(word);
  const at = before.findLastIndex((word) => !leadsToPlace(word));
  const [previous = '', word = ''] = [before[at - 1], before[at]];
  // "It is not on prod" reports a state, where "not on prod" and "do not touch prod" give an order.
  if (word === 'not' && STATES.has(previous)) return 'mentioned';
  if (COMPARISONS.has(word) && previous !== 'rather') return 'mentioned';
  if (NEGATIONS.has(word) || (word === 'leave' && after === 'alone')) return 'against';
  const forbids = (one: string, i: number) =>
    (one === 'never' || (one === 'not' && before[i - 1] === 'do')) &&
    (before[i + 1] === 'do' || isWriteTool({ name: before[i + 1] ?? '' }));
  return before.some(forbids) ? 'no_writes' : undefined;
}

/** The terms that can be found in a request, with the names that refer to a server wherever they stand. */
function buildLexicon(servers: string[], notes: ServerNotes) {
  const names = servers.flatMap((server) => [server, ...(notes.get(server)?.names ?? [])]);
  return {
    terms: new Set(servers.flatMap((server) => termsOf(server, notes))),
    // The longest goes first, so that "github work" is read as one name.
    names: [...new Set(names)]
      .map((name) => [...new Set(splitName(name))])
      .filter((words) => words.length > 1 || (words[0] !== undefined && !isUsualWord(words[0])))
      .sort((a, b) => b.length - a.length),
  };
}

type Lexicon = ReturnType<typeof buildLexicon>;

function* readClause(clause: string, place: Stance, { terms, names }: Lexicon): Generator<[string, Stance]> {
  const isKnown = (word: string) => terms.has(word) || isUsualWord(word);
  // `db-prod` is a server's name, while `deploy-to-prod` is the name of something else.
  const words = (clause.match(TOKEN) ?? []).flatMap((token) => {
    const parts = splitName(token.replace(/'s$/, ''));
    const isName = parts.every(isKnown) || names.some((name) => name.join() === [...new Set(parts)].join());
    return parts.length > 0 && isName ? parts : [token];
  });
  for (let at = 0; at < words.length; ) {
    const name = names.find((name) => name.every((word, i) => words[at + i] === word));
    let end = at + (name?.length ?? 0);
    // The "a" of `ide-a` counts only as a part of that name.
    while ((words[end]?.length ?? 0) > 1 && isKnown(words[end] ?? '')) end++;
    if (end === at) {
      at++;
      continue;
    }
    const found = words.slice(at, end);
    const before = words.slice(Math.max(0, at - LOOK_BACK_WORDS), at);
    const isPlace =
      name !== undefined ||
      found.length > 1 ||
      found.some(isUnmistakable) ||
      PLACES.has(words[end] ?? '') ||
      followsPreposition(before, words[end]);
    const qualifier = findQualifier(before, words[end]);
    // "It does not work" rules no server out, and "not the work one" does.
    const stance = isPlace ? (qualifier ?? place) : 'mentioned';
    const meanings = found.map(meaningOf);
    const phrases = [...terms].filter((term) => ` ${meanings.join(' ')} `.includes(` ${term} `));
    for (const term of new Set([...found.filter(isKnown).map(meaningOf), ...phrases])) yield [term, stance];
    at = end;
  }
}

/** "To" also comes before a verb, as in "to test it", and then the clause goes on. */
function followsPreposition(before: string[], after: string | undefined): boolean {
  const hasArticle = ARTICLES.has(before.at(-1) ?? '');
  const word = before.at(hasArticle ? -2 : -1) ?? '';
  return PREPOSITIONS.has(word) && (word !== 'to' || hasArticle || after === undefined);
}

function readRequest(whole: string, lexicon: Lexicon): RequestWords {
  const isLong = whole.length > 2 * READ_AT_EACH_END;
  const ends = isLong ? `${whole.slice(0, READ_AT_EACH_END)}\n${whole.slice(-READ_AT_EACH_END)}` : whole;
  const text = fold(ends)
    .replaceAll('’', "'")
    .replace(QUOTED, ',')
    .replace(/\bdon'?t\b/g, 'do not')
    .replace(/[!-~]+/g, (run) => (PATH_OR_ADDRESS.test(run) ? 'it' : run));
  const tokens: string[] = text.match(TOKEN) ?? [];
  const place = tokens.some((word) => TRANSFERS.has(word)) ? 'for_writes' : 'for';
  const stances = new Map<string, Stance>();
  for (const clause of text.split(CLAUSE_END)) {
    for (const [term, stance] of readClause(clause, place, lexicon)) {
      const earlier = stances.get(term);
      // A word that is both asked for and ruled out, as "db" is in "db-stg, not db-prod", is asked for.
      if (earlier !== place && (earlier === undefined || stance !== 'mentioned')) stances.set(term, stance);
    }
  }
  const several = tokens.some((word) => SEVERAL.has(word)) || undefined;
  return { words: Object.fromEntries(stances), several, unusual: UNUSUAL.test(text) || undefined };
}

/**
 * `requests` are the latest of a conversation, oldest first. The last one counts, unless it only agrees to the one
 * before it. `servers` are all that the conversation has.
 */
export function findRequestWords(requests: string[], servers: string[], notes: ServerNotes): RequestWords {
  const lexicon = buildLexicon(servers, notes);
  for (const text of requests.toReversed()) {
    const request = readRequest(text, lexicon);
    const saysWhere =
      request.several ||
      request.unusual ||
      Object.values(request.words).some((stance) => stance !== 'mentioned');
    if (saysWhere || !isAssent(text)) return request;
  }
  return { words: {} };
}

/** A line may hold only the servers that its request names. Then the words of those names stand for the request. */
export function storedRequestWords({ servers, words, several, unusual }: PromptPointer): RequestWords {
  const named = () => servers.flatMap(splitName).map((word) => [meaningOf(word), 'for'] as const);
  return { words: words ?? Object.fromEntries(named()), several, unusual };
}
