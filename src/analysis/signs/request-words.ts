// Reads what a user's request says about servers. Only words of the servers' names and the usual words for
// environments and accounts come out, so the result can be stored where the request's text may not be.
import { distinct } from '../../base/collections.ts';
import type { PromptPointer } from '../../model/call.ts';
import { type RequestWords, STANCES, type Stance } from '../../model/request-words.ts';
import type { ServerNotes } from '../../model/server-notes.ts';
import { findStance, namesUnknownPlace } from './stance.ts';
import { fold, isUnmistakable, isUsualWord, meaningOf, splitName, termsOf } from './vocabulary.ts';

/** People say where at the start or the end of a request. What lies between in a long one is pasted material. */
const READ_AT_EACH_END = 1000;
const CONTEXT_WORDS = 12;

const QUOTED = /```[\s\S]*?```|"[^"\n]*\s[^"\n]*"|“[^”\n]*\s[^”\n]*”|(?<!\w)'[^'\n]*\s[^'\n]*'(?!\w)/g;
const PATH_OR_ADDRESS = /[/\\]|\w[@.]\w/;
const CLAUSE_END = /[,;:!?()\n—]|\.(?!\w)| - | (?=but |then |so )/;
const TOKEN = /[\p{sc=Latin}\d]+(?:['_-][\p{sc=Latin}\d]+)*|[^\P{L}\p{sc=Latin}]+/gu;
const WRITTEN_WITHOUT_SPACES = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** Such a request takes something from one place to another, or repeats it there. */
const TRANSFER =
  /\b(?:copy|move|put|send|forward|share|paste|transfer|sync|import|export|pull|port|clone|mirror|replicate|duplicate|promote|restore|refresh|upload|into|too|as well|same)\b/;
/** What is moved may be read anywhere, and a bare name may be either end. */
const IN_A_TRANSFER: Partial<Record<Stance, Stance>> = { for: 'for_writes', named: 'mentioned' };
/** "On both" is about servers, and "delete both rows" is not. */
const SEVERAL =
  /\b(?:compare|diff|differs?|different|versus|vs|everywhere|(?:on|in|to|from|be|across) (?:both|either)|(?:both|either)(?! ?\w))\b/;
/** An exception, a rehearsal, the real run after one and a search all go where the calls before them did not. */
const UNUSUAL =
  /\b(?:this (?:once|time)|for once|instead|rehearse|dry.run|ship it|for real|promote|(?:try|test) .{0,60} first|(?:the|my|our) other|(?:know|sure|idea|remember|forget) wh(?:ere|ich))\b|^where\b/;

const ASSENT =
  /^\W*(?:y|yes|yeah|yep|yup|ok|okay|sure|please do|go|do it|proceed|continue|confirm(?:ed)?|approved?|lgtm|(?:looks|sounds) good|try again|retry|ja|oui|s[ií]|sim)(?![\p{L}\d])/iu;
/** "OK, now list my tickets" starts like an assent, and goes on to something new. */
const MOVES_ON = /\b(?:now|next|also|too|another)\b/i;
const ASSENT_WORDS = 8;

/** A short "yes, go ahead" continues the request before it. */
export const isAssent = (text: string) =>
  ASSENT.test(text) &&
  text.trim().split(/\s+/, ASSENT_WORDS + 1).length <= ASSENT_WORDS &&
  !MOVES_ON.test(text);

/** What can be found in a request: the servers' terms, and the whole names, which count wherever they stand. */
function buildLexicon(servers: string[], notes: ServerNotes) {
  const names = distinct(servers).flatMap((server) => [server, ...(notes.get(server)?.names ?? [])]);
  const terms = new Set(servers.flatMap((server) => termsOf(server, notes)));
  return {
    terms,
    isKnown: (word: string) => terms.has(word) || isUsualWord(word),
    // The longest goes first, so that "github work" is read as one name.
    names: names
      .map((name) => distinct(splitName(name)))
      .filter(([first = '', second]) => second !== undefined || (first.length > 1 && !isUsualWord(first)))
      .sort((a, b) => b.length - a.length),
  };
}

type Lexicon = ReturnType<typeof buildLexicon>;

/** The request in lower case, without what it quotes and without paths and addresses. */
function normalize(whole: string, { terms }: Lexicon): string {
  const isLong = whole.length > 2 * READ_AT_EACH_END;
  const ends = isLong ? `${whole.slice(0, READ_AT_EACH_END)}\n${whole.slice(-READ_AT_EACH_END)}` : whole;
  let text = fold(ends)
    .replaceAll('’', "'")
    .replace(QUOTED, ',')
    .replace(/\bdon'?t\b/g, 'do not')
    .replace(/[!-~]+/g, (run) => (PATH_OR_ADDRESS.test(run) ? 'thing' : run));
  for (const term of terms) if (WRITTEN_WITHOUT_SPACES.test(term)) text = text.replaceAll(term, ` ${term} `);
  return text;
}

/** `db-prod` is a server's name and is split into words, while `deploy-to-prod` is the name of something else. */
const splitClause = (clause: string, { isKnown, names }: Lexicon) =>
  (clause.match(TOKEN) ?? []).flatMap((token) => {
    const parts = distinct(splitName(token.replace(/'s$/, '')));
    return parts.every(isKnown) ? parts : (names.find((name) => name.join('') === parts.join('')) ?? [token]);
  });

function* readClause(words: string[], { terms, isKnown, names }: Lexicon): Generator<[string, Stance]> {
  for (let at = 0; at < words.length; at++) {
    const name = names.find((one) => one.every((word, i) => words[at + i] === word));
    let end = at + (name?.length ?? 0);
    // The "a" of `ide-a` counts only as a part of that name.
    while ((words[end]?.length ?? 0) > 1 && isKnown(words[end] ?? '')) end++;
    if (end === at) continue;
    const found = words.slice(at, end);
    const before = words.slice(Math.max(0, at - CONTEXT_WORDS), at);
    const isClear = name !== undefined || found.length > 1 || found.some(isUnmistakable);
    const stance = findStance({ before, after: words.slice(end, end + CONTEXT_WORDS) }, isClear);
    const phrase = ` ${found.map(meaningOf).join(' ')} `;
    for (const word of found.filter(isUsualWord)) yield [meaningOf(word), stance];
    for (const term of terms) if (phrase.includes(` ${term} `)) yield [term, stance];
    at = end - 1;
  }
}

function readRequest(request: string, lexicon: Lexicon): RequestWords {
  const text = normalize(request, lexicon);
  const isTransfer = TRANSFER.test(text);
  const clauses = text.split(CLAUSE_END).map((clause) => splitClause(clause, lexicon));
  const stances = new Map<string, Stance>();
  for (const clause of clauses) {
    for (const [term, found] of readClause(clause, lexicon)) {
      const stance = (isTransfer && IN_A_TRANSFER[found]) || found;
      // Of a word's uses the first in `STANCES` counts, so "db" is asked for in "db-stg, not db-prod".
      if (STANCES.indexOf(stance) <= STANCES.indexOf(stances.get(term) ?? 'mentioned'))
        stances.set(term, stance);
    }
  }
  return {
    words: Object.fromEntries(stances),
    several: SEVERAL.test(text) || undefined,
    unusual:
      UNUSUAL.test(text) || clauses.some((words) => namesUnknownPlace(words, lexicon.isKnown)) || undefined,
  };
}

/**
 * `requests` are the latest of a conversation, oldest first. The last one counts, unless it only agrees to the one
 * before it. `servers` are all that the conversation has.
 */
export function findRequestWords(requests: string[], servers: string[], notes: ServerNotes): RequestWords {
  const lexicon = buildLexicon(servers, notes);
  for (const text of requests.toReversed()) {
    const request = readRequest(text, lexicon);
    const namesServer = Object.values(request.words).some((stance) => stance !== 'mentioned');
    if (namesServer || request.several || request.unusual || !isAssent(text)) return request;
  }
  return { words: {} };
}

/** A line may hold only the servers that its request names. Then the words of those names stand for the request. */
export function storedRequestWords({ servers, words, several, unusual }: PromptPointer): RequestWords {
  const named = () => servers.flatMap(splitName).map((word) => [meaningOf(word), 'for'] as const);
  return { words: words ?? Object.fromEntries(named()), several, unusual };
}
