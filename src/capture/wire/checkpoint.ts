// Takes each line of the client's past the guard: a call goes on, is refused, or is held while the user is asked.
import { stringifyExact } from '../../base/exact-json.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { requestId } from '../../mcp/messages.ts';
import { isBatch, removePrefix, without } from '../../mcp/splice.ts';
import type { CaptureOptions } from '../../model/wrap-options.ts';
import type { SessionLog } from '../../store/session-log.ts';
import type { GuardedCall } from '../guard/call.ts';
import type { CollisionWatch } from '../guard/collisions.ts';
import type { Answer, Decision, Guard } from '../guard/guard.ts';
import type { ProtocolReader } from './protocol-reader.ts';
import { type HeldCall, isStateless, Questions, questionAnsweredBy } from './questions.ts';

/** What becomes of a client's line. */
export interface Delivery {
  /** For the server. Absent when every message on the line was stopped. */
  forward?: Buffer;
  /** For the client, with its newline: a question, or the answers to the calls that were stopped. */
  reply?: Buffer;
}

const toLine = (message: unknown) => Buffer.from(`${stringifyExact(message)}\n`);

function refusal(message: JsonObject, text: string): JsonObject {
  const result = {
    content: [{ type: 'text', text }],
    isError: true,
    ...(isStateless(message) && { resultType: 'complete' }),
  };
  return { jsonrpc: '2.0', id: message.id ?? null, result };
}

export class Checkpoint {
  /** Sends the client a line that answers none of its own. Only a wrapper has such a way. */
  sendToClient?: (line: Buffer) => void;
  private readonly questions = new Questions();

  constructor(
    private readonly options: CaptureOptions,
    private readonly log: SessionLog,
    private readonly reader: ProtocolReader,
    private readonly guard: Guard,
    private readonly collisions: CollisionWatch,
  ) {}

  /** Whether a client's line may be changed or stopped, and so has to be held until it is whole. */
  get changesRequests(): boolean {
    return this.options.prefix !== undefined || this.questions.everAsked || this.guard.mayStop;
  }

  /** Logs a message that goes on whatever the guard says. */
  track(message: JsonObject, at: number): void {
    const call = this.log.attempt(() => this.reader.describeCall(message));
    const fields = call && this.log.attempt(() => this.guard.matchRules(call));
    this.log.attempt(() => this.reader.fromClient(message, at, fields));
  }

  /** It is a promise only while the library's `ask` is awaited. */
  route(line: Buffer, messages: JsonObject[], at: number): Delivery | Promise<Delivery> {
    // A batch is older than elicitation, and one call of it cannot wait while the others go on.
    const single = isBatch(line) ? undefined : messages[0];
    const answered = single && questionAnsweredBy(single);
    if (answered) return this.takeAnswer(answered, single, at);
    if (single?.method === 'notifications/cancelled') {
      for (const id of this.questions.ids(asObject(single.params).requestId ?? null)) this.withdraw(id);
    }
    const decisions: (Decision | undefined)[] = [];
    for (const message of messages) {
      const described = this.log.attempt(() => this.reader.describeCall(message));
      const call = described && { ...described, canAsk: message === single && this.canAsk(message) };
      const decision = call && this.log.attempt(() => this.decide(call, message, at));
      if (call && decision?.action === 'ask') return this.ask({ message, line, call, question: decision });
      decisions.push(decision);
    }
    return this.carryOut(line, messages, decisions, at);
  }

  /** Logs the calls that still wait for an answer as stopped. */
  giveUpQuestions(): void {
    for (const id of this.questions.ids()) this.settle(this.questions.take(id), 'none');
  }

  private canAsk(message: JsonObject): boolean {
    if (message.id === undefined) return false;
    return this.sendToClient ? this.reader.canElicit(message) : this.options.ask !== undefined;
  }

  private decide(call: GuardedCall, message: JsonObject, at: number): Decision | undefined {
    // The server has this call already, and has asked the user something of its own.
    if (this.reader.calls.isContinuedBy(call.tool, asObject(message.params))) return undefined;
    const collision = this.guard.isStrict
      ? this.log.attempt(() => this.collisions.findCollision(call.tool.name, at))
      : undefined;
    return this.guard.decideOnWire(call, collision);
  }

  private ask(held: HeldCall): Delivery | Promise<Delivery> {
    const { ask } = this.options;
    if (!ask) return { reply: toLine(this.questions.elicit(held, (id) => this.expire(id))) };
    const id = this.questions.hold(held);
    const { call, question } = held;
    return Promise.resolve()
      .then(() =>
        ask({ message: question.message, server: call.server, tool: call.tool.name, args: call.args }),
      )
      .catch(() => false)
      .then((approved) => this.settle(this.questions.take(id), approved === true ? 'approved' : 'declined'));
  }

  private takeAnswer(id: string, message: JsonObject, at: number): Delivery | Promise<Delivery> {
    const taken = this.questions.takeAnswered(id, message);
    if (message.method === undefined) return taken ? this.settle(taken.held, taken.answer) : {};
    // The client has repeated the call, and the server must not see the response to a question that it never asked.
    const { inputResponses, requestState, ...params } = asObject(message.params);
    const repeated = { ...message, params };
    const asked = asObject(taken?.held.message.params);
    const isSameCall =
      stringifyExact([params.name, params.arguments]) === stringifyExact([asked.name, asked.arguments]);
    if (taken && isSameCall)
      return this.settle({ ...taken.held, message: repeated, line: toLine(repeated) }, taken.answer);
    this.settle(taken?.held, 'none');
    return this.route(toLine(repeated), [repeated], at);
  }

  private settle(held: HeldCall | undefined, answer: Answer): Delivery {
    if (!held) return {};
    const decision = this.guard.settle(held.call, held.question, answer);
    return this.carryOut(held.line, [held.message], [decision], performance.now());
  }

  /** The client has given the call up, so it gets no result. */
  private withdraw(id: string): void {
    this.closePrompt(id);
    this.settle(this.questions.take(id), 'none');
  }

  private expire(id: string): void {
    this.closePrompt(id);
    const { reply } = this.settle(this.questions.take(id), 'none');
    if (reply) this.sendToClient?.(reply);
  }

  private closePrompt(requestId: string): void {
    this.sendToClient?.(toLine({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }));
  }

  /** Logs each message, takes our prefix off the calls, and answers those that are refused. */
  private carryOut(
    line: Buffer,
    messages: JsonObject[],
    decisions: (Decision | undefined)[],
    at: number,
  ): Delivery {
    const renamed: number[] = [];
    const stopped: number[] = [];
    const refusals: JsonObject[] = [];
    for (const [index, message] of messages.entries()) {
      const decision = decisions[index];
      const call = this.log.attempt(() => this.reader.fromClient(message, at, decision?.fields));
      const { name } = asObject(message.params);
      if (call && typeof name === 'string' && name !== call.start.tool_name) renamed.push(index);
      if (decision?.action !== 'refuse') continue;
      stopped.push(index);
      if (message.id !== undefined) refusals.push(refusal(message, decision.message));
      if (call) this.log.attempt(() => this.reader.block(requestId(message.id), call, decision.logged));
    }
    const forward = renamed.length > 0 ? removePrefix(line, this.options.prefix as string, renamed) : line;
    if (stopped.length === 0) return { forward };
    return {
      forward: without(forward, stopped),
      reply: refusals[0] && toLine(isBatch(line) ? refusals : refusals[0]),
    };
  }
}
