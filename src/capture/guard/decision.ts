// Decides whether a call goes on, is put to the user or is refused, and says why. It does no I/O: guard.ts finds
// the facts.

import { printable } from '../../base/printable.ts';
import type { GuardNote } from '../../model/call.ts';
import { describeRule, type Rule } from '../../model/rule.ts';
import type { Evidence } from '../../model/verdict.ts';

/** The servers that share a call's tool name, and how the user can part them. */
export interface CollidingCall {
  servers: string[];
  tool: string;
  fix: string;
}

/** What is known to speak against a call. */
export interface Grounds {
  protections: Rule[];
  broken?: Rule;
  collision?: CollidingCall;
  sign?: Evidence;
}

/** What becomes of a collision, and of a broken rule that has no action of its own. */
export type DefaultAction = Rule['action'];

export interface Objection {
  cause: GuardNote['cause'];
  action: NonNullable<Rule['action']>;
  meant?: string;
  /** A sentence that follows "This goes to SERVER." */
  reason: string;
  /** What the model should do about a refusal. */
  advice: string;
}

/** The weightiest comes first. */
export function findObjections(
  { protections, broken, collision, sign }: Grounds,
  defaultAction: DefaultAction,
): Objection[] {
  const objections: Objection[] = [];
  const protection = protections.find(({ action }) => action === 'block') ?? protections[0];
  if (protection) {
    objections.push({
      cause: 'protect',
      action: protection.action ?? 'ask',
      reason: `The user's rule says that ${describeRule(protection)}, and this call may write.`,
      advice: 'Do not try it another way. Tell the user.',
    });
  }
  const ruleAction = broken?.action ?? defaultAction;
  if (broken && ruleAction) {
    objections.push({
      cause: 'rule',
      action: ruleAction,
      meant: broken.server,
      reason: `The user's rule says that ${describeRule(broken)}.`,
      advice: 'Call it there instead. If that server is not available, tell the user.',
    });
  }
  if (collision && defaultAction) {
    objections.push({
      cause: 'collision',
      action: defaultAction,
      reason: `${collision.servers.join(' and ')} share the tool name ${collision.tool}, so it could reach the wrong one.`,
      advice: `Ask the user to ${collision.fix}.`,
    });
  }
  if (sign) {
    objections.push({
      cause: 'sign',
      action: 'ask',
      meant: sign.meant_server,
      reason: sign.message,
      advice: `If ${sign.meant_server ?? 'another server'} was meant, call it there. If this server is right, repeat the same call and it will go through.`,
    });
  }
  return objections;
}

/** What the guard knows of the user, for one call. */
export interface Situation {
  canAsk: boolean;
  isApproved(objection: Objection): boolean;
  /** This very call has been refused for a sign before, in this conversation. */
  wasRefused(): boolean;
}

export interface Ruling {
  result: Exclude<GuardNote['result'], 'approved' | 'declined'>;
  /** Those that led to the result. There is at least one. */
  objections: Objection[];
}

/** For a call with at least one objection. */
export function decide(objections: Objection[], user: Situation): Ruling {
  const blocking = objections.filter(({ action }) => action === 'block');
  if (blocking.length > 0) return { result: 'refused', objections: blocking };
  const open = objections.filter((objection) => !user.isApproved(objection));
  if (open.length === 0) return { result: 'approved_earlier', objections };
  if (user.canAsk) return { result: 'asked', objections: open };
  const firm = open.filter(({ cause }) => cause !== 'sign');
  if (firm.length > 0) return { result: 'refused', objections: firm };
  return { result: user.wasRefused() ? 'repeated' : 'refused', objections: open };
}

const reasons = (objections: Objection[]) => objections.map(({ reason }) => reason).join(' ');

/** For the user. A reason may quote an argument, which must not be able to redraw the client's prompt. */
export const describeQuestion = (server: string, objections: Objection[]) =>
  printable(`This goes to ${server}. ${reasons(objections).replaceAll("The user's rule", 'Your rule')}`);

const stopped = (server: string) => `mcp-attrib stopped this call, and nothing was sent to ${server}.`;

/** For the model, which gets it as the call's result. */
export function describeRefusal(server: string, objections: Objection[]): string {
  const [first] = objections;
  const unasked =
    first?.action === 'ask' && first.cause !== 'sign'
      ? " It needs the user's approval, which cannot be asked for here."
      : '';
  return printable(`${stopped(server)} ${reasons(objections)}${unasked} ${first?.advice}`);
}

export const describeUnapproved = (server: string, objections: Objection[]) =>
  printable(`${stopped(server)} ${reasons(objections)} The user was asked, and did not approve it.`);
