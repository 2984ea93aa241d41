// Which of a call's servers the words of the request point to.
import { asString } from '../../base/json.ts';
import type { Stance } from '../../model/request-words.ts';
import type { Evidence } from '../../model/verdict.ts';
import type { PlannedCall } from './planned-call.ts';
import { areOpposites, fold, meaningOf, termsOf } from './vocabulary.ts';

export interface RequestReading {
  sign?: Evidence;
  /** The request may mean the call's own server, so no weaker sign counts against the call. */
  allows: boolean;
  /** It asks for more than one server. */
  several: boolean;
  /** The servers that have a word which it asks for, and which not all of them share. */
  named: string[];
}

/** A word in a title or a message is what the call is about, as in an issue named "Login fails on staging". */
function findWordsInProse({ args, resources }: PlannedCall): Set<string> {
  const prose = Object.values(args).flatMap((value) => asString(value) ?? []);
  const words = prose
    .filter((text) => text.includes(' ') && !resources.includes(`path ${text}`))
    .flatMap((text) => fold(text).split(/[^\p{L}\d]+/u));
  return new Set(words.map(meaningOf));
}

export function weighRequest(call: PlannedCall): RequestReading {
  const { server, rivals, request, notes } = call;
  const several = request?.several === true;
  const words = Object.entries(request?.words ?? {});
  const isException = several || request?.unusual === true;
  if (words.length === 0) return { allows: isException, several, named: [] };
  const servers = [server, ...rivals].map((name) => ({ name, terms: termsOf(name, notes) }));
  // A word that every server has, such as "github" for two GitHub accounts, tells none of them apart.
  const telling = words.filter(([word]) => !servers.every(({ terms }) => terms.includes(word)));
  const named = servers.filter(({ terms }) =>
    telling.some(([word, stance]) => stance.startsWith('for') && terms.includes(word)),
  );
  const { sign, allows } = findRequestSign(call, telling, servers);
  return { sign, allows: allows || isException, several, named: named.map(({ name }) => name) };
}

type Finding = Pick<RequestReading, 'sign' | 'allows'>;

function findRequestSign(
  call: PlannedCall,
  telling: [string, Stance][],
  servers: { name: string; terms: string[] }[],
): Finding {
  const { server, isWrite } = call;
  const several = call.request?.several === true;
  const [own = [], others] = [servers[0]?.terms, servers.slice(1)];
  const wordsThatAre = (...stances: Stance[]) =>
    telling.filter(([, stance]) => stances.includes(stance)).map(([word]) => word);
  const wanted = wordsThatAre('for', 'for_writes');
  const forbidden = isWrite ? wordsThatAre('against', 'no_writes') : wordsThatAre('against');
  const contradicts = (terms: string[], word: string) => terms.some((term) => areOpposites(term, word));
  const score = (terms: string[]) => wanted.filter((word) => terms.includes(word)).length;

  const open = others.filter(({ terms }) => !forbidden.some((word) => terms.includes(word)));
  const suspect = (message: string, meant: { name: string }[]): Finding => {
    const meant_server = meant.length === 1 ? meant[0]?.name : undefined;
    return { sign: { kind: 'prompt', verdict: 'suspect', meant_server, message }, allows: false };
  };
  const ruledOut = forbidden.find((word) => own.includes(word));
  if (ruledOut && score(own) === 0)
    return suspect(`The request rules out "${ruledOut}", which means ${server}.`, open);

  // "On prod-eu" and "on staging and prod-eu" both share a word with prod-us, and neither asks for it.
  const ownWords = wanted.filter((word) => own.includes(word));
  const fitsBetter = ({ terms }: { terms: string[] }) =>
    score(terms) > ownWords.length && ownWords.every((word) => terms.includes(word));
  const better = open.filter(fitsBetter);
  if (ownWords.length > 0 && better.length === 0) {
    const isAlone = others.every(({ terms }) => !ownWords.every((word) => terms.includes(word)));
    const message = `The request says "${ownWords[0]}", which means ${server}.`;
    return { sign: isAlone ? { kind: 'prompt', verdict: 'right', message } : undefined, allows: true };
  }

  // Beside `db-prod`, a server that is only called `db` may well be what "dev" or "not prod" means.
  const isUnclaimed = (word: string) => !servers.some(({ terms }) => terms.includes(word));
  const byElimination = wanted.some(
    (word) =>
      isUnclaimed(word) && !contradicts(own, word) && others.some(({ terms }) => contradicts(terms, word)),
  );
  const isMentioned = wordsThatAre('mentioned', 'no_writes').some((word) => own.includes(word));
  const allows = byElimination || isMentioned || open.length < others.length;
  if (several || wanted.some((word) => isUnclaimed(word) && !contradicts(own, word))) return { allows };

  const inProse = findWordsInProse(call);
  const places = (isWrite ? wanted : wordsThatAre('for')).filter(
    (word) => !own.includes(word) && !inProse.has(word),
  );
  const named = places.find((word) => better.some(({ terms }) => terms.includes(word)));
  if (named) {
    const best = Math.max(...better.map(({ terms }) => score(terms)));
    const meant = better.filter(({ terms }) => score(terms) === best);
    const names = meant.map(({ name }) => name).join(' or ');
    return suspect(`The request says "${named}", which means ${names} and not ${server}.`, meant);
  }
  const opposite = places.find((word) => contradicts(own, word));
  const possible = open.filter(({ terms }) => !contradicts(terms, opposite ?? ''));
  return opposite && possible.length > 0
    ? suspect(`The request says "${opposite}", which ${server} is not.`, possible)
    : { allows };
}
