// Which of a call's servers the words of the request point to.
import { asString } from '../../base/json.ts';
import type { Stance } from '../../model/request-words.ts';
import type { Evidence } from '../../model/verdict.ts';
import { habit, inConversation } from './habits.ts';
import type { PlannedCall } from './planned-call.ts';
import { areOpposites, fold, meaningOf, termsOf } from './vocabulary.ts';

export interface RequestReading {
  sign?: Evidence;
  /** The rivals that the request leaves as likely as the call's own server. A weaker sign may point only to these. */
  open: string[];
  /** The servers that have a word which it asks for, and which not all of them share. */
  named: string[];
}

/** How well one server answers to the request. */
interface Match {
  name: string;
  terms: string[];
  /** Its words that the request asks for, and those that it rules out. */
  wanted: string[];
  forbidden: string[];
}

const contradicts = ({ terms }: Match, word: string) => terms.some((term) => areOpposites(term, word));

/** "Not db-prod" rules out `db-prod`, and not `db-stg` as well. */
const isRuledOut = (server: Match, all: Match[]) =>
  server.forbidden.length > 0 && all.every(({ forbidden }) => forbidden.length <= server.forbidden.length);

/** "On prod-eu" shares a word with `prod-us`, and asks for `prod-eu` alone. "On staging and prod" asks for two. */
const outdoes = (a: Match, b: Match) =>
  a.wanted.length > b.wanted.length && b.wanted.every((word) => a.wanted.includes(word));

/** "staging, which means db-stg", or just "staging" where that is the server's whole name. */
const meaning = (word: string, name: string) => (word === name ? name : `${word}, which means ${name}`);

function suspect(message: string, meant: Match[]): Evidence {
  return {
    kind: 'prompt',
    verdict: 'suspect',
    meant_server: meant.length === 1 ? meant[0]?.name : undefined,
    message,
  };
}

/**
 * A bare name, as in "GitHub is down, file a ticket", gives way to a habit in the call's favour. And once the
 * conversation has been to that server, the name is as likely to be about what was found there.
 */
const isOnlyTheTopic = (call: PlannedCall, owners: Match[]) =>
  inConversation(call).some(({ server }) => owners.some(({ name }) => name === server)) ||
  habit(call)?.verdict === 'right';

/** Whether a word that is asked for says where this very call should go. */
function bindsCall(call: PlannedCall, word: string, owners: Match[]): boolean {
  const { args, resources, request, isWrite } = call;
  const stance = request?.words[word];
  if (stance === 'for_writes' && !isWrite) return false;
  if (stance === 'named' && isOnlyTheTopic(call, owners)) return false;
  // A word in a title or a message is the topic, as in an issue named "Login fails on staging".
  return !Object.values(args)
    .flatMap((value) => asString(value) ?? [])
    .filter((text) => text.includes(' ') && !resources.includes(`path ${text}`))
    .some((text) =>
      fold(text)
        .split(/[^\p{L}\d]+/u)
        .map(meaningOf)
        .includes(word),
    );
}

/** `wanted` holds every word that is asked for, also those that no server has. */
function findObjection(
  call: PlannedCall,
  own: Match,
  others: Match[],
  wanted: string[],
): Evidence | undefined {
  const all = [own, ...others];
  const allowed = others.filter((rival) => !isRuledOut(rival, all));
  if (isRuledOut(own, all))
    return suspect(`The request rules out ${meaning(own.forbidden.join(' '), own.name)}.`, allowed);

  // Beside `db-prod`, a server that is only called `db` may well be what "dev" means.
  const unclaimed = wanted.filter((word) => !all.some(({ terms }) => terms.includes(word)));
  if (call.request?.several || unclaimed.some((word) => !contradicts(own, word))) return undefined;

  const best = allowed.filter((rival) => outdoes(rival, own) && !allowed.some((one) => outdoes(one, rival)));
  const asked = best
    .flatMap((rival) => rival.wanted)
    .find((word) => !own.terms.includes(word) && bindsCall(call, word, best));
  if (asked) {
    const names = best.map(({ name }) => name).join(' or ');
    return suspect(`The request asks for ${meaning(asked, names)} and not ${own.name}.`, best);
  }
  const opposite = own.wanted.length === 0 && unclaimed.find((word) => bindsCall(call, word, allowed));
  const possible = allowed.filter((rival) => opposite && !contradicts(rival, opposite));
  return possible.length > 0
    ? suspect(`The request asks for ${opposite}, which ${own.name} is not.`, possible)
    : undefined;
}

export function weighRequest(call: PlannedCall): RequestReading {
  const { server, rivals, request, notes, isWrite } = call;
  const isException = request?.several || request?.unusual;
  const words = Object.entries(request?.words ?? {});
  if (words.length === 0) return { open: isException ? [] : rivals, named: [] };

  // A word that every server has, such as "github" for two GitHub accounts, tells none of them apart.
  const isShared = (word: string) => [server, ...rivals].every((name) => termsOf(name, notes).includes(word));
  const wordsThatAre = (...stances: Stance[]) =>
    words.filter(([word, stance]) => stances.includes(stance) && !isShared(word)).map(([word]) => word);
  const wanted = wordsThatAre('for', 'for_writes', 'named');
  const forbidden = isWrite ? wordsThatAre('against', 'no_writes') : wordsThatAre('against');
  const mentioned = isWrite ? wordsThatAre('mentioned') : wordsThatAre('mentioned', 'no_writes');
  const toMatch = (name: string): Match => {
    const terms = termsOf(name, notes);
    const has = (word: string) => terms.includes(word);
    return { name, terms, wanted: wanted.filter(has), forbidden: forbidden.filter(has) };
  };
  const [own, others] = [toMatch(server), rivals.map(toMatch)];
  const named = [own, ...others].filter((one) => one.wanted.length > 0).map(({ name }) => name);

  // "Don't change anything on prod" and "make staging match prod" both expect prod to be read.
  const mayBeRead = !isWrite && mentioned.some((word) => own.terms.includes(word));
  const objection = mayBeRead ? undefined : findObjection(call, own, others, wanted);
  if (objection) return { sign: objection, open: [], named };

  const isLessLikely = (rival: Match) =>
    isRuledOut(rival, [own, ...others]) ||
    [...own.wanted, ...mentioned].some((word) => own.terms.includes(word) && !rival.terms.includes(word)) ||
    wanted.some((word) => contradicts(rival, word) && !contradicts(own, word));
  const open = isException ? [] : others.filter((rival) => !isLessLikely(rival)).map(({ name }) => name);
  const asked = own.wanted.find((word) => !others.some(({ terms }) => terms.includes(word)));
  if (!asked) return { open, named };
  const message = `The request asks for ${meaning(asked, server)}.`;
  return { sign: { kind: 'prompt', verdict: 'right', message }, open, named };
}
