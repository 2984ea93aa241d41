// The state of one message on its way to a remote server: what is still owed for it, and whether it may have run.
import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { stringifyExact } from '../../base/exact-json.ts';
import { asObject, asString, type JsonObject } from '../../base/json.ts';
import { messagesIn, type RequestId, requestId } from '../messages.ts';
import { TIMED_OUT } from '../net/request.ts';
import { Deadline, type Timeouts } from './deadline.ts';

const HANDSHAKES = ['initialize', 'server/discover'];
const SUBSCRIPTIONS = ['subscriptions/listen', 'events/stream'];

/** One line for the server, and the responses that are owed for it. */
export class Exchange {
  readonly messages: JsonObject[];
  /** Undefined for a batch, and for the client's response to a request of the server's. */
  readonly method?: string;
  readonly params: JsonObject;
  /** The ids of its requests. A notification has none. */
  readonly ids: ReadonlySet<RequestId>;
  readonly unanswered: Set<RequestId>;
  readonly answered: Promise<void>;
  response?: JsonObject;
  /** Set as the line is sent, and cleared only by proof that the server did not act on it. */
  inDoubt = false;
  private readonly aborter = new AbortController();
  private deadline?: Deadline;
  private resolveAnswered = () => {};

  /** The responses to an `internal` exchange are for the wrapper, and never reach the client. */
  constructor(
    readonly body: Buffer,
    readonly internal = false,
  ) {
    this.messages = messagesIn(body);
    const only = this.messages.length === 1 ? this.messages[0] : undefined;
    this.method = asString(only?.method);
    this.params = asObject(only?.params);
    this.ids = new Set(this.messages.flatMap(({ id, method }) => (method ? (requestId(id) ?? []) : [])));
    this.unanswered = new Set(this.ids);
    this.answered = new Promise((resolve) => {
      this.resolveAnswered = resolve;
    });
    if (!this.isOpen) this.resolveAnswered();
  }

  static internalRequest(method: string, params: JsonObject): Exchange {
    const request = { jsonrpc: '2.0', id: `mcp-attrib-${randomUUID()}`, method, params };
    return new Exchange(Buffer.from(stringifyExact(request)), true);
  }

  static internalNotification(method: string): Exchange {
    return new Exchange(Buffer.from(JSON.stringify({ jsonrpc: '2.0', method })), true);
  }

  get isOpen(): boolean {
    return this.unanswered.size > 0;
  }

  get hasToolCall(): boolean {
    return this.messages.some(({ method }) => method === 'tools/call');
  }

  /** A subscription is meant to stay unanswered for as long as the client is there. */
  get isSubscription(): boolean {
    return SUBSCRIPTIONS.includes(this.method ?? '');
  }

  /** Until this is false, the line must not be sent again. */
  get mayHaveRun(): boolean {
    return this.inDoubt || this.unanswered.size < this.ids.size;
  }

  /** Ends every HTTP request and pause that is made for this exchange. */
  get signal(): AbortSignal {
    return this.aborter.signal;
  }

  abort(reason?: unknown): void {
    this.aborter.abort(reason);
  }

  startDeadline({ handshakeMs, requestMs, totalMs }: Timeouts): Deadline {
    const waitMs = this.isOpen && !HANDSHAKES.includes(this.method ?? '') ? requestMs : handshakeMs;
    this.deadline = new Deadline(waitMs, totalMs, () => this.abort(new Error(TIMED_OUT)));
    return this.deadline;
  }

  /** The server has accepted the request, or has sent a message about it. */
  noteProgress(): void {
    if (this.isSubscription) this.deadline?.clear();
    else this.deadline?.extend();
  }

  isAnsweredBy(json: Buffer): boolean {
    return messagesIn(json).some(({ id }) => this.ids.has(id as RequestId));
  }

  settle(id: RequestId, response?: JsonObject): void {
    this.unanswered.delete(id);
    this.response = response;
    if (!this.isOpen) this.resolveAnswered();
  }

  /** Waits for responses that come on a shared stream, and stops waiting if that stream ends for good. */
  async waitForAnswers(streamEnded: AbortSignal): Promise<void> {
    const listeners: Disposable[] = [];
    await new Promise<void>((resolve) => {
      for (const signal of [this.signal, streamEnded])
        listeners.push(addAbortListener(signal, () => resolve()));
      this.answered.then(resolve);
    });
    for (const listener of listeners) listener[Symbol.dispose]();
  }
}

/** One session with the server, over either transport. */
export interface HttpSession {
  /** Resolves once every request in the exchange has its response. */
  post(exchange: Exchange): Promise<void>;
  close(): Promise<void>;
}
