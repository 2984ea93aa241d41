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
}

/** A word in a title or a message is what the call is about, as in an issue named "Login fails on staging". */
function findWordsInProse({ args }: PlannedCall): Set<string> {
  const prose = Object.values(args).flatMap((value) => asString(value) ?? []);
  const words = prose
    .filter((text) => text.includes(' '))
    .flatMap((text) => fold(text).split(/[^\p{L}\d]+/u));
  return new Set(words.map(meaningOf));
}

export function weighRequest(call: PlannedCall): RequestReading {
  const { server, rivals, request, notes, isWrite } = call;
  const said = Object.entries(request?.words ?? {});
  const several = request?.several === true;
  if (said.length === 0) return { allows: several };

  const own = termsOf(server, notes);
  const others = rivals.map((name) => ({ name, terms: termsOf(name, notes) }));
  // A word that every server has, such as "github" for two GitHub accounts, tells none of them apart.
  const telling = said.filter(
    ([word]) => !own.includes(word) || others.some(({ terms }) => !terms.includes(word)),
  );
  const wordsThatAre = (...stances: Stance[]) =>
    telling.filter(([, stance]) => stances.includes(stance)).map(([word]) => word);
  const wanted = wordsThatAre('for');
  const forbidden = isWrite ? wordsThatAre('against', 'no_writes') : wordsThatAre('against');
  const contradicts = (terms: string[], word: string) => terms.some((term) => areOpposites(term, word));
  const score = (terms: string[]) => wanted.filter((word) => terms.includes(word)).length;

  const open = others.filter(({ terms }) => !forbidden.some((word) => terms.includes(word)));
  const suspect = (message: string, meant: { name: string }[]): RequestReading => {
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
  const byElimination = others.some(({ terms }) =>
    wanted.some(
      (word) =>
        contradicts(terms, word) &&
        !contradicts(own, word) &&
        !others.some((one) => one.terms.includes(word)),
    ),
  );
  const isMentioned = wordsThatAre('mentioned', 'no_writes').some((word) => own.includes(word));
  const allows = several || byElimination || isMentioned || open.length < others.length;
  if (several || byElimination) return { allows };

  const inProse = findWordsInProse(call);
  const places = wanted.filter((word) => !own.includes(word) && !inProse.has(word));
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
