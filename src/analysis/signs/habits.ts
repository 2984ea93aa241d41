// Signs from where earlier calls went: in this conversation, and about the same repo, table or project folder.
import { count } from '../../base/wording.ts';
import {
  conversationSubject,
  describeSubject,
  isHabit,
  isResource,
  subjectsOf,
  type Tally,
} from '../../model/habit.ts';
import type { Evidence } from '../../model/verdict.ts';
import type { PlannedCall } from './planned-call.ts';

/** Servers that do not offer the tool have no bearing on where the call belongs. */
const talliesAmongRivals = ({ server, rivals, talliesOf }: PlannedCall, subject: string) =>
  talliesOf(subject).filter((tally) => tally.server === server || rivals.includes(tally.server));

export const inConversation = (call: PlannedCall) =>
  call.conversation ? talliesAmongRivals(call, conversationSubject(call.conversation)) : [];

const hasUsed = (call: PlannedCall, subject: string) =>
  call.talliesOf(subject).some(({ server }) => server === call.server);

/** The user chose a server, every call since has gone there, and now a write goes elsewhere unasked. */
export function changeOfServer(call: PlannedCall): Evidence | undefined {
  const [only, another] = inConversation(call);
  if (!call.isWrite || !only?.stated || another || only.server === call.server) return undefined;
  const asksForPlace = Object.values(call.request?.words ?? {}).some((stance) => stance.startsWith('for'));
  if (asksForPlace) return undefined;
  const isUsualHere = (subject: string) =>
    isResource(subject) && hasUsed(call, subject) && talliesAmongRivals(call, subject).length === 1;
  if (subjectsOf(call.resources, call.project).some(isUsualHere)) return undefined;
  return {
    kind: 'earlier_prompt',
    verdict: 'suspect',
    meant_server: only.server,
    message: `An earlier request led to ${only.server}, and this conversation had stayed there until now.`,
  };
}

function describeHabit(subject: string, { server, calls, stated }: Tally): string {
  const about = describeSubject(subject);
  if (calls === 1) return `You said that a call ${about} belongs on ${server}.`;
  return `The last ${count(calls)} calls ${about} ${stated > 0 ? 'belonged on' : 'went to'} ${server}.`;
}

const ABSOLUTE_PATH = /^path (?:[/~\\]|[a-z]:)/i;

/** Servers that are not twins overlap by chance, and then fewer subjects say which of them was meant. */
function findTellingSubjects({ resources, project, isWrite, hasTwin }: PlannedCall): string[] {
  if (hasTwin) return subjectsOf(resources, project);
  // Two tools for one disk reach the same file by the same path, so either will do.
  if (resources.some((resource) => ABSOLUTE_PATH.test(resource))) return [];
  // A web search and a file search share the name of a read, and one project uses both.
  return subjectsOf(resources, isWrite ? project : undefined);
}

/** The narrowest subject that says anything decides: a repo outranks its owner, and both outrank the folder. */
export function habit(call: PlannedCall): Evidence | undefined {
  if (inConversation(call).some(({ server, stated }) => server === call.server && stated > 0))
    return undefined;
  for (const subject of findTellingSubjects(call)) {
    const [only, another] = talliesAmongRivals(call, subject);
    const isOwn = only?.server === call.server;
    if (!only || another || !isHabit(subject, only)) {
      if (isOwn && !another) return undefined;
      continue;
    }
    // People look up other things from whichever folder they are in, so a folder speaks only against a write.
    if (!isOwn && !call.isWrite && !isResource(subject)) return undefined;
    const message = describeHabit(subject, only);
    return isOwn
      ? { kind: 'habit', verdict: 'right', message }
      : { kind: 'habit', verdict: 'suspect', meant_server: only.server, message };
  }
  return undefined;
}
