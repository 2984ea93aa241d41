// Puts the guard's questions to the user by elicitation, and holds each call until its answer comes. Up to the
// 2025 revisions of the protocol a server sends a request of its own. Since 2026-07-28 it answers `input_required`,
// and the client repeats the call with the user's response.
import { randomUUID } from 'node:crypto';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { META, requestId } from '../../mcp/messages.ts';
import type { GuardedCall } from '../guard/call.ts';
import type { Answer, Decision } from '../guard/guard.ts';

const ID_PREFIX = 'mcp-attrib-';
// Clients commonly give a call up after a minute, and a write must not go on after that.
const PATIENCE_MS = 50_000;
// No person reads a question and dismisses it in less time.
const REACTION_MS = 500;

export interface HeldCall {
  message: JsonObject;
  line: Buffer;
  call: GuardedCall;
  question: Decision;
}

interface Waiting extends HeldCall {
  askedAt: number;
  timer?: NodeJS.Timeout;
}

export const isStateless = ({ params }: JsonObject) =>
  `${META}protocolVersion` in asObject(asObject(params)._meta);

/** A client that names only the mode `url` cannot show a form. */
export function showsForms(capabilities: Json | undefined): boolean {
  const { elicitation } = asObject(capabilities);
  return isObject(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** The form has a field, because some clients accept an empty form without showing it. */
const elicitation = ({ call, question }: HeldCall) => ({
  method: 'elicitation/create',
  params: {
    message: question.message,
    requestedSchema: {
      type: 'object',
      properties: { send: { type: 'boolean', title: `Send it to ${call.server}`, default: true } },
    },
  },
});

function toAnswer(response: Json | undefined, askedAt: number): Answer {
  const { action, content } = asObject(response);
  if (action === 'accept') return asObject(content).send === false ? 'declined' : 'approved';
  if (action === 'decline') return 'declined';
  return action === 'cancel' && performance.now() - askedAt > REACTION_MS ? 'none' : 'nobody';
}

/** The id of our question, if this message of the client's answers one. */
export function questionAnsweredBy({ id, method, params }: JsonObject): string | undefined {
  const named = asString(
    method === undefined ? id : method === 'tools/call' && asObject(params).requestState,
  );
  return named?.startsWith(ID_PREFIX) ? named : undefined;
}

export class Questions {
  /** An answer may come long after its question was given up, and must still be kept from the server. */
  everAsked = false;
  private readonly waiting = new Map<string, Waiting>();

  /** Returns the question's id. */
  hold(held: HeldCall): string {
    const id = `${ID_PREFIX}${randomUUID()}`;
    this.waiting.set(id, { ...held, askedAt: performance.now() });
    this.everAsked = true;
    return id;
  }

  /** Holds the call, and returns the message that asks the client. `expired` is called if no answer comes. */
  elicit(held: HeldCall, expired: (id: string) => void): JsonObject {
    const id = this.hold(held);
    if (isStateless(held.message)) {
      const result = {
        resultType: 'input_required',
        inputRequests: { guard: elicitation(held) },
        requestState: id,
      };
      return { jsonrpc: '2.0', id: held.message.id ?? null, result };
    }
    (this.waiting.get(id) as Waiting).timer = setTimeout(() => expired(id), PATIENCE_MS).unref();
    return { jsonrpc: '2.0', id, ...elicitation(held) };
  }

  /** Undefined once the question has been answered or given up. */
  take(id: string): Waiting | undefined {
    const held = this.waiting.get(id);
    clearTimeout(held?.timer);
    this.waiting.delete(id);
    return held;
  }

  takeAnswered(id: string, message: JsonObject): { held: HeldCall; answer: Answer } | undefined {
    const held = this.take(id);
    const response = message.result ?? asObject(asObject(message.params).inputResponses).guard;
    return held && { held, answer: toAnswer(response, held.askedAt) };
  }

  /** The questions about the client's request with this id or, without one, all of them. */
  ids(request?: Json): string[] {
    const isMeant = ({ message }: HeldCall) =>
      request === undefined || requestId(message.id) === requestId(request);
    return [...this.waiting].flatMap(([id, held]) => (isMeant(held) ? id : []));
  }
}
